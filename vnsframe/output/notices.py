"""Warnings and errors, as a command shows them."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from vnsframe.output.keywords import with_flags
from vnsframe.output.text import printable


def say(message: Any) -> None:
    """On one line of standard error."""
    print(printable(with_flags(" ".join(str(message).splitlines()))), file=sys.stderr)


def warning_printer() -> Callable[..., None]:
    """For `warnings.showwarning`. It says each warning once, since an experiment reads its data many times."""
    say_once = functools.cache(say)
    return lambda message, *_, **__: say_once(f"Warning: {message}")
