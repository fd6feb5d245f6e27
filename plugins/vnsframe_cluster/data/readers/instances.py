"""The benchmark libraries' own formats: TSPLIB, and OR-Library's p-median graphs."""

import io
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.costs import check_pairs, shortest_paths
from vnsframe_cluster.data.table import Kind, Table

_DIMENSION = re.compile(r"(?m)^ *DIMENSION *: *([0-9]{1,18}) *$")
_METRICS = {"EUC": "euclidean", "CEIL": "euclidean", "MAN": "manhattan", "MAX": "chebyshev", "ATT": "att", "GEO": "geo"}


class Costs(NamedTuple):
    """A matrix between numbered places."""

    values: np.ndarray
    format: str
    n_clusters: int | None = None


def is_tsplib(text: str) -> bool:
    return bool(_DIMENSION.search(text[:2000])) and "_SECTION" in text[:2000]


def read_tsplib(text: str) -> Table | Costs:
    said = dict(re.findall(r"(?m)^ *([A-Z_]+) *: *(\S+)", text[:2000]))
    dimension, distance = int(_DIMENSION.findall(text[:2000])[0]), said.get("EDGE_WEIGHT_TYPE", "EUC_2D")
    if distance == "EXPLICIT":
        numbers = _words(_section(text, "EDGE_WEIGHT_SECTION")[1]).flatten()
        return Costs(_matrix(numbers, dimension, said.get("EDGE_WEIGHT_FORMAT", "")), "TSPLIB, explicit distances")
    if (metric := _METRICS.get(re.sub("_[23]D$", "", distance))) is None:
        raise InputError(f"The TSPLIB distance {distance} is not supported; {', '.join(_METRICS)} and EXPLICIT are.")

    above, section = _section(text, "NODE_COORD_SECTION")
    rows = _words(section)
    if len(rows) != dimension or rows.value_lengths().unique().to_pylist() not in ([3], [4]):
        raise InputError(f"The TSPLIB file declares {dimension:,} points, but its {len(rows):,} rows do not give them.")
    columns = [pa.chunked_array([pc.list_element(rows, column)]) for column in range(len(rows[0]))]
    return Table(
        columns,
        ["id", *"xyz"][: len(columns)],
        f"TSPLIB, {distance}",
        row_number=lambda row: above + row + 1,
        coordinates=True,
        declared=dict.fromkeys(range(len(columns)), Kind.ELEMENT) | {0: Kind.NAME},
        metric=metric,
    )


def _section(text: str, name: str) -> tuple[int, str]:
    """The line that opens a section, and what the section holds."""
    head, found, rest = text.partition(name)
    if not found:
        raise InputError(f"The TSPLIB file has no {name}.")
    return head.count("\n") + 1, re.split(r"\n[ \t]*[A-Z]", rest, maxsplit=1)[0]


def _words(section: str) -> pa.ListArray:
    """Those of each line that has any."""
    lines = pc.ascii_trim(pc.split_pattern(pa.array([section]), "\n").flatten(), ": \t")
    return pc.ascii_split_whitespace(lines.filter(pc.not_equal(lines, "")))


def _matrix(numbers: pa.Array, size: int, layout: str) -> np.ndarray:
    if not (parts := re.fullmatch("FULL_MATRIX|(UPPER|LOWER)(_DIAG)?_(ROW|COL)", layout)):
        raise InputError(f"The TSPLIB file has explicit distances, but the EDGE_WEIGHT_FORMAT '{layout}'.")
    check_pairs(size, size)
    count = size * (size + (1 if parts[2] else -1)) // 2 if parts[1] else size * size
    if len(numbers) != count:
        raise InputError(f"The TSPLIB file declares {count:,} distances, but gives {len(numbers):,}.")
    try:
        given = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except ValueError as error:
        raise InputError(f"A TSPLIB distance is not a number: {error}.") from None
    if parts[1]:
        costs, lower = np.zeros((size, size)), np.tri(size, k=0 if parts[2] else -1, dtype=bool)
        # One triangle by columns lists the same distances as the other by rows.
        costs[lower if (parts[1] == "LOWER") == (parts[3] == "ROW") else lower.T] = given
        costs += costs.T
    else:
        costs = given.reshape(size, size)
    np.fill_diagonal(costs, 0)  # Asymmetric files bar it with a large number, since a tour never stays put.
    return costs


def read_or_library(text: str, name: str) -> Costs | None:
    """`vertices edges p`, then exactly that many lines of `i j length`. Anything else is a table of three columns."""
    start = re.match(r"\s*([0-9]{1,9}) +([0-9]{1,9}) +([0-9]{1,9}) *\n\s*[0-9]+ +[0-9]+ +[0-9.]+ *\n", text)
    if not start:
        return None
    vertices, edges, p = map(int, start.groups())
    try:
        rows = np.loadtxt(io.StringIO(text), ndmin=2)[1:]
    except ValueError:
        rows = np.empty((0, 3))
    ends = rows[:, :2]
    if len(rows) == edges and 1 <= p <= vertices and ((ends >= 1) & (ends <= vertices) & (ends == np.rint(ends))).all():
        costs = shortest_paths(vertices, ends.astype(np.int64) - 1, rows[:, 2])
        return Costs(costs, "OR-Library graph, shortest paths", p)
    if name.startswith("pmed"):
        raise InputError(f"The file declares {edges:,} edges between {vertices:,} vertices, but does not list them.")
    return None
