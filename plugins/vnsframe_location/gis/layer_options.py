"""How to read GIS layers. Light to import: places inherit these fields as recipe keys."""

from typing import Any

import attrs


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class LayerOptions:
    layer: str | None = None
    """The layer of a GIS file that holds the clients, if it has several."""
    sites_layer: str | None = None
    """The layer that holds the candidate sites."""
    crs: Any = None
    """The coordinate system of a table, or of a layer that states none, as in `EPSG:27700`."""
