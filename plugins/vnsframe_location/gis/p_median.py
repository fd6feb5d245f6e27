"""Medoids whose clients and sites may be GIS layers, and whose coordinates are found by their names."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe import InputError
from vnsframe_cluster import Medoids, Metric, Space, TableOptions, is_file
from vnsframe_location.gis.layer_options import LayerOptions

if TYPE_CHECKING:
    from vnsframe_cluster import Limits
    from vnsframe_location.gis.ground import Ground


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class PMedian(LayerOptions, Medoids):
    """`medoids` for places: it reads GIS layers too, finds coordinates by name, and measures on the Earth in km."""

    nouns = ("client", "site")

    metric: Metric | str | Callable[..., float] | None = None  # type: ignore[assignment]
    """The default is the shortest way on the Earth for places on it, and otherwise `euclidean`."""

    @functools.cached_property
    def limits(self) -> Limits | None:  # type: ignore[override]
        """A client without weight does not count, so it fills nothing unless it is given a demand."""
        limits = super().limits
        if not limits or self.demand is not None or self.space.weights.all():
            return limits
        limits = attrs.evolve(limits, demand=limits.demand * (self.space.weights > 0))
        if not (limits.outliers and limits.on_loads):
            return limits
        # Outliers are counted, and loads no longer are, which the search must be told by a demand.
        sizes = {"size_min": limits.least, "size_max": limits.most, "balanced": False}
        return self.with_limits(demand=limits.demand, **sizes).limits

    @property
    def ground(self) -> Ground | None:
        """Where the rows lie, unless they are costs or a plain array."""
        return self._opened[0]

    @property
    def read_as(self) -> Mapping[str, Any]:
        return self._opened[1]

    @property
    def _opened(self) -> tuple[Ground | None, Mapping[str, Any]]:
        names = ["data", "sites", "metric", *attrs.fields_dict(LayerOptions), *attrs.fields_dict(TableOptions)]
        return self.remembered("ground", names, self._open)

    def _open(self) -> tuple[Ground | None, Mapping[str, Any]]:
        if not (may_be_table(self.data) or may_be_table(self.sites)):
            return None, self._plain()
        from vnsframe_location.gis.ground import LENGTHS, common_ground, metric_name
        from vnsframe_location.gis.layers import layer_format
        from vnsframe_location.gis.positions import read_both

        name = metric_name(self.metric)
        layered = self.crs is not None or layer_format(self.data) or layer_format(self.sites)
        if self.long or name == "precomputed" or not (layered or (name in LENGTHS and may_be_table(self.data))):
            return None, self._plain()
        if layered and self.scale != "none":
            raise InputError("Places on a map have true distances, so their coordinates cannot be scaled.")
        clients, sites = read_both(self.data, self.sites, self, self, degrees=name == "haversine")
        ground = common_ground(clients, sites, self.metric)
        return ground, ground.fields

    def _plain(self) -> Mapping[str, Any]:
        for name in () if isinstance(self.data, Space) else attrs.fields_dict(LayerOptions):
            if getattr(self, name) is not None:
                raise InputError(f"`{name}` applies to a file or frame of places, and not to costs or a plain array.")
        return {"metric": "euclidean" if self.metric is None else self.metric}


def may_be_table(source: Any) -> bool:
    """Whether it is a file or a frame, as an array, a list and a named data set are not."""
    return is_file(source) or hasattr(source, "columns") or hasattr(type(source), "set_crs")
