"""The errors that name their cause well enough to be shown without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Data, an option or a recipe cannot be used as given."""


class ComponentError(RuntimeError):
    """A component broke its contract."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """A question that names the nearest choice, followed by a space; or nothing, if none is near."""
    nearest = difflib.get_close_matches(str(word), list(choices), n=1)
    return f"Did you mean '{nearest[0]}'? " if nearest else ""


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest valid one, and all that there are."""
    names = sorted(set(choices))
    if ":" in str(word) and str(word).partition(":")[0] in names:
        return f"YAML needs a space after the colon: {str(word).replace(':', ': ', 1)}"
    if not names:
        return "There are none to choose from."
    return f"{did_you_mean(word, names)}Choose from: {', '.join(names)}."
