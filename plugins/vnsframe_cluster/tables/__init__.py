"""From a file as people save it to the values that a problem works on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vnsframe_cluster.tables.options import TableOptions

if TYPE_CHECKING:
    from vnsframe_cluster.tables.dataset import Dataset, load
    from vnsframe_cluster.tables.frames import FrameEncoder

__all__ = ["Dataset", "FrameEncoder", "TableOptions", "load"]
_HOMES = {"Dataset": "dataset", "load": "dataset", "FrameEncoder": "frames"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
