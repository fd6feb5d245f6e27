"""Names that a package imports only when they are first used, so that loading its entry point stays quick."""

import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any


def exports(package: str, homes: Mapping[str, Iterable[str]]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`, given the names that each of its modules holds."""
    modules = {name: f"{package}.{home}" for home, names in homes.items() for name in names}

    def fetch(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)

    return fetch, lambda: sorted({*vars(sys.modules[package]), *modules})
