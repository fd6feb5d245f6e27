"""The layout of mixed rows, whose costs come from their cells, and whose tiles from coordinates that stand in."""

import numpy as np

from vnsframe_cluster.engine import distances
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.mixed import Rule
from vnsframe_cluster.engine.kernels.source import CACHED, Cells
from vnsframe_cluster.engine.kernels.tiles import Tiles, aligned
from vnsframe_cluster.engine.layout import BLOCK
from vnsframe_cluster.engine.point_layout import PointLayout

CATEGORY_AXES = 8
"""The most axes for one column, beyond which categories share them. More make tighter boxes, and slower ones."""
DONORS = 128
"""How many rows may lend their values to missing cells. More guess better, and take longer."""
MOST_AXES, MOST_OPEN = 20, 0.1
"""With more axes, or a larger share of them open, boxes prune too little, and rows of costs are cached instead."""


class MixedLayout(PointLayout):
    """A category stands half a step along an axis of its own, and a missing cell takes the value of a similar row.

    No norm between such coordinates is above the cost, once the guesses are left out. So boxes give bounds, if they
    are open along each axis that one of their rows lacks.
    """

    def __init__(
        self,
        clients: np.ndarray,
        sites: np.ndarray | None,
        norm: int,
        factor: float,
        weights: np.ndarray,
        eligible: np.ndarray,
        threads: int,
        rule: Rule,
    ) -> None:
        count, heaviest = len(clients), rule.weights.max()
        cells, of_sites = (clients.copy(), 0) if sites is None else (np.vstack([clients, sites]), count)
        factor *= heaviest ** (power := 2 if norm == norms.SQUARED else 1)
        rule = Rule(rule.steps, rule.weights / heaviest, rule.farthest / heaviest**power)
        widths = np.ones(cells.shape[1], int)
        for column in np.flatnonzero(rule.steps):
            present = ~np.isnan(cells[:, column])
            values, cells[present, column] = np.unique(cells[present, column], return_inverse=True)
            widths[column] = np.clip(len(values), 1, CATEGORY_AXES)
        guessed, lacking = _guessed(cells, norm, rule), np.repeat(np.isnan(cells), widths, axis=1)
        points = _stand_ins(guessed, rule, widths)
        apart = None if sites is None else points[count:]
        super().__init__(points[:count], apart, norm, factor, weights, eligible, threads)

        source, scale, dtype = self.source, self.frame.scale, self.source.points.dtype
        origin = self.frame.origin[np.cumsum(widths) - 1] / rule.weights
        del self.frame, points
        cells -= np.where(rule.steps, 0.0, origin)
        cells *= scale
        self.extent = max(1.0, np.fmax.reduce(np.abs(cells[:, rule.steps == 0]), axis=None, initial=0.0))
        cells = cells.astype(dtype, copy=False)
        rows = np.where(source.clients.rows >= 0, source.clients.rows, source.clients.rows.flat[count - 1])
        columns = aligned((len(rows), cells.shape[1], WIDTH), dtype)
        columns[:] = cells[rows].transpose(0, 2, 1)
        farthest = float(np.fmin(rule.farthest * scale**power, 1e15))
        rule = Rule((rule.steps * scale).astype(dtype), rule.weights.astype(dtype), farthest)
        opened = np.repeat(np.isnan(columns).any(axis=2), widths, axis=1)
        self.source = source._replace(
            mode=CACHED if opened.shape[1] > MOST_AXES or opened.mean() > MOST_OPEN else source.mode,
            clients=_widened(source.clients, opened),
            known=np.where(lacking[of_sites:], np.nan, source.points) if lacking.any() else source.points,
            cells=Cells(columns, cells[of_sites:], rule),
        )


def _guessed(cells: np.ndarray, norm: int, rule: Rule) -> np.ndarray:
    """With each missing cell taken from the nearest of a few of the fullest rows."""
    gaps = np.count_nonzero(np.isnan(cells), axis=1)
    if not gaps.any():
        return cells
    shuffled = np.random.default_rng(0).permutation(len(cells))
    donors = cells[shuffled[np.argsort(gaps[shuffled], kind="stable")[:DONORS]]]
    for column in np.flatnonzero(np.isnan(donors).any(axis=0)):
        present = np.append(cells[~np.isnan(cells[:, column]), column], 0.0)
        donors[np.isnan(donors[:, column]), column] = np.quantile(present, 0.5, method="lower")
    guessed, needy = cells.copy(), np.flatnonzero(gaps)
    for some in np.array_split(needy, -(-len(needy) * DONORS * 16 // BLOCK)):
        nearest = distances.mixed(cells[some], donors, norm, rule).argmin(axis=1)
        guessed[some] = np.where(np.isnan(cells[some]), donors[nearest], cells[some])
    return guessed


def _stand_ins(cells: np.ndarray, rule: Rule, widths: np.ndarray) -> np.ndarray:
    points = np.zeros((len(cells), widths.sum()))
    for values, step, weight, width, stop in zip(cells.T, *rule[:2], widths, np.cumsum(widths), strict=True):
        if step:
            points[np.arange(len(cells)), stop - 1 - values.astype(int) % width] = step * weight / 2
        else:
            points[:, stop - 1] = values * weight
    return points


def _widened(tiles: Tiles, opened: np.ndarray) -> Tiles:
    """Each box is open on these [tile, axis], and elsewhere wider by more than a bound and a cost are rounded."""
    groups, axes, _ = tiles.low.shape
    margins = np.zeros((groups * WIDTH, axes), tiles.low.dtype)
    margins[: len(opened)] = np.where(opened, np.inf, 8 * (axes + 4) * np.finfo(margins.dtype).eps)
    margins = margins.reshape(groups, WIDTH, axes).transpose(0, 2, 1)
    return tiles._replace(
        low=np.ascontiguousarray(tiles.low - margins), high=np.ascontiguousarray(tiles.high + margins)
    )
