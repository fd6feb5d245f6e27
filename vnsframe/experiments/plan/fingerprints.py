"""Knowing a file, an object or a class again later, so that the journal never passes off an old run as a new one."""

import contextlib
import functools
import hashlib
import importlib.metadata
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.output.files import at_home
from vnsframe.registry.registry import bundled_packages

DIGITS = 32
"""How many hexadecimal digits of a hash are kept."""
_WRAPPED = ("fget", "func", "args", "keywords", "__func__", "__self__", "__wrapped__")
"""Where wrappers of functions keep what they wrap."""
_METHODS = (property, functools.cached_property, classmethod, staticmethod, types.FunctionType)


def file_fingerprint(name: str) -> str | None:
    """Of its contents. None if there is no such file."""
    with contextlib.suppress(OSError, ValueError):
        if (path := at_home(name)).is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]
    return None


def fingerprint(value: Any, unreadable: str) -> str:
    """It changes with the object's data, with the user's code in it, and with the globals that the code reads.

    Code from vnsframe and from installed libraries goes by its name, and `unreadable` stands for what has no pickle.
    """
    digest = hashlib.sha256()
    for token in _Reader(unreadable).tokens(value):
        digest.update(token.encode(errors="replace") + b"\0")
    return digest.hexdigest()[:DIGITS]


@attrs.frozen
class _Reader:
    unreadable: str
    seen: dict[int, tuple[int, Any]] = attrs.Factory(dict)

    def tokens(self, value: Any) -> Iterator[str]:
        if value is None or isinstance(value, bool | int | float | str | bytes):
            yield repr(value)
        elif id(value) in self.seen:
            yield f"again {self.seen[id(value)][0]}"
        else:
            if not isinstance(value, tuple | frozenset):  # Whether equal constants are one object is chance.
                self.seen[id(value)] = len(self.seen), value
            yield from ("(", type(value).__name__)
            for part in self._parts(value):
                yield from self.tokens(part)
            yield ")"

    def _parts(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            own = [] if _is_library(value.__name__) else vars(value).items()
            return value.__name__, {name: item for name, item in own if not name.startswith("__")}
        named = isinstance(value, type | types.FunctionType) and "<locals>" not in value.__qualname__
        if named and _is_library(value.__module__):
            return value.__module__, value.__qualname__, getattr(value, "__wrapped__", None)
        if isinstance(value, type):
            members = {n: m for n, m in vars(value).items() if isinstance(m, _METHODS) or not n.startswith("_")}
            return value.__qualname__, value.__bases__, {n: m for n, m in members.items() if _is_written(n, m)}
        if isinstance(value, types.FunctionType):
            used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__code__, value.__defaults__, value.__kwdefaults__, used, cells
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, (*_METHODS, types.MethodType, functools.partial)) or hasattr(value, "__wrapped__"):
            return [getattr(value, name, None) for name in _WRAPPED]
        if isinstance(value, Mapping):
            return [part for pair in value.items() for part in pair]
        if isinstance(value, list | tuple | set | frozenset):
            return value if isinstance(value, list | tuple) else sorted(value, key=repr)
        if attrs.has(cls := type(value)):
            fields = (field for field in attrs.fields(cls) if field.init and not field.alias.startswith("_"))
            return cls, [getattr(value, field.name) for field in fields]
        if hasattr(value, "__dict__") and (hasattr(cls, "kind") or not _is_library(cls.__module__)):
            cached = {name for name in vars(value) if isinstance(getattr(cls, name, None), functools.cached_property)}
            return cls, {name: item for name, item in vars(value).items() if name not in cached}
        return [self._hashed(value)]

    def _hashed(self, value: Any) -> str:
        import joblib

        try:
            return joblib.hash(value, "sha1")
        except Exception:
            return self.unreadable


def _is_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package in bundled_packages() or package in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or getattr(sys.modules.get(module or ""), "__file__", "")
    return package != "__main__" and bool(file) and _is_installed(package, Path(file))


@functools.cache
def _is_installed(package: str, file: Path) -> bool:
    """In site-packages, or beside its own record as after `pip install --target`. An editable install is neither."""
    if "-packages" in str(file):
        return True
    folder = file.parent.parent if file.stem == "__init__" else file.parent
    distributions = importlib.metadata.distributions(path=[str(folder)]) if any(folder.glob("*.dist-info")) else ()
    return any(Path(path.parts[0]).stem == package for one in distributions for path in one.files or ())


def _is_written(name: str, member: Any) -> bool:
    """Not what attrs and Python add to a class. attrs keeps the cached properties of a class in its `__getattr__`."""
    generated = getattr(getattr(member, "__code__", None), "co_filename", "").startswith("<attrs")
    generated = generated or name.startswith("__annotate")
    return (name == "__getattr__" or not generated) and not isinstance(member, types.MemberDescriptorType)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
