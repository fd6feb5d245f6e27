"""Weka's ARFF, dense or sparse."""

import functools
import re
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.cells import for_distinct
from vnsframe_cluster.data.named import MOST_CELLS
from vnsframe_cluster.data.table import Kind, Table

_TOKEN = re.compile(r"""[^\s,{}%'"][^\s,{}%]*|[\n{}]|'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|%.*|[^\s,{}%]+""")
"""Commas, spaces and tabs all separate values, and `%` begins a comment. The commonest kind comes first."""
_PIECE = re.compile(r"(?s:.{0,1000000}).*\n")
"""So much text is split at a time, since Python's strings take ten times the room of Arrow's."""
_ESCAPE = re.compile(r"\\(.)")
_WEIGHT = "instance weight"
_KINDS = dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER) | {
    "string": Kind.TEXT,
    "date": Kind.DATE,
    "{": Kind.CATEGORY,
}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_DATE |= {"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"}
_JAVA_DATE |= {"EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z"}


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    details: list[str]
    """The values of a nominal attribute, or the format of a date."""

    @property
    def omitted(self) -> str | None:
        """What a sparse row means by leaving it out: 0, which for a nominal attribute is the first value."""
        return "0" if self.kind is Kind.NUMBER else self.details[0] if self.kind is Kind.CATEGORY else None


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s*+%.*\n)*+\s*@relation", text[:100_000], re.IGNORECASE))


def read_arff(text: str) -> Table:
    head, *rest = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    attributes = list(map(_attribute, re.split(r"(?im)^[ \t]*@attribute\b", head)[1:]))
    rows = _Rows.of("".join(rest), head.count("\n") + 1)
    if not attributes or not len(rows.lines):
        raise InputError("The ARFF file has no attributes or no rows of data.")
    if (size := len(rows.lines) * len(attributes)) > max(MOST_CELLS, len(text)):
        raise InputError(f"The sparse ARFF file has {size:,} cells when made dense; the limit is {MOST_CELLS:,}.")

    rows, weights = rows.without_weights()
    columns = rows.columns([attribute.omitted for attribute in attributes])
    if weights is not None:
        columns.append(weights)
        attributes.append(_Attribute(_WEIGHT, Kind.NUMBER, []))
    table = Table(
        columns,
        [attribute.name for attribute in attributes],
        "ARFF",
        row_number=rows.lines.item,
        declared={column: attribute.kind for column, attribute in enumerate(attributes)},
        weight=None if weights is None else _WEIGHT,
    )
    for column, (_, kind, details) in enumerate(attributes):
        cells = columns[column]
        if kind is Kind.CATEGORY:
            strange = pc.and_not(cells.is_valid(), pc.is_in(cells, pa.array(details, pa.string())))
            table.refuse(strange.to_numpy(), column, "is not among the values that its @attribute declares.")
        elif kind is Kind.DATE and details:
            dates = for_distinct(cells, functools.partial(_in_iso, java_format=details[0]))
            table.refuse(np.array(cells.is_valid()) & np.array(dates.is_null()), column, f"is not a {details[0]} date.")
            columns[column] = dates
    return table


