"""The map: one picture of the roads, clients and candidates, with the open sites and their names as text above it."""

from __future__ import annotations

import base64
import functools
from typing import NamedTuple

import attrs
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from vnsframe.output import PALETTE, image, styled
from vnsframe_location.gis.systems import EARTH, middle_longitude
from vnsframe_location.report.briefing import Briefing, round_number
from vnsframe_location.report.lettering import shortened, sides

WIDTHS = {"narrow": 320, "wide": 680, "large": 2200}
"""The least widths in pixels at which the page shows the map. Each has as many names as fit."""
INCHES, DOTS_PER_INCH = 8.0, 240
MARGIN, FLATTEST, TALLEST = 0.05, 0.5, 1.15
MOST_SPOKES, MOST_RINGS, MOST_MARKS = 2000, 150, 2000
"""Beyond so many clients, lines to their sites only blot the map; so do rings, and marks, beyond so many sites."""
MOST_OTHERS = 30
"""Up to so many unchosen candidates are named too, and as many clients that are left out."""
NEIGHBOURS = 8
KM_PER_DEGREE = np.radians(EARTH / 1000)
WIDEST_SCALED = 15.0
"""A map that spans more degrees of latitude has no one scale."""
COLOURS = [PALETTE[shade] for shade in (0, 1, 2, 4, 5, 6, 8, 9)]
"""Without red, which is for those left out, and grey, which is for candidates and roads."""
LEFT_OUT, CANDIDATE, ROAD = "#c81e1e", "#3d4452", "#aab1bd"


class Mark(NamedTuple):
    left: float
    top: float
    """Percentages of the map."""
    name: str
    kind: str
    """`open` or `kept`; `missed` for a client that is left out; or `spare` for a candidate that was not chosen."""
    colour: str

    @property
    def label(self) -> str:
        return shortened(self.name)


