"""A network from a table with a row for each road."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster import Table
from vnsframe_location.networks.node_names import bare, called, names_in
from vnsframe_location.networks.roads import Roads, shortest_arcs

ENDS = (
    *("from to", "source target", "u v", "start end", "origin destination", "src dst", "tail head", "init term"),
    *("f t", "a b", "i j", "1 2"),
)
"""What the two columns of nodes are called, beside `node`, `vertex` and `id`."""
LENGTHS = ("length", "weight", "cost", "distance")
"""Without `length`, of several columns of numbers the first that has one of these names is taken."""
NO_LENGTH = re.compile(r"(edge|link|osm|object|way|f|g)?id|key|index|unnamed0|one?way|reversed|reversecost")
ONE_WAY, REVERSE_COST = re.compile("one?way"), re.compile("reversecost")
WAYS = {
    **dict.fromkeys(["yes", "true", "1", "y", "f", "ft"], (True, False)),
    **dict.fromkeys(["-1", "reverse", "t", "tf"], (False, True)),
    **dict.fromkeys(["no", "false", "0", "n", "b", "reversible", "alternating", ""], (True, True)),
}
"""Whether a road runs forwards and backwards, by what OpenStreetMap, OSMnx and Geofabrik write under `oneway`."""
BOTH_WAYS = "They run both ways."


def from_edge_list(table: Table, length: str | int | None, directed: bool | None, ends: str | None = None) -> Roads:
    columns = _end_columns(table, ends)
    names, (tails, heads) = _numbered([names_in(table, column) for column in columns])
    column = _length_column(table, length, columns)
    forward, backward, how = _both_ways(table, column, directed, tails, heads)
    arcs = shortest_arcs(len(names), np.append(tails, heads), np.append(heads, tails), np.append(forward, backward))
    first, second = (table.names[end] for end in columns)
    measure = "Each counts as 1" if column is None else f"Lengths are '{table.names[column]}'"
    notes = [f"Read {len(table):,} roads from '{first}' to '{second}', between {len(names):,} nodes. {measure}. {how}"]
    doubts = _doubts(len(names), tails, heads, forward) if directed is None and forward is backward else ()
    named = None if column is None or table.header is None else table.names[column]
    return Roads(names=names, arcs=arcs, length=named, notes=(*notes, *table.notes), cautions=doubts)


def _end_columns(table: Table, ends: str | None) -> list[int]:
    if ends is not None:
        if len(columns := table.find(ends)) != 2:
            raise InputError(f"`ends` must be two columns, as in from,to; '{ends}' is {len(columns)}.")
        return columns
    for pair in ENDS:
        patterns = (re.compile(f"(node|vertex|id)*{end}(node|vertex|id)*") for end in pair.split())
        if None not in (found := [called(table, pattern) for pattern in patterns]):
            return found  # type: ignore[return-value]
    if 2 <= table.width <= 3:
        return [0, 1]
    raise InputError(
        "An edge list needs the two nodes of each road. Call their columns 'from' and 'to', or name them with `ends`. "
        f"The columns are {listed(table.names)}."
    )


def _numbered(ends: list[pa.ChunkedArray]) -> tuple[np.ndarray, np.ndarray]:
    """The names in rising order, as numbers if they all are; and the number of each end."""
    cells = pa.chunked_array([chunk for end in ends for chunk in end.chunks], pa.string())
    names = cells.unique()
    whole = pc.all(pc.match_substring_regex(names, "^-?[0-9]{1,18}$")).as_py()
    names = names.take(pc.sort_indices(names.cast(pa.int64()) if whole else names))
    return names.to_numpy(zero_copy_only=False), pc.index_in(cells, names).to_numpy().reshape(2, -1)


def _length_column(table: Table, length: str | int | None, ends: list[int]) -> int | None:
    if length is not None:
        if (column := table.find_one(length)) in ends:
            raise InputError(f"The column '{length}' holds nodes, so it cannot hold the lengths.")
        return column
    others = [c for c in range(table.width) if c not in ends and not NO_LENGTH.fullmatch(bare(table.names[c]))]
    for name in LENGTHS:
        if (column := table.named(name)) in others:
            return column
    numeric = [column for column in others if table.numbers(column).found] or others
    if len(numeric) > 1:
        names = listed([table.names[column] for column in numeric])
        raise InputError(f"Say with `length` which column holds the roads' lengths: {names}.")
    return numeric[0] if numeric else None


def _both_ways(
    table: Table, column: int | None, directed: bool | None, tails: np.ndarray, heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray, str]:
    """Each road's length forwards and backwards, with inf where it may not be used; and a sentence on that."""
    reverse = called(table, REVERSE_COST)
    if column is not None and reverse is not None and bare(table.names[column]) == "cost":
        forward, backward = (lengths_in(table, each, negative=np.inf) for each in (column, reverse))
        if directed is False:
            lower = np.minimum(forward, backward)
            return lower, lower, "They run both ways, at the lower cost."
        return forward, backward, f"The way back costs '{table.names[reverse]}', and a cost below 0 bars a direction."
    lengths = np.ones(len(table)) if column is None else lengths_in(table, column)
    forth, back, how = directions(table, directed)
    if how == BOTH_WAYS:
        return lengths, lengths, how
    # OSMnx gives a two-way road a row for each direction, and their times may differ.
    there, home = (first.astype(np.int64) << 32 | second for first, second in ((tails, heads), (heads, tails)))
    back &= ~(forth & np.isin(home, there[forth & back]))
    return np.where(forth, lengths, np.inf), np.where(back, lengths, np.inf), how


def lengths_in(table: Table, column: int, negative: float | None = None) -> np.ndarray:
    """A length below 0 is refused, unless `negative` stands for it."""
    lengths = table.values(column)
    lengths = lengths if negative is None else np.where(lengths < 0, negative, lengths)
    table.refuse(~(lengths >= 0), column, "is not a length: each road needs a number from 0 up.")
    return lengths


def directions(table: Table, directed: bool | None) -> tuple[np.ndarray, np.ndarray, str]:
    """Whether each road runs forwards, and whether backwards; and a sentence on that."""
    if (column := called(table, ONE_WAY)) is None or directed is False:
        how = "They run one way." if directed else BOTH_WAYS
        return np.ones(len(table), bool), np.full(len(table), not directed), how
    cells = pc.utf8_lower(table.texts(column).fill_null(""))
    kinds = pc.index_in(cells, pa.array(list(WAYS))).fill_null(-1).to_numpy()
    table.refuse(kinds < 0, column, "does not say whether the road is one-way. Write yes, no, or -1 for backwards.")
    forwards, backwards = np.array(list(WAYS.values()))[kinds].T
    return forwards, backwards, f"They run one way where '{table.names[column]}' says so."


def _doubts(n_nodes: int, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> tuple[str, ...]:
    """A list that gives most roads in both directions means the others to be one-way."""
    arcs = shortest_arcs(n_nodes, tails, heads, lengths + 1)
    if 2 * (twice := arcs.multiply(arcs.T).nnz) <= arcs.nnz or not (arcs != arcs.T).nnz:
        return ()
    return (
        f"{twice:,} of the {arcs.nnz:,} roads are listed in both directions, and the two directions are not all alike. "
        "All were taken to run both ways. If each row is one direction, say `directed=True`.",
    )
