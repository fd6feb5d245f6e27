"""Clients and sites brought on to one ground, where distances are true and in a known unit."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import format_number
from vnsframe_location.gis import systems
from vnsframe_location.gis.positions import DEGREE_COLUMNS, Positions

KM_COLUMNS = ("x_km", "y_km")
LENGTHS = (None, "haversine", "euclidean", "l2", "manhattan", "cityblock", "l1", "chebyshev")
"""The metrics whose costs are lengths on the ground."""


@attrs.frozen(eq=False)
class Ground:
    clients: Positions
    sites: Positions | None
    fields: dict[str, Any]
    """The `data`, `sites`, `columns` and `metric` that a problem should read."""
    unit: str = ""
    note: str = ""
    """How distances are measured, in a sentence or two."""

    @property
    def both(self) -> list[Positions]:
        return [self.clients, self.sites] if self.sites else [self.clients]

    def check_radius(self, radius: float) -> None:
        """Someone whose layer is in metres may well mean metres, and would get one site that covers everything."""
        if self.unit != "km" or not (flat := [one for one in self.both if systems.is_projected(one.crs)]):
            return
        crs = flat[0].crs
        points = systems.transformed(_known_degrees(self.both), systems.DEGREES, crs)
        km = systems.km_per_unit(crs)
        if km != 1 and radius > (across := float(np.hypot(*np.ptp(points, axis=0))) * km) and radius * km < 2 * across:
            raise InputError(
                f"The radius is in km, and {format_number(radius)} km is more than the {format_number(across, 3)} km "
                f"that the places span. If it is in the layer's unit, the {crs.axis_info[0].unit_name}, "
                f"write {radius * km:.7g}."
            )


def common_ground(clients: Positions, sites: Positions | None, metric: Any) -> Ground:
    """With no `metric`, distances are the shortest on the Earth if the places are known to be on it."""
    ground = Ground(clients, sites, {})
    if any(one.is_layer or one.assumed for one in ground.both):
        return _with_systems(ground, metric)
    fields = {"data": clients.source, "sites": sites and sites.source, "metric": metric or "euclidean"}
    if clients.points is None:
        return attrs.evolve(ground, fields=fields)
    if sites and sites.points is not None and sites.crs is not clients.crs:
        _refuse_unplaced(clients if clients.crs is None else sites)
    if clients.crs is not None and metric_name(metric) in (None, "haversine"):
        return _on_sphere(ground, metric)
    if metric_name(metric) != "euclidean" and all(one.crs is not None for one in ground.both):
        return _with_systems(ground, metric)
    note = "As asked, degrees count as plain numbers. For km on the Earth, give no metric." * (clients.crs is not None)
    fields = _fields(ground, clients.columns, [one.points for one in ground.both], metric)
    return attrs.evolve(ground, fields=fields, note=note)


def _with_systems(ground: Ground, metric: Any) -> Ground:
    if all(one.crs is None and one.points is not None for one in ground.both) and metric_name(metric) != "haversine":
        fields = _fields(ground, ("x", "y"), [one.points for one in ground.both], metric)
        return attrs.evolve(ground, fields=fields, note="With no coordinate system, distances are in the layer's unit.")
    for one in ground.both:
        if one.degrees is None:
            _refuse_unplaced(one)
    if metric_name(metric) == "haversine":
        return _on_sphere(ground, metric)

    degrees = _known_degrees(ground.both)
    errors = [(one.crs, systems.distortion(one.crs, degrees)) for one in ground.both if systems.is_projected(one.crs)]
    for crs, error in errors:
        if error <= systems.TOLERANCE:
            return _on_plane(ground, crs, metric, f"Distances are in km, on the grid of {crs.name}.")
    why = "".join(f"{crs.name} distorts distances here by up to {error:.1%}. " for crs, error in errors[:1])
    if metric_name(metric) in (None, "euclidean"):
        return _on_sphere(ground, None, why)
    local = systems.local_plane(degrees)
    note = f"{why}Distances are in km, on a plane that is true to {max(systems.distortion(local, degrees), 1e-3):.1%}."
    return _on_plane(ground, local, metric, note)


def _on_sphere(ground: Ground, metric: Any, why: str = "") -> Ground:
    clients = ground.clients
    names = clients.columns if clients.crs is systems.DEGREES else DEGREE_COLUMNS
    points = [None if one.degrees is None else one.degrees[:, ::-1] for one in ground.both]
    fields = _fields(ground, names[::-1], points, metric or "haversine")
    return attrs.evolve(ground, fields=fields, unit="km", note=f"{why}Distances are great circles, in km.")


def _on_plane(ground: Ground, crs: Any, metric: Any, note: str) -> Ground:
    points = [systems.transformed(one.points, one.crs, crs) * systems.km_per_unit(crs) for one in ground.both]  # type: ignore[arg-type]
    unit = "km" if metric_name(metric) in LENGTHS else ""
    note = note if unit else note.replace("Distances are", "The metric takes coordinates")
    return attrs.evolve(ground, fields=_fields(ground, KM_COLUMNS, points, metric), unit=unit, note=note)


def _fields(ground: Ground, names: tuple[str, ...], points: list[Any], metric: Any) -> dict[str, Any]:
    """Sites whose columns say nothing of coordinates are matched to the clients' columns, as in any clustering."""
    sources = [
        one.source if own is None else one.with_points(names, own) for one, own in zip(ground.both, points, strict=True)
    ]
    sites = sources[1] if ground.sites else None
    return {"data": sources[0], "sites": sites, "columns": list(names), "metric": metric or "euclidean"}


def _known_degrees(both: list[Positions]) -> np.ndarray:
    degrees = np.vstack([one.degrees for one in both if one.degrees is not None])
    if not len(degrees := degrees[~np.isnan(degrees).any(axis=1)]):
        raise InputError(f"{both[0].source.name}: no row has both coordinates.")
    return degrees


def _refuse_unplaced(positions: Positions) -> None:
    if positions.points is None:
        raise InputError(
            f"{positions.source.name}: no two columns are called latitude and longitude, or x and y. "
            "Name them with `columns`, and give their system with `crs`."
        )
    raise InputError(
        f"{positions.source.name}: its coordinates have no stated system, so they cannot be placed on the Earth. "
        "Give it with `crs`, as in EPSG:27700, or EPSG:4326 for degrees."
    )


def metric_name(metric: Any) -> str | None:
    return metric if metric is None or isinstance(metric, str) else getattr(metric, "name", "function")
