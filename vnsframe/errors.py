"""The errors that name their cause well enough to be shown without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Data, an option or a recipe cannot be used as given."""


class ComponentError(RuntimeError):
    """A component broke its contract."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest valid one, and all that there are."""
    names = sorted(set(choices))
    nearest = difflib.get_close_matches(str(word), names, n=1)
    listed = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    if ":" in str(word) and str(word).partition(":")[0] in names:
        return f"YAML needs a space after the colon: {str(word).replace(':', ': ', 1)}"
    return f"Did you mean '{nearest[0]}'? {listed}" if nearest else listed
