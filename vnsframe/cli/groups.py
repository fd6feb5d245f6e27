"""Options that several commands share, declared once as the fields of a class."""

import functools
import inspect
import typing
from collections.abc import Callable
from typing import Any

import attrs


class OptionGroup:
    """An attrs class whose fields are annotated for Typer. A command that takes one gets each field as an option."""


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as Typer should see it: with each group's fields in the place of the group."""
    hints = typing.get_type_hints(command, include_extras=True)
    groups = {name: cls for name, cls in hints.items() if isinstance(cls, type) and issubclass(cls, OptionGroup)}
    if not groups:
        return command
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if name in groups:
            hints |= typing.get_type_hints(groups[name], include_extras=True)
        flat += inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]

    @functools.wraps(command)
    def gathering(**options: Any) -> Any:
        made = {name: cls(**{key: options.pop(key) for key in attrs.fields_dict(cls)}) for name, cls in groups.items()}  # type: ignore[arg-type]
        return command(**options, **made)

    shown = [one.replace(kind=one.KEYWORD_ONLY, annotation=hints.get(one.name, one.empty)) for one in flat]
    gathering.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in shown}
    return gathering
