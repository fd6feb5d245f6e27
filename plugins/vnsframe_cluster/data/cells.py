"""What the text in a cell means: a number, a missing value or a word."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.parallel import shared_out

MISSING = ("", "?", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n")
"""Marks of a missing value in any column, in lower case."""
NO_NUMBER = (*MISSING, ":", ".", "..", "...", "…", "-", "--", "–", "—", "n.a.", "#div/0!", "#value!", "#num!", "#ref!")
"""And in a column of numbers."""
_FLAG = " [bcdenpu]{1,3}$"
"""Eurostat's letters after a number: a break, an estimate, provisional and so on."""
_SPACES = " \u00a0\u202f"
_CODES = (
    "AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KES|KRW|MXN|MYR|NGN|NOK|NZD|PLN|RON|"
    "RUB|SEK|SGD|THB|TRY|UAH|USD|ZAR"
)
"""Listed, because any three letters before a number would take in part numbers too."""
_SYMBOL = "[$€£¥₹₩₽₺₪₫₴₦₱฿]"
_CURRENCY = rf"{_SYMBOL}|(?:R|US|AU?|CA?|NZ|HK|S|MX|NT)\$|(?:{_CODES})(?![0-9]+$)|zł|Kč|kr\.?|Rs\.?(?= )|[円元]"
_UNIT = rf"[{_SPACES}]?(?:%|°[CF]?|[℃℉]|{_CURRENCY})|[{_SPACES}][A-Za-zµ°℃][A-Za-z/²³]{{0,4}}"
_MAY_BE_NUMBER = f"[0-9０-９:]|(?i:inf)|{_SYMBOL}"


class AmbiguousError(InputError):
    """A file can be read in two ways."""


def _pattern(point: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}'{_SPACES}][0-9]{{3}})+"
    return rf"(?:(?:{grouped}|[0-9]+)(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity)"


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_QUANTITY = {
    mark: re.compile(rf"[-+−]?(?:({_CURRENCY})[{_SPACES}]?-?)?(?:{number})({_UNIT})?")
    for mark, number in _NUMBER.items()
}
_NIL = rf"{_SYMBOL} *-|- *{_SYMBOL}"
"""How Excel's Accounting format writes 0. It writes a debt as `$ (1.50)`, with any number of spaces."""
_ANY_QUANTITY = re.compile(
    r"-?[0-9]++[.,]?[0-9]*+|"  # The plainest numbers come first, for speed.
    + "|".join(pattern.pattern for pattern in _QUANTITY.values())
    + rf"|{_NIL}|{_SYMBOL} *\(?[0-9][0-9,.]*\)?"
)
_CLOCK = r"^(?:(?P<hours>[0-9]{1,9}):)?(?P<minutes>[0-9]{1,9}):(?P<seconds>[0-5][0-9](?:\.[0-9]+)?)$"
_PAST_MIDNIGHT = "^(2[5-9]|[3-9][0-9]|[1-9][0-9]{2,}):|^24:.*[1-9]"


def is_number(cell: str) -> bool:
    """Whether a trimmed cell is a number, with either decimal mark and perhaps a unit."""
    return _ANY_QUANTITY.fullmatch(cell) is not None


def unit_of(cell: str, decimals: str = ".,") -> str:
    """What stands beside the number in a trimmed cell, perhaps nothing."""
    match = next(filter(None, (_QUANTITY[mark].fullmatch(cell) for mark in decimals)), None)
    return (match[1] or match[2] or "").strip() if match else ""


def is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not is_number(cell)


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type)


class Numbers(NamedTuple):
    """A column read as numbers. `values` is NaN wherever a cell is missing or is one of the `words`."""

    values: np.ndarray
    words: np.ndarray
    unit: str = ""
    flagged: bool = False
    """Whether flags were dropped from some numbers."""

    @property
    def found(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))


def stripped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells as text without surrounding spaces."""
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null(_constant(""))


def trimmed(column: pa.ChunkedArray, marks: Sequence[str] = MISSING) -> pa.ChunkedArray:
    """The stripped cells, with null for each of the marks."""
    text = stripped(column)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), _constant(tuple(marks))), _constant(None), text)


@functools.lru_cache(maxsize=100)
def _constant(texts: str | tuple[str, ...] | None) -> pa.Scalar | pa.Array:
    """Converting one for Arrow takes longer than using it on a short column."""
    return pa.array(texts, pa.string()) if isinstance(texts, tuple) else pa.scalar(texts, pa.string())


def for_distinct(cells: pa.ChunkedArray, convert: Callable[[pa.ChunkedArray], pa.Array]) -> pa.ChunkedArray:
    """A slow conversion, made once for each distinct cell."""
    coded = cells.dictionary_encode().combine_chunks()
    return pa.chunked_array([convert(pa.chunked_array([coded.dictionary])).take(coded.indices)])


class Distinct(NamedTuple):
    codes: np.ndarray
    """Each cell's position among the texts, or -1 if it is null."""
    texts: list[str]
    """In order of appearance."""


