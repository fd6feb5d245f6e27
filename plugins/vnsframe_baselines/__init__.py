"""The methods that the HC_VNS paper compares with. Their own papers were not at hand, so these are reconstructions."""

from importlib import import_module
from typing import Any

_HOMES = {"Abrac": "abrac", "Backbone": "backbone", "Cigc": "cigc", "Nhca": "nhca"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """The kernels are slow to import, so each name is fetched when it is first used."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