@attrs.frozen(eq=False, slots=False)
class PlanMap:
    briefing: Briefing

    @functools.cached_property
    def marks(self) -> list[Mark]:
        """In the order in which their names choose a place: from the busiest site, and then others if they are few."""
        briefing, plan, (low, size) = self.briefing, self.briefing.plan, self._frame
        slots = briefing.busiest[:MOST_MARKS]
        left_out, spare = (own if len(own) <= MOST_OTHERS else own[:0] for own in (plan.left_out, self.unchosen))
        points = [self._open[slots], self._clients[left_out], self._flat(briefing.scene.site_points[spare])]
        looks = [(plan.site_names[one], "kept" if briefing.kept[one] else "open", self.colours[one]) for one in slots]
        looks += [(name, "missed", "none") for name in plan.area.client_names(left_out)]
        looks += [(name, "spare", "none") for name in plan.area.site_names(spare)]
        return [
            Mark(round(east, 3), round(100 - north, 3), *look)
            for (east, north), look in zip(((np.vstack(points) - low) / size * 100).tolist(), looks, strict=True)
            if not np.isnan(east + north)
        ]

    @functools.cached_property
    def names(self) -> dict[str, list[tuple[Mark, str]]]:
        """For each width, the marks that are named, and on which side."""
        shares, labels = np.reshape([mark[:2] for mark in self.marks], (-1, 2)) / 100, [m.label for m in self.marks]
        sizes = {name: width * np.array([1, self.tallness]) for name, width in WIDTHS.items()}
        return {
            name: [
                (self.marks[mark], side)
                for mark, side in sides(labels, shares * size, size, len(self.briefing.plan.sites))
            ]
            for name, size in sizes.items()
        }

    @functools.cached_property
    def colours(self) -> list[str]:
        """[open site]: each takes the colour whose use among its neighbours is the farthest away, or the rarest."""
        points, shades = np.nan_to_num(self._open), np.full(len(self._open), -1)
        near = KDTree(points).query(points, list(range(1, min(len(points), 2 * NEIGHBOURS) + 1)))[1]
        uses = np.zeros(len(COLOURS))
        for slot in self.briefing.busiest:
            clashes, taken = np.zeros(len(COLOURS) + 1), shades[near[slot]]
            np.maximum.at(clashes, taken, np.arange(len(taken), 0, -1))
            shades[slot] = np.lexsort([uses, clashes[:-1]])[0]
            uses[shades[slot]] += 1
        return [COLOURS[shade] for shade in shades]

    @property
    def tallness(self) -> float:
        size = self._frame[1]
        return float(size[1] / size[0])

    @property
    def scale(self) -> tuple[float, str] | None:
        """The width of a bar as a percentage of the map's, and its length in words."""
        width, height = self._frame[1]
        if not self.briefing.scene.geographic or height > WIDEST_SCALED * KM_PER_DEGREE:
            return None
        length = round_number(width / 8)
        return round(100 * length / width, 2), f"{length:,g} km" if length >= 1 else f"{length * 1000:g} m"

    @functools.cached_property
    def unchosen(self) -> np.ndarray:
        """Where every client is a candidate, marking them would only hide the clients."""
        plan = self.briefing.plan
        candidates = np.flatnonzero(plan.area.eligible & (not self.briefing.scene.shared))
        return np.setdiff1d(candidates, plan.sites)

    @property
    def has_rings(self) -> bool:
        plan = self.briefing.plan
        return bool(plan.radius) and self.briefing.scene.straight and len(plan.sites) <= MOST_RINGS

    @styled()
    def picture(self) -> str:
        scene, (low, size) = self.briefing.scene, self._frame
        figure = Figure(figsize=(INCHES, INCHES * self.tallness))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], low[0] + size[0]), ylim=(low[1], low[1] + size[1]))
        axes.set_axis_off()
        if scene.roads is not None:
            _draw_lines(axes, self._flat(scene.roads), ROAD, float(np.clip(60 / np.sqrt(len(scene.roads) + 1), 0.4, 2)))
        self._draw_clients(axes)
        if self.has_rings:
            for ring, colour in zip(self._rings(), self.colours, strict=True):
                _draw_lines(axes, ring[None], colour, 0.7)
        candidates = self._flat(scene.site_points[self.unchosen])
        side = float(np.clip(70 / np.sqrt(len(candidates) + 1), 1.8, 7))
        axes.plot(*candidates.T, "s", color=CANDIDATE, markersize=side, mfc="white", markeredgewidth=side / 7, zorder=4)
        axes.plot(*self._open.T, "o", color="black", markersize=1.5, zorder=5)  # Those beyond MOST_MARKS have no other.
        return "data:image/png;base64," + base64.b64encode(image(figure, "png", DOTS_PER_INCH)).decode()

    def _draw_clients(self, axes: Axes) -> None:
        plan, slots, points = self.briefing.plan, self.briefing.slots, self._clients
        usual = float(np.clip(220 / np.sqrt(len(points)), 1.1, 11))
        # A few sizes, because Matplotlib stamps equal markers many times faster than it draws unequal ones.
        sizes = usual * np.clip(np.round(4 * np.sqrt(plan.weights / plan.weights.mean())) / 4, 0.5, 2.5)
        colours = np.array([*self.colours, ROAD])[slots]
        colours[plan.left_out] = LEFT_OUT
        for colour in np.unique(colours):
            own = np.flatnonzero(colours == colour)
            if len(points) <= MOST_SPOKES and colour in COLOURS and self.briefing.scene.roads is None:
                _draw_lines(axes, np.stack([points[own], self._open[slots[own]]], axis=1), colour, 0.5, 0.35)
            for size in np.unique(sizes[own])[::-1]:
                marker, side = ("x", max(size, 2.0)) if colour == LEFT_OUT else ("o", size)
                stroke = side / 5 if colour == LEFT_OUT else 0
                east, north = points[own[sizes[own] == size]].T
                axes.plot(east, north, marker, color=colour, ms=side, markeredgewidth=stroke, alpha=0.75, zorder=3)

    def _rings(self) -> np.ndarray:
        """[open site, step]: the places at the radius from it."""
        scene, radius, turn = self.briefing.scene, self.briefing.plan.radius or 0.0, np.linspace(0, 2 * np.pi, 97)
        centres = scene.site_points[self.briefing.plan.sites]
        if not scene.geographic:
            return centres[:, None] + radius * np.column_stack([np.cos(turn), np.sin(turn)])
        (east, north), arc = np.radians(centres).T[:, :, None], min(np.radians(radius / KM_PER_DEGREE), np.pi)
        sine = np.sin(north) * np.cos(arc) + np.cos(north) * np.sin(arc) * np.cos(turn)
        east = east + np.arctan2(np.sin(turn) * np.sin(arc) * np.cos(north), np.cos(arc) - np.sin(north) * sine)
        rings = self._flat(np.degrees(np.stack([east, np.arcsin(np.clip(sine, -1, 1))], axis=-1)))
        round_the_back = np.abs(np.diff(rings[..., 0])) > self._flat_scale[0] * 180
        rings[:, 1:][round_the_back] = np.nan
        return rings

    def _flat(self, points: np.ndarray) -> np.ndarray:
        """Degrees become km east and north, true to scale at the middle latitude."""
        if not self.briefing.scene.geographic:
            return points
        east = (points[..., 0] - self._middle[0] + 180) % 360 - 180
        return np.stack([east, points[..., 1]], axis=-1) * self._flat_scale

    @functools.cached_property
    def _known(self) -> np.ndarray:
        points = np.vstack([self.briefing.scene.client_points, self.briefing.scene.site_points])
        return points[~np.isnan(points).any(axis=1)]

    @functools.cached_property
    def _middle(self) -> tuple[float, float]:
        return middle_longitude(self._known[:, 0]), (self._known[:, 1].min() + self._known[:, 1].max()) / 2

    @property
    def _flat_scale(self) -> np.ndarray:
        return KM_PER_DEGREE * np.array([np.cos(np.radians(self._middle[1])), 1])

    @functools.cached_property
    def _clients(self) -> np.ndarray:
        return self._flat(self.briefing.scene.client_points)

    @functools.cached_property
    def _open(self) -> np.ndarray:
        return self._flat(self.briefing.scene.site_points[self.briefing.plan.sites])

    @functools.cached_property
    def _frame(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower left corner, and the width and height."""
        points = self._flat(self._known)
        spans = np.ptp(points, axis=0)
        width, height = spans + 2 * MARGIN * spans.max() if spans.any() else (1.0, 1.0)
        size = np.array([max(width, height / TALLEST), max(height, width * FLATTEST)])
        return points.min(axis=0) + (spans - size) / 2, size


def _draw_lines(axes: Axes, lines: np.ndarray, colour: str, width: float, alpha: float = 1.0) -> None:
    """As one path that NaN breaks, which is far quicker than a path for each."""
    path = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    axes.plot(*path.T, color=colour, linewidth=width, alpha=alpha, zorder=2, solid_capstyle="round")