def factorise(cells: pa.ChunkedArray) -> Distinct:
    coded = cells.dictionary_encode().combine_chunks()
    return Distinct(coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_pylist())


def parse(column: pa.ChunkedArray, decimal: str, missing: Sequence[str] = ()) -> Numbers:
    """Read every cell as a number. A unit is allowed if it is that of the first cell; 12% is 0.12.

    `missing` are further marks, in lower case. One that is a number matches by its value.
    """
    numbers = _parse(column, decimal, (*NO_NUMBER, *missing))
    if not missing:
        return numbers
    marks = _parse(pa.chunked_array([missing]), decimal, NO_NUMBER).values
    return numbers._replace(values=np.where(np.isin(numbers.values, marks), np.nan, numbers.values))


def _parse(column: pa.ChunkedArray, decimal: str, marks: Sequence[str]) -> Numbers:
    """The quick ways come first: plain numbers, and then those with gaps or decimal commas."""
    if not is_text(column) or decimal == ".":
        if numbers := _cast(column):
            return numbers
    elif numbers := _cast_with_commas(column):
        return numbers
    text = trimmed(column, marks)
    if numbers := _cast(text) if decimal == "." else _cast_with_commas(text):
        return numbers
    if not any_match(text, _MAY_BE_NUMBER):
        return Numbers(np.broadcast_to(np.nan, len(text)), text.is_valid().to_numpy())
    if (numbers := as_durations(text)) and any_match(text, _PAST_MIDNIGHT):  # Or else they are times of day.
        return numbers
    return _parse_quantities(text, decimal, marks)


def as_durations(text: pa.ChunkedArray) -> Numbers | None:
    """In seconds, if every trimmed cell is such as `26:10:05` or `10:05`."""
    if not all(pc.all(pc.match_substring_regex(own, _CLOCK), min_count=0).as_py() for own in (text[:100], text)):
        return None
    hours, minutes, seconds = (
        pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy() for part in pc.extract_regex(text, _CLOCK).flatten()
    )
    return Numbers(3600 * hours + 60 * minutes + seconds, np.zeros(len(text), bool), "s")


def any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _parse_quantities(text: pa.ChunkedArray, decimal: str, marks: Sequence[str]) -> Numbers:
    if any_match(text[:1000], "^[０-９－]"):
        text = pc.utf8_normalize(text, "NFKC")  # Full-width digits, as typed in East Asia.
    text, flagged = _without_flags(_with_leading_minus(_without_accounting(text)), marks)
    text, unit = _without_unit(text, decimal)
    valid = pc.match_substring_regex(text, f"^[-+−]?(?:{_NUMBER[decimal]})$")
    words = ~valid.fill_null(True).to_numpy()
    if not pc.any(valid).as_py():
        return Numbers(np.broadcast_to(np.nan, len(words)), words)
    text = pc.if_else(valid, text, None)
    thousands = "," if decimal == "." else "."
    if any_match(text, f"[{thousands}'−{_SPACES}]"):
        text = pc.replace_substring(pc.replace_substring_regex(text, f"[{thousands}'{_SPACES}]", ""), "−", "-")
    values = pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy()
    return Numbers(values / 100 if unit == "%" else values, words, unit, flagged)


def _without_flags(text: pa.ChunkedArray, marks: Sequence[str]) -> tuple[pa.ChunkedArray, bool]:
    """Letters that only some of the numbers have are flags. If all have the same, they are a unit."""
    spaced = text.filter(pc.match_substring(text, " "))
    flagged = spaced.filter(pc.match_substring_regex(spaced, f"[0-9:]{_FLAG}"))
    if not len(flagged):
        return text, False
    ends = pc.replace_substring_regex(flagged, "^.*[0-9] ", "").unique()
    if len(flagged) == len(text) - text.null_count and len(ends) == 1:
        return text, False
    return trimmed(pc.replace_substring_regex(text, _FLAG, ""), marks), True


