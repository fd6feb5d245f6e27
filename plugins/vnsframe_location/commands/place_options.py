"""The options that describe the places, beyond those that `cluster` has too."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
from typer import Option

from vnsframe import InputError
from vnsframe.cli import OptionGroup
from vnsframe_cluster import DemandOption, LimitOptions, ReadingOptions, SitingOptions, parse_amounts

if TYPE_CHECKING:
    from vnsframe import Registry
    from vnsframe_location.places import Places

_EACH = "one number, a column of the sites, or A=90,B=120"


@attrs.frozen
class AmountOptions(OptionGroup):
    opening_cost: Annotated[
        str | None,
        Option("--opening-cost", metavar="COST", help=f"What a site costs, in weight × trip: {_EACH}."),
    ] = None
    capacity: Annotated[
        str | None, Option("--capacity", metavar="LOAD", help=f"The most demand that a site serves: {_EACH}.")
    ] = None
    demand: DemandOption = None
    size_min: Annotated[
        float | None, Option("--size-min", metavar="LOAD", help="The least demand that an open site serves.")
    ] = None
    balanced: Annotated[
        str | None,
        Option("--balance", metavar="SHARE", help="Keep each site's load so near the mean, as in 5%, or with 0 equal."),
    ] = None
    outliers: Annotated[
        str | None, Option("--outliers", metavar="SHARE|N", help="Leave out the dearest clients, as in 1% or 25.")
    ] = None

    def fields(self) -> dict[str, Any]:
        return LimitOptions(size_min=self.size_min, balance=self.balanced, outliers=self.outliers).fields() | {
            "opening_costs": _amounts(self.opening_cost, "--opening-cost"),
            "capacity": _amounts(self.capacity, "--capacity"),
            "demand": self.demand,
        }


@attrs.frozen
class NetworkOptions(OptionGroup):
    network: Annotated[
        Path | None, Option("--network", metavar="FILE", help="Roads: a GIS layer of lines, an edge list, or GraphML.")
    ] = None
    network_layer: Annotated[
        str | None, Option("--network-layer", metavar="NAME", help="The roads' layer, in a GIS file with several.")
    ] = None
    length: Annotated[
        str | None, Option("--length", metavar="COLUMN", help="What a road costs, such as its length or its minutes.")
    ] = None
    ends: Annotated[
        str | None, Option("--ends", metavar="COLUMNS", help="An edge list's two columns of nodes, as in from,to.")
    ] = None
    directed: Annotated[
        bool | None,
        Option("--directed/--undirected", help="Whether roads run one way. An edge list's do not; GraphML says."),
    ] = None
    nodes: Annotated[
        Path | None, Option("--nodes", metavar="FILE", help="The coordinates of an edge list's nodes.")
    ] = None
    node: Annotated[
        str | None, Option("--node", metavar="COLUMN", help="The column that names each client's and site's node.")
    ] = None
    outward: Annotated[
        bool, Option("--outward", help="Trips run from the site to the client, as an ambulance's do.")
    ] = False
    largest_part: Annotated[
        bool, Option("--largest-part", help="Keep only the largest part of the network in which all nodes reach all.")
    ] = False

    def fields(self) -> dict[str, Any]:
        """Those that are given, apart from the network itself."""
        given = attrs.asdict(self, filter=lambda field, value: field.name != "network" and value != field.default)
        if given and self.network is None:
            raise InputError(f"--{next(iter(given)).replace('_', '-')} is for a road network. Give it with --network.")
        return given


@attrs.frozen
class GisOptions(OptionGroup):
    layer: Annotated[
        str | None, Option("--layer", metavar="NAME", help="The clients' layer, in a GIS file with several.")
    ] = None
    sites_layer: Annotated[
        str | None, Option("--sites-layer", metavar="NAME", help="The sites' layer: in --sites, or in the same file.")
    ] = None
    crs: Annotated[
        str | None,
        Option("--crs", metavar="CODE", help="The system of coordinates that state none, as in EPSG:27700."),
    ] = None


def as_number(given: Any) -> Any:
    """Text that is a number as that number, and anything else as it is."""
    try:
        return float(given) if isinstance(given, str) else given
    except ValueError:
        return given


def _amounts(text: str | None, option: str) -> Any:
    if text and re.fullmatch(r"[0-9.]+(,[0-9.]+)+", text):
        raise InputError(f"{option} must be {_EACH}. Write a number without commas, not '{text}'.")
    return as_number(parse_amounts(text, option))


def new_places(
    file: str | None,
    metric: str | None,
    siting: SitingOptions,
    amounts: AmountOptions,
    network: NetworkOptions,
    gis: GisOptions,
    reading: ReadingOptions,
    registry: Registry,
) -> Places:
    from vnsframe_location.locating import as_places

    keys = siting.fields(file) | amounts.fields() | network.fields() | attrs.asdict(gis) | reading.fields()
    keys |= {"ignore": siting.ignore or (), "fixed": siting.open_sites or (), "open_column": siting.open_column}
    if gis.sites_layer and file and not keys["sites"]:
        keys["sites"] = Path(file)
    if metric is not None:
        keys["metric"] = registry.find("metric", metric)()
    return as_places(file if file in (None, "-") else Path(str(file)), network.network, keys)
