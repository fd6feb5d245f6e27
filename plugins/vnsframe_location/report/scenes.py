"""What a report needs of the places, whatever their kind: their rows, their coordinates and how they were read."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from vnsframe.output import counted, with_flags
from vnsframe_cluster import naming
from vnsframe_location.gis.ground import Ground
from vnsframe_location.gis.systems import DEGREES, transformed
from vnsframe_location.networks.network import Network
from vnsframe_location.places import Places
from vnsframe_location.points import Points

if TYPE_CHECKING:
    from vnsframe_cluster import Table

NOWHERE = np.empty((0, 2))


@attrs.frozen(eq=False, kw_only=True)
class Scene:
    name: str = "the data"
    unit: str = ""
    weight_name: str | None = None
    account: list[str] = attrs.Factory(list)
    cautions: list[str] = attrs.Factory(list)
    client_table: Table | None = None
    site_table: Table | None = None
    client_points: np.ndarray = NOWHERE
    site_points: np.ndarray = NOWHERE
    """[row]: east and north, or NaN."""
    geographic: bool = False
    """Whether the points are longitude and latitude, in WGS 84."""
    shared: bool = False
    """Whether the sites are the clients."""
    straight: bool = False
    """Whether trips are straight lines, so that a radius is a ring."""
    roads: np.ndarray | None = None
    """[road, end]: points."""

    @property
    def has_map(self) -> bool:
        return bool(np.isfinite(self.client_points).all(axis=1).any())


def scene_of(places: Places) -> Scene:
    if isinstance(places, Points):
        return _of_points(places)
    if isinstance(places, Network):
        return _of_network(places)
    return Scene(unit=places.unit)


def _of_network(network: Network) -> Scene:
    roads, clients, sites = network.roads, network.client_spots, network.site_spots
    read = [
        f"Read {counted(len(spots.nodes), noun)} from {_file_name(spots.source)}: {spots.table.format}."
        for given, spots, noun in ((network.clients, clients, "client"), (network.sites, sites, "candidate site"))
        if given is not None and spots.table is not None
    ]
    scene = Scene(
        name=_file_name(network.graph if network.clients is None else clients.source),
        unit=network.unit,
        weight_name=_weight_name(clients.table, network),
        account=[*read, *network.notes],
        cautions=[with_flags(caution) for caution in network.cautions],
        client_table=clients.table,
        site_table=sites.table,
        shared=network.sites is None,
    )
    if roads.coordinates is None:
        return scene

    def placed(points: np.ndarray) -> np.ndarray:
        return points if roads.system is None else transformed(points, roads.system, DEGREES)

    nodes = placed(roads.coordinates)
    points = [nodes[spots.nodes] if spots.points is None else placed(spots.points) for spots in (clients, sites)]
    geographic = roads.system is not None
    return attrs.evolve(
        scene, client_points=points[0], site_points=points[1], geographic=geographic, roads=nodes[roads.edges]
    )


def _of_points(places: Points) -> Scene:
    space, clients, sites = places.medoids(1).space, places.dataset, places.site_dataset
    scene = Scene(unit=places.unit, shared=space.shared, straight=space.metric.name in ("euclidean", "haversine"))
    if np.shape(space.clients)[1:] == (2,) and isinstance(space.clients, np.ndarray) and not space.is_matrix:
        degrees = space.metric.name == "haversine" and not getattr(space.metric, "radians", False)
        across = slice(None, None, -1 if space.metric.name == "haversine" else 1)
        points = {"client_points": space.clients[:, across], "site_points": space.sites[:, across]}
        scene = attrs.evolve(
            scene, geographic=degrees, straight=scene.straight and (degrees or across.step > 0), **points
        )
    if clients is None:
        return scene
    scene = attrs.evolve(
        scene,
        name=_file_name(clients.source),
        weight_name=_weight_name(clients.table, places),
        client_table=clients.table,
        site_table=sites.table if sites else clients.table if space.shared and not space.is_matrix else None,
    )
    if (ground := places.ground) is not None and ground.clients.points is not None:
        return _on_ground(scene, ground, len(space.eligible) - len(space.candidates))
    read = clients.account() + (sites.account()[:1] if sites else [])
    # In a plan, it is clients that are left out, and the briefing speaks of those without values.
    account = [line.replace("Left out (", "Other columns (", 1) for line in read if "get cluster" not in line]
    return attrs.evolve(scene, account=account)


def _on_ground(scene: Scene, ground: Ground, barred: int) -> Scene:
    """With the rows as the user has them, and not as the metric needed them."""
    account = []
    for positions, noun in zip(ground.both, ("client", "candidate site"), strict=False):
        if (table := positions.source.table) is not None:
            east, north = positions.columns or ("", "")
            axes = ("longitude", "latitude") if positions.crs is DEGREES else ("east", "north")
            columns = f"; {axes[0]} is '{east}' and {axes[1]} '{north}'" if positions.columns else ""
            file = _file_name(positions.source)
            account += [f"Read {counted(len(table), noun)} from {file}: {table.format}{columns}.", *table.notes]
    account += [f"{counted(barred, 'site')} cannot be chosen, for want of coordinates or by request."] * bool(barred)
    account += [ground.note or "Distances are in the unit of the coordinates."]
    sites = ground.sites or ground.clients
    site_table = sites.source.table if ground.sites or scene.shared else None
    scene = attrs.evolve(scene, account=account, client_table=ground.clients.table, site_table=site_table)
    if ground.clients.degrees is None or sites.degrees is None:
        return scene
    straight = scene.straight and ground.unit == "km"
    return attrs.evolve(
        scene, client_points=ground.clients.degrees, site_points=sites.degrees, geographic=True, straight=straight
    )


def _weight_name(table: Table | None, places: Points | Network) -> str | None:
    """The column may have been given by its position."""
    column = table.find_one(places.weights if isinstance(places.weights, str) else places.weight) if table else None
    return None if table is None or column is None else table.names[column]


def _file_name(source: Any) -> str:
    with naming(source) as name:
        return Path(name).name
