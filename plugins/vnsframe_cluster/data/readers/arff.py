"""Weka's ARFF, dense or sparse."""

import re
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.named import MOST_CELLS
from vnsframe_cluster.data.table import Kind, Table

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_SPECIAL = re.compile(r"""['"%{]""")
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
    return bool(re.match(r"(?:\s*%.*\n)*\s*@relation", text[:100_000], re.IGNORECASE))


def read_arff(text: str) -> Table:
    head, *rest = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    declarations = re.split(r"(?im)^[ \t]*@attribute\b", head)[1:]
    attributes = [_attribute(_tokens(declaration)) for declaration in declarations]
    lines = enumerate("".join(rest).split("\n"), head.count("\n") + 1)
    numbered = {number: tokens for number, line in lines if (tokens := _tokens(line))}
    if not attributes or not numbered:
        raise InputError("The ARFF file has no attributes or no rows of data.")
    if (size := len(numbered) * len(attributes)) > max(MOST_CELLS, len(text)):
        raise InputError(f"The sparse ARFF file has {size:,} cells when made dense; the limit is {MOST_CELLS:,}.")

    omitted = [attribute.omitted for attribute in attributes]
    rows = [_row(tokens, omitted, number) for number, tokens in numbered.items()]
    *columns, weights = (pa.chunked_array([cells], pa.string()) for cells in zip(*rows, strict=True))
    if weighted := weights.null_count < len(weights):
        columns.append(weights.fill_null("1"))
        attributes.append(_Attribute("instance weight", Kind.NUMBER, []))
    table = Table(
        columns,
        [attribute.name for attribute in attributes],
        "ARFF",
        row_number=list(numbered).__getitem__,
        declared={column: attribute.kind for column, attribute in enumerate(attributes)},
        weight="instance weight" if weighted else None,
    )
    for column, (_, kind, details) in enumerate(attributes):
        cells = columns[column]
        if kind is Kind.CATEGORY:
            strange = pc.and_not(cells.is_valid(), pc.is_in(cells, pa.array(details, pa.string())))
            table.refuse(strange.to_numpy(), column, "is not among the values that its @attribute declares.")
        elif kind is Kind.DATE and details:
            dates = pa.chunked_array([_in_iso(cells.to_pylist(), details[0])], pa.string())
            table.refuse(np.array(cells.is_valid()) & np.array(dates.is_null()), column, f"is not a {details[0]} date.")
            columns[column] = dates
    return table


def _tokens(text: str) -> list[str]:
    """Commas, spaces and tabs all separate values, and `%` begins a comment."""
    if not _SPECIAL.search(text):
        return text.replace(",", " ").split()
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _attribute(tokens: list[str]) -> _Attribute:
    name, kind, *details = [*map(_unquoted, tokens), *[""] * (2 - len(tokens))]
    if kind.lower() not in _KINDS or (kind == "{" and len(details) < 2):
        raise InputError(f"The attribute '{name}' is of type '{kind}'; numeric, nominal, string and date can be read.")
    return _Attribute(name, _KINDS[kind.lower()], details[:-1] if kind == "{" else details)


def _row(tokens: list[str], omitted: list[str | None], line: int) -> list[str | None]:
    """The values, and then the weight."""
    weight = None
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[:-3], tokens[-2]
    values = [None if token == "?" else _unquoted(token) for token in tokens]
    if tokens[0] == "{":
        positions, given, values = tokens[1:-1:2], values[2:-1:2], omitted.copy()
        if (
            tokens[-1] != "}"
            or len(tokens) % 2
            or not all(at.isdecimal() and int(at) < len(values) for at in positions)
        ):
            raise InputError(f"Line {line} is not a sparse row: pairs of a position below {len(values)} and a value.")
        for position, value in zip(positions, given, strict=True):
            values[int(position)] = value
    if len(values) != len(omitted):
        raise InputError(
            f"Line {line} has {len(values)} value(s) for {len(omitted)} attributes. "
            "Write ? for a missing value, and quote one that holds a space or a comma."
        )
    return [*values, weight]


def _in_iso(cells: list[str | None], java_format: str) -> list[str | None]:
    """None for a cell that does not follow the format."""
    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_DATE.get(part[0], part[0]), java_format)

    def converted(cell: str | None) -> str | None:
        try:
            return str(datetime.strptime(cell or "", pattern)).removesuffix(" 00:00:00")
        except (ValueError, re.error):
            return None

    known = {cell: converted(cell) for cell in set(cells)}
    return [known[cell] for cell in cells]
