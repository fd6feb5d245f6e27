"""The libraries of the extra `gis`, which only layers and coordinate systems need."""

import importlib
from typing import Any

from vnsframe import InputError


def gis_library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"GIS files and coordinate systems need {name}. Install it with: pip install geopandas"
        ) from None
