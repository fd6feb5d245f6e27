"""A digest of all that Numba builds into a function: its code, and the functions and constants that it names.

It is taken from memory, since a file may have changed since its import, and a constant may come from anywhere.
"""

import enum
import hashlib
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = ("builtins", "llvmlite", "math", "numba", "numpy", "operator")
"""What comes from these is known by its name."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def fingerprint(function: Any) -> str:
    return digest(repr(list(_facts(function, set(), {}))).encode())


def type_facts(kind: Any) -> Any:
    """A Numba type's name, with the fields of named tuples, which the name leaves out."""
    return repr(kind), getattr(kind, "fields", None), [type_facts(part) for part in getattr(kind, "types", ())]


def _facts(value: Any, names: set[str], seen: dict[int, int]) -> Iterator[Any]:
    """`names` are those that the code at hand uses, and so the attributes that it may take from a module."""
    if isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for part in value:
            yield from _facts(part, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, digest(value.tobytes())
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__):
            for name in sorted(names & vars(value).keys()):
                yield from _facts(vars(value)[name], names - {name}, seen)
    elif isinstance(value, type):
        members = list(value) if issubclass(value, enum.Enum) else None
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None), members
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_argcount
        yield from _facts(value.co_consts, names, seen)
    elif callable(value):
        yield from _function_facts(value, seen)
    else:
        yield repr(value)


def _function_facts(value: Any, seen: dict[int, int]) -> Iterator[Any]:
    """Of a function, or of what Numba has made of one."""
    function = getattr(value, "py_func", None) or getattr(value, "_defn", value)
    if id(value) in seen:
        yield seen[id(value)]
    elif not isinstance(function, FunctionType) or _is_library(function.__module__):
        yield getattr(value, "__name__", None) or repr(value)
    else:
        seen[id(value)], names = len(seen), _names(function.__code__)
        options = getattr(value, "targetoptions", {}).items()
        yield sorted((key, sorted(choice) if isinstance(choice, set) else choice) for key, choice in options)
        used = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        yield from _facts((function.__code__, function.__defaults__, *used, *enclosed), names, seen)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if inspect.iscode(inner)))


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES
