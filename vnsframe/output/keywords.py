"""A message names an option by its keyword, as Python and recipes do. A command shows its own flag in that place."""

import ast
import re
import shlex
from collections.abc import Iterable
from typing import Any

_KEYWORD = re.compile(r"`(\w+)(?:=([^`]+))?`")
_options: dict[str, Any] = {}
"""Those of the command that this process is running, by keyword. Python and recipes have none."""


def set_command_options(options: Iterable[Any]) -> None:
    """Each of Typer's options answers to the name of its parameter, and to those of its flags."""
    _options.clear()
    for option in options:
        if option.opts[0].startswith("-"):
            names = option.name, *(flag.lstrip("-").replace("-", "_") for flag in option.opts)
            _options.update(dict.fromkeys(names, option))


def with_flags(message: str) -> str:
    """Under a command that has such options, `header=True` becomes --header yes, and `ignore` becomes --ignore."""
    return _KEYWORD.sub(_as_flag, message)


def _as_flag(keyword: re.Match[str]) -> str:
    if (option := _options.get(keyword[1])) is None:
        return keyword[0]
    if keyword[2] is None or option.is_flag:
        return option.opts[0]
    try:
        value = ast.literal_eval(keyword[2])
    except (ValueError, SyntaxError):
        return keyword[0]
    word = ("yes" if value else "no") if isinstance(value, bool) else shlex.quote(str(value))
    return f"{option.opts[0]} {word}"
