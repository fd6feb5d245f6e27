"""A search in three panels: its start, the neighbourhood of that start, and the final clusters."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vnsframe import Recipe, Run
from vnsframe.output import PALETTE, format_number
from vnsframe_cluster.components.regions import NamesRegion
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

MOST_POINTS, FEWEST_POINTS, MOST_CELLS = 6000, 300, 2_000_000
"""How many rows are drawn, and how many values they may hold in all. More take longer, and only hide each other."""
LANDMARKS = 16
"""Rows that are no points in space are placed by their costs to so many centres. More are truer, and slower."""
SPATIAL = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "haversine")
"""The metrics under which rows that look close are close."""


class _Points(NamedTuple):
    clients: np.ndarray
    neighbours: np.ndarray
    first_centres: np.ndarray
    last_centres: np.ndarray


def can_draw(problem: Clustering) -> bool:
    """A matrix from clients to other sites does not say where the sites lie."""
    return _is_spatial(problem) or (isinstance(problem, SiteClustering) and problem.space.relates_sites)


def triptych(neighbourhood: NamesRegion, recipe: Recipe, run: Run[Solution]) -> Figure:
    """Large data is thinned at random, and more than two columns are shown by their principal components."""
    start, best, space = run.start.solution, run.best.solution, run.problem.space
    near, n_rows = neighbourhood.region(start, 1, run).sites, len(space.weights)
    width = space.clients.shape[1] if _is_spatial(run.problem) else LANDMARKS
    most = int(np.clip(MOST_CELLS // width, FEWEST_POINTS, MOST_POINTS))
    rows = _thinned(np.arange(n_rows), most)
    # Thinned as the rows are, so that grey shows through only where a row is no neighbour.
    shown = np.intersect1d(near, rows) if space.shared and len(near) > most else _thinned(near, most)
    points, names = _on_plane(start, best, rows, shown)

    figure = Figure((12, 4.5), layout="constrained")
    first, second, third = panels = figure.subplots(1, 3, sharex=True, sharey=True)
    size, labels = float(np.clip(130 / np.sqrt(len(rows)), 2, 6)), best.labels[rows]
    for axes, centres in zip(panels, [points.first_centres, points.first_centres, points.last_centres], strict=True):
        _dots(axes, points.clients[labels < 0] if axes is third else points.clients, "0.78", size)
        axes.plot(
            *centres.T, "X", color="black", mec="white", mew=0.7, ms=np.clip(60 / np.sqrt(len(centres)), 4, 9), zorder=3
        )
        axes.set_xlabel(names[0])
        axes.locator_params(nbins=6)
    _dots(second, points.neighbours, PALETTE[0], size)
    for shade, colour in enumerate(PALETTE[: len(best.centres)]):
        _dots(third, points.clients[(labels >= 0) & (labels % len(PALETTE) == shade)], colour, size)

    values = [f"{recipe.objective_title} = {format_number(scored.value, 4)}" for scored in (run.start, run.best)]
    first.set(title=f"{recipe.start_title or 'The start'}: {values[0]}", ylabel=names[1])
    second.set_title(f"Its neighbourhood: {len(near):,} {'rows' if space.shared else 'sites'}")
    third.set_title(f"The final clusters: {values[1]}")
    thinned = f" {len(rows):,} of the {n_rows:,} rows are drawn." if len(rows) < n_rows else ""
    figure.supxlabel(f"Crosses mark the K = {len(best.centres):,} centres.{thinned}", fontsize="medium")
    return figure


def _dots(axes: Axes, points: np.ndarray, colour: str, size: float) -> None:
    axes.plot(*points.T, "o", color=colour, markersize=size, markeredgewidth=0)


def _thinned(items: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(items, min(most, len(items)), replace=False))


def _is_spatial(problem: Clustering) -> bool:
    return problem.space.has_coordinates and problem.space.metric.name in SPATIAL


def _on_plane(start: Solution, best: Solution, rows: np.ndarray, sites: np.ndarray) -> tuple[_Points, list[str]]:
    """These clients and sites, and the centres of both solutions, on two axes; and what the axes are."""
    space = best.problem.space
    if _is_spatial(best.problem):
        groups: list[Any] = [space.clients[rows], space.sites[sites], start.centre_values, best.centre_values]
        values, source = np.vstack(groups).astype(float), "columns"
    else:
        marks, others = best.centres[:LANDMARKS], np.concatenate([sites, start.centres, best.centres])
        values = np.vstack([space.costs(marks, rows), space.between(others, marks)])
        finite = np.isfinite(values)
        values, source = np.where(finite, values, values.max(where=finite, initial=0.0)), "costs to the centres"

    if values.shape[1] == 1:
        heights = np.random.default_rng(0).random(max(len(space.weights), len(space.eligible)))
        centres = len(start.centres) + len(best.centres)
        plane = np.column_stack([values, np.concatenate([heights[rows], heights[sites], np.full(centres, 0.5)])])
        names = ["the only column" if source == "columns" else "cost to the centre", "spread out at random"]
    elif values.shape[1] > 2 or source != "columns":
        from sklearn.decomposition import PCA

        with np.errstate(invalid="ignore"):  # Rows that are all alike have no variance to share out.
            plane = PCA(2, svd_solver="randomized", random_state=0).fit_transform(values)
        names = [f"{which} principal component of the {source}" for which in ("first", "second")]
    elif space.metric.name == "haversine":
        plane, names = values[:, ::-1], ["longitude", "latitude"]
    else:
        plane, names = values, ["first column", "second column"]
    return _Points(*np.split(plane, np.cumsum([len(rows), len(sites), len(start.centres)]))), names