def _without_unit(text: pa.ChunkedArray, decimal: str) -> tuple[pa.ChunkedArray, str]:
    """Accounts give the currency only here and there. But `5 k` or `5%` above bare numbers is of another size."""
    cells = text.drop_null()[:1000]
    first = "".join(cells.filter(pc.not_equal(cells, "0"))[:1].to_pylist())
    if not (unit := unit_of(first, decimal)):
        return text, ""
    bare = pc.and_not(pc.not_equal(text, "0"), pc.match_substring(text, unit))
    if pc.any(bare).as_py() and re.fullmatch("%|[kKmMB]|[bm]n", unit):
        return text, ""
    if spaced := re.search(f"{re.escape(unit)}[{_SPACES}]", first):  # Or `-R$ 5` would leave `- 5`.
        text = pc.replace_substring(text, spaced[0], unit, max_replacements=1)
    return pc.utf8_trim_whitespace(pc.replace_substring(text, unit, "", max_replacements=1)), unit


def _without_accounting(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """`$ -` becomes `0`, `$ (7)` becomes `-$7`, and `$   7` becomes `$7`."""
    if not any_match(text[:1000], _SYMBOL):
        return text
    for pattern, plain in (
        (f"^(?:{_NIL})$", "0"),
        (rf"^(?:({_SYMBOL}) *\(|\(({_SYMBOL}))(.+)\)$", r"-\1\2\3"),
        (f"({_SYMBOL}) +", r"\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, plain) if any_match(text, pattern) else text
    return text


def _with_leading_minus(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Accounts write -1.50 as `(1.50)` or `1.50-`. Without a mark among them, such cells may be footnotes or codes."""
    ends = text.filter(pc.or_(pc.ends_with(text, ")"), pc.ends_with(text, "-")))
    if not any_match(ends, "[0-9][.,][0-9]"):
        return text
    return pc.replace_substring_regex(text, r"^\((.+)\)$|^(.+)-$", r"-\1\2")


def _cast(column: pa.ChunkedArray) -> Numbers | None:
    """The quick way, for a column of plain numbers."""
    try:
        column[:100].cast(pa.float64(), safe=False)  # Arrow is slow to give up on a whole column of words.
        return Numbers(column.cast(pa.float64(), safe=False).to_numpy(), np.zeros(len(column), bool))
    except pa.ArrowInvalid:
        return None


def _cast_with_commas(column: pa.ChunkedArray) -> Numbers | None:
    """A point separates thousands here, so it is made to fail."""
    return _cast(pc.replace_substring(pc.replace_substring(column, ".", "_"), ",", "."))


def find_decimal(columns: Sequence[pa.ChunkedArray], *, either: bool, point_is_usual: bool = False) -> str:
    """The decimal mark that makes more cells numbers.

    `1,234` is a number under both. So is `1.234`, which is a doubt where `either` mark is usual, and, unless
    the `point_is_usual`, where its column looks like counts in thousands.
    """

    def marked(cells: pa.ChunkedArray) -> list[str]:
        return cells.filter(pc.match_substring_regex(cells, r"[0-9][.,]|[.,][0-9]"))[:1000].to_pylist()

    doubt, rows, dotted = None, max(map(len, columns)), False
    for length, some in ((max(20, 20_000 // len(columns)), columns[:: len(columns) // 500 + 1]), (rows, columns)):
        lead = 0
        for cells in shared_out(marked, [column[:length] for column in some], length):
            for cell in map(str.strip, cells):
                point, comma = (bool(pattern.fullmatch(cell)) for pattern in _QUANTITY.values())
                lead += point - comma
                dotted = dotted or (point and comma)
                if point and comma and (either or "," in cell):
                    doubt = doubt or cell
        if lead:
            return "." if lead > 0 else ","
    if dotted and not doubt and not point_is_usual:
        doubt = next(filter(None, map(_in_thousands, columns)), None)
    if doubt:
        raise AmbiguousError(
            f"The mark in '{doubt}' could be a decimal mark or separate thousands. "
            "Say which is the decimal mark: `decimal='.'` or `decimal=','`"
        )
    return "."


def _in_thousands(column: pa.ChunkedArray) -> str | None:
    """A cell such as `1.200`, if others are such as `950`. A program that keeps three decimals writes `950.000`."""

    def like(digits: str) -> pa.ChunkedArray:
        return cells.filter(pc.match_substring_regex(cells, f"^[^0-9.]*{digits}[^0-9.]*$"))

    cells, group = column[:10_000], "[1-9][0-9]{0,2}"
    if not len(like(group)):
        return None
    dotted = like(rf"{group}\.[0-9]{{3}}" if len(like("[1-9][0-9]{2}")) else rf"{group}\.[0-9]{{2}}0")
    return dotted[0].as_py().strip() if len(dotted) else None
