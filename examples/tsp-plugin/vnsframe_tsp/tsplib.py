"""Reading TSPLIB files."""

from pathlib import Path

import numpy as np

from vnsframe import InputError


def read_cities(path: Path) -> np.ndarray:
    """The coordinates in a file whose EDGE_WEIGHT_TYPE is EUC_2D."""
    head, _, body = path.read_text(encoding="utf-8-sig", errors="replace").partition("NODE_COORD_SECTION")
    header = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in head.splitlines())}
    if header.get("EDGE_WEIGHT_TYPE") != "EUC_2D":
        raise InputError(f"{path}: EDGE_WEIGHT_TYPE must be EUC_2D, not {header.get('EDGE_WEIGHT_TYPE', 'absent')}.")
    try:
        cities = np.array(body.partition("EOF")[0].split(), dtype=float).reshape(-1, 3)[:, 1:]
    except ValueError:
        raise InputError(f"{path}: each line of NODE_COORD_SECTION must be a city's number, x and y.") from None
    if header.get("DIMENSION") != str(len(cities)):
        raise InputError(f"{path}: DIMENSION is {header.get('DIMENSION', 'absent')}, but it has {len(cities)} cities.")
    return cities