class _Rows(NamedTuple):
    """The data section. A row's tokens run from its start to its stop."""

    tokens: pa.ChunkedArray
    starts: np.ndarray
    stops: np.ndarray
    lines: np.ndarray

    @classmethod
    def of(cls, text: str, first_line: int) -> "_Rows":
        pieces = (piece[0] for piece in _PIECE.finditer(f"{text}\n"))
        tokens = pa.chunked_array(map(_TOKEN.findall, pieces), pa.string())
        tokens = tokens.filter(pc.invert(pc.starts_with(tokens, "%"))).combine_chunks()
        stops = np.flatnonzero(pc.equal(tokens, "\n").to_numpy(zero_copy_only=False))
        starts = np.append(0, stops[:-1] + 1)
        filled = np.flatnonzero(stops > starts)
        return cls(pa.chunked_array([tokens]), starts[filled], stops[filled], filled + first_line)

    def without_weights(self) -> tuple["_Rows", pa.ChunkedArray | None]:
        """A row may end in its weight, as in `{5}`."""
        weighted = (self.stops - self.starts > 3) & self._are("{", self.stops - 3) & self._are("}", self.stops - 1)
        if not weighted.any():
            return self, None
        weights = self.tokens.take(pa.array(self.stops - 2, mask=~weighted)).fill_null("1")
        return self._replace(stops=self.stops - 3 * weighted), weights

    def columns(self, omitted: list[str | None]) -> list[pa.ChunkedArray]:
        width, counts, sparse = len(omitted), self.stops - self.starts, self._are("{", self.starts)
        if (faulty := ~sparse & (counts != width)).any():
            raise InputError(
                f"Line {self.lines[faulty][0]} has {counts[faulty][0]} value(s) for {width} attributes. "
                "Write ? for a missing value, and quote one that holds a space or a comma."
            )
        rows, attributes, given = self._sparse_cells(np.flatnonzero(sparse), width)
        places = np.add.outer(np.arange(width), self.starts)
        places[:, sparse] = len(self.tokens) + np.arange(width)[:, None]
        places[attributes, rows] = given
        values = pa.concat_arrays([*_values(self.tokens).chunks, pa.array(omitted, pa.string())])
        return [pa.chunked_array([values.take(own)]) for own in places]

    def _sparse_cells(self, sparse: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, the attribute and the token of each value that the sparse rows give."""
        counts = self.stops[sparse] - self.starts[sparse]
        faulty = sparse[(counts % 2 == 1) | ~self._are("}", self.stops[sparse] - 1)]
        pairs = np.maximum(counts // 2 - 1, 0)
        rows = np.repeat(sparse, pairs)
        given = self.starts[rows] + 2 * (np.arange(len(rows)) - np.repeat(np.cumsum(pairs) - pairs, pairs)) + 2
        positions = self.tokens.take(given - 1)
        positions = pc.if_else(pc.match_substring_regex(positions, "^[0-9]{1,9}$"), positions, str(width))
        attributes = positions.cast(pa.int64()).to_numpy()
        if len(faulty := np.union1d(faulty, rows[attributes >= width])):
            line = self.lines[faulty[0]]
            raise InputError(f"Line {line} is not a sparse row: pairs of a position below {width} and a value.")
        return rows, attributes, given

    def _are(self, token: str, places: np.ndarray) -> np.ndarray:
        return pc.equal(self.tokens.take(places.clip(0)), token).to_numpy()


def _values(tokens: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without their quotes, and with null for `?`."""
    values = pc.if_else(pc.equal(tokens, "?"), None, tokens)
    quoted = pc.or_(pc.starts_with(tokens, "'"), pc.starts_with(tokens, '"')).combine_chunks()
    unquoted = for_distinct(tokens.filter(quoted), lambda own: pa.array(map(_unquoted, own.to_pylist()), pa.string()))
    return pc.replace_with_mask(values, quoted, unquoted.combine_chunks())


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _attribute(declaration: str) -> _Attribute:
    tokens = [_unquoted(token) for token in _TOKEN.findall(declaration) if token[0] not in "%\n"]
    name, kind, *details = [*tokens, *[""] * (2 - len(tokens))]
    if kind.lower() not in _KINDS or (kind == "{" and len(details) < 2):
        raise InputError(f"The attribute '{name}' is of type '{kind}'; numeric, nominal, string and date can be read.")
    return _Attribute(name, _KINDS[kind.lower()], details[:-1] if kind == "{" else details)


def _in_iso(cells: pa.ChunkedArray, java_format: str) -> pa.Array:
    """Null for a cell that does not follow the format."""
    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_DATE.get(part[0], part[0]), java_format)

    def converted(cell: str | None) -> str | None:
        try:
            return str(datetime.strptime(cell or "", pattern)).removesuffix(" 00:00:00")
        except (ValueError, re.error):
            return None

    return pa.array(map(converted, cells.to_pylist()), pa.string())
