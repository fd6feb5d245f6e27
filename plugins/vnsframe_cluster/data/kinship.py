"""What columns have in common: one scale, or the very same values."""

import re

import numpy as np

from vnsframe_cluster.data.column_names import UNIT, are_coordinates, words_of
from vnsframe_cluster.data.spreads import Column

ALIKE = 6
"""The most by which spreads on one scale may differ. More lets other units pass, and less scales long maps."""
MANY = 10
"""So many columns are not alike by chance, whatever they are called."""
VERY_MANY = 30
"""So many numbered columns come from one instrument or model, so the quiet ones are not in another unit."""
QUIET_SHARE = 0.3
"""The share of many numbered columns that may hardly vary, as the pixels at an image's edge do."""
STANDS_OUT = 2
"""How many times the median spread marks a column as of another kind, such as an age among a survey's answers."""
FULL_SPAN = 0.99
"""Most columns must cover this much of a range to share it. A pixel may stop at 254 of 255."""
ELONGATION = 100
"""How many times longer than wide a map of `x` and `y` may be. Beyond that, they are more likely two quantities."""
SAMPLE = 1000
"""About how many rows are searched for repeated columns and for constant totals."""
MOST_COMPARED, FEWEST_ROWS = 2000, 8
"""Repeats are not sought among more columns, which takes too long, nor in fewer rows, which agree by chance."""
SAME_VALUES, SAME_ORDER = 0.9995, 0.995
"""The correlations of values and of ranks from which a column repeats another. They allow for rounding."""

_PLACE = "pos|position|coords?|coordinate|utm|proj|point|loc|location|map|grid|centroid"
_AXIS = re.compile(rf"(({_PLACE}) ?)?[xyz]( ?({_PLACE}))?( (k?m|ft))?")
_COMPONENT = re.compile(r"(pc|pca|pcoa|umap|tsne|t sne|mds|svd|component|emb|embed|embedding) #")
_LENGTHS = re.compile(r"\b(length|width|height|depth|breadth|diameter)\b")


def common_scale(columns: list[Column], *, named: bool) -> str:
    """What shows that these varying columns share a scale, as a clause. It is empty if nothing does.

    A few columns whose names differ need more than like spreads, or the unit of one would decide.
    """
    names, many = [_pattern(column.name) for column in columns], len(columns) >= MANY
    lows, highs, spreads = np.array([(column.low, column.high, column.deviation) for column in columns]).T
    ratio, numbered = spreads.max() / spreads.min(), not named or len(set(names)) == 1
    axes = len(columns) <= 3 and ratio <= ELONGATION and all(map(_AXIS.fullmatch, names))
    if axes or are_coordinates([column.name for column in columns]):
        return "the columns are coordinates, by their names"
    if numbered and _COMPONENT.fullmatch(names[0]):
        return "the columns are the axes of an embedding, by their names"
    spans = (highs - lows) / (highs.max() - lows.min())
    if len(columns) > 2 and np.median(spans) >= FULL_SPAN and ((numbered and many) or spans.min() >= 1 / ALIKE):
        return f"the columns share the range from {lows.min():g} to {highs.max():g}"
    if len(columns) > 2 and (total := _constant_total(columns)):
        return total
    if ratio <= ALIKE and _share_a_unit(names):
        kind = "are all lengths" if all(map(_LENGTHS.search, names)) else "have one unit"
        return f"the columns {kind}, by their names, and have like spreads"
    lively = np.quantile(spreads, QUIET_SHARE)
    if numbered and many and (len(columns) >= VERY_MANY or _rest_on_a_bound(lows, highs, spreads < lively)):
        ratio = spreads.max() / lively
    level = many and lows.max() <= highs.min() and spreads.max() <= STANDS_OUT * np.median(spreads)
    if ratio <= ALIKE and (numbered or level):
        return "the columns seem to be of one kind, and have like spreads"
    if many and _are_counts(columns):
        return "the columns are all counts"
    return ""


def repeats(columns: list[Column]) -> list[tuple[str, str]]:
    """Each column that is a linear function of an earlier one, and that one."""
    if not 1 < len(columns) <= MOST_COMPARED or len(rows := _sample(columns)) < FEWEST_ROWS:
        return []
    with np.errstate(invalid="ignore", divide="ignore"):
        close = np.tril(np.abs(np.corrcoef(rows.T)) >= SAME_VALUES, -1)
        if close.any():  # Far groups or an outlier correlate any two columns, but not their ranks.
            ranks = [np.searchsorted(np.sort(own), own) + np.searchsorted(np.sort(own), own, "right") for own in rows.T]
            close &= np.abs(np.corrcoef(ranks)) >= SAME_ORDER
    pairs = [(columns[copy], columns[close[copy].argmax()]) for copy in np.flatnonzero(close.any(axis=1))]
    return [(copy.name, original.name) for copy, original in pairs]


def _sample(columns: list[Column]) -> np.ndarray:
    """Some of the complete rows."""
    some = slice(None, None, len(columns[0].values) // SAMPLE | 1)
    rows = np.column_stack([column.at(some) for column in columns])
    return rows[~np.isnan(rows).any(axis=1)]


def _constant_total(columns: list[Column]) -> str:
    if len(rows := _sample(columns)) < FEWEST_ROWS:
        return ""
    if np.allclose(np.linalg.norm(rows, axis=1), 1, rtol=0.01):
        return "the rows are vectors of length 1"
    if rows.min() >= 0 and any(np.allclose(rows.sum(axis=1), whole, rtol=0.02) for whole in (1, 100)):
        return "the columns are shares of a whole"
    return ""


def _rest_on_a_bound(lows: np.ndarray, highs: np.ndarray, quiet: np.ndarray) -> bool:
    """Whether the quiet columns are blank, like pixels, and not merely in a larger unit."""
    return any((ends[quiet] == np.median(ends[~quiet])).sum() * 2 > quiet.sum() for ends in (lows, highs))


def _are_counts(columns: list[Column]) -> bool:
    """Whole numbers, where nearly every column starts at 0, and the largest stand in a row with the others."""
    lows, highs = np.array([(column.low, column.high) for column in columns]).T
    if lows.min() < 0 or np.mean(lows == 0) < 0.8 or np.mean(highs == 1) > 0.5:
        return False
    ladder = np.sort(highs)
    return bool((ladder[1:] <= ALIKE * ladder[:-1]).all()) and not (_sample(columns) % 1).any()


def _share_a_unit(names: list[str]) -> bool:
    """Whether all names end in one unit or, giving none, all are of lengths."""
    units = {last if UNIT.fullmatch(last := name.rpartition(" ")[2]) else None for name in names}
    return len(units) == 1 and (None not in units or all(map(_LENGTHS.search, names)))


def _pattern(name: str) -> str:
    """Its words, with # for the numbers: `Pixel_3_7` and `pixel12` both give `pixel #`."""
    return " ".join(re.sub(r"\d+( \d+)*", " # ", words_of(name)).split())
