"""The kernel of dynamic time warping, which aligns one series with 32 others at once."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, load, maximum, minimum, spread, store, where


@bundle
class Steps(NamedTuple):
    values: np.ndarray
    """[step, channel]: all the series, one after another."""
    starts: np.ndarray
    lengths: np.ndarray


@kernel
def align(
    many: Steps, chosen: np.ndarray, few: Steps, window: int, columns: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """out[i, j] gets the cost between many[i] and few[j], for the chosen i, which must be in order of length.

    `columns` is room for [step, channel, lane], and `sums` for [step + 2, lane].
    """
    for start in range(0, len(chosen), WIDTH):
        group, lengths = chosen[start : start + WIDTH], sums[-1]
        shortest, longest = many.lengths[group[0]], many.lengths[group[-1]]
        for lane in range(WIDTH):
            one = group[min(lane, len(group) - 1)]
            lengths[lane] = many.lengths[one]
            for step in range(longest):
                for channel in range(columns.shape[1]):
                    columns[step, channel, lane] = many.values[
                        many.starts[one] + min(step, many.lengths[one] - 1), channel
                    ]
        for other in range(len(few.starts)):
            series = few.values[few.starts[other] : few.starts[other] + few.lengths[other]]
            _least_sums(columns[:longest], lengths, shortest, series, window, sums)
            for lane in range(len(group)):
                out[group[lane], other] = np.sqrt(sums[many.lengths[group[lane]], lane])


@inline
def _least_sums(
    columns: np.ndarray, lengths: np.ndarray, shortest: int, series: np.ndarray, window: int, sums: np.ndarray
) -> None:
    """sums[j] ends as the least sum of squares that aligns the whole series with the first j steps of each lane.

    By S(i, j) = (aᵢ − bⱼ)² + min(S(i − 1, j − 1), S(i − 1, j), S(i, j − 1)), one i at a time, where j − i is within
    the window, widened by the difference in length.
    """
    longest, count, never = len(columns), len(series), spread(np.inf, sums)
    surplus = load(lengths) - count
    low, high = minimum(surplus, 0.0) - window, maximum(surplus, 0.0) + window
    store(sums[0], spread(0.0, sums))
    for j in range(longest):
        store(sums[j + 1], never)
    for i in range(count):
        first = max(0, i - window + 1 - max(count - shortest, 0))
        diagonal, left = load(sums[first]), never
        store(sums[first], never)
        for j in range(first, min(longest, i + window + max(longest - count, 0))):
            above, gap = load(sums[np.uint64(j + 1)]), load(columns[np.uint64(j), 0]) - series[np.uint64(i), 0]
            square = gap * gap
            for channel in range(1, series.shape[1]):
                gap = load(columns[np.uint64(j), channel]) - series[np.uint64(i), channel]
                square = square + gap * gap
            if shortest < longest and abs(j - i) >= window:
                square = where((low < j - i) & (high > j - i), square, never)
            diagonal, left = above, square + minimum(minimum(diagonal, above), left)
            store(sums[np.uint64(j + 1)], left)
