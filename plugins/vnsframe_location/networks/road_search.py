"""The components that search a network for the median, or under fixed charges."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import VNS, Component, Initial, InputError, Neighbourhood, Run, StagedSearch, load_search
from vnsframe_cluster import Medoids
from vnsframe_location.goals import TotalCost
from vnsframe_location.location_problems import FixedCharge, Location, Median
from vnsframe_location.networks.road_sitings import RoadDraft, RoadSiting
from vnsframe_location.networks.road_walks import Pace, Walk
from vnsframe_location.places import MOST_CELLS, Area, Places

GROWTH = 0.5
"""A start adds this share of its centres so far at once. More takes fewer passes, and makes more near twins."""
UNREACHED_SHARE = 0.25
"""How many of the draws go to clients out of reach, while there are some."""
LANES = 4
"""How many searches make a draw's ventures side by side. It is fixed, so that threads do not change the result."""
LARGE_NETWORK = 20_000
"""From so many nodes a lane may make a single venture. With fewer they are so quick that it makes more."""
ANY_SITE = 0.1
"""This share of a jump's tries go to any site, which need not lie by a dear client's trip."""
NODES_PER_CENTRE = 100
"""With fewer, a coarse network would leave each centre too few."""
KEPT_SITES = 0.01
"""Beside those on its junctions, a coarse network keeps so many sites for each node: all, if they are few."""
HUB_SHARE, FEWEST_HUBS = 0.3, 5
"""Each median that adds to a shortlist takes this share of the room that is left, down to so many sites."""


class _OnNetwork(Component):
    problem_type = Location

    def check(self, problem: Any) -> None:
        from vnsframe_location.networks.road_areas import RoadArea

        if not (isinstance(problem, Median | FixedCharge) and isinstance(problem.area, RoadArea)):
            raise InputError(f"'{self.name}' is for the median or for fixed charges, on a network.")


def _dear_nodes(draft: RoadDraft, shape: Any, rng: np.random.Generator) -> np.ndarray:
    """Drawn in proportion to their weighted costs. There are none if nothing costs anything."""
    weights, costs = draft.area.layout.weights, draft.node_costs
    reached, unreached = weights * np.where(costs < np.inf, costs, 0.0), weights * (costs == np.inf)
    odds = reached / (reached.sum() or 1) + UNREACHED_SHARE * unreached / (unreached.sum() or 1)
    ends = np.cumsum(odds if odds.any() else draft.area.handiest >= 0)
    return np.searchsorted(ends, rng.random(shape) * ends[-1], side="right")


@attrs.frozen
class Scatter(_OnNetwork, Initial[RoadSiting]):
    """Open sites in batches, by clients that are drawn as in k-means++. Under fixed charges, while they pay."""

    def build(self, run: Run[RoadSiting]) -> RoadSiting:
        problem, area = run.problem, run.problem.area
        first = area.handiest[area.layout.weights.argmax()]
        draft = area.siting(area.fixed or [first if first >= 0 else problem.candidates[0]]).edit()
        wanted = problem.n_sites or len(problem.candidates)
        while (count := len(draft.centres)) < wanted and not run.expired:
            nodes = _dear_nodes(draft, min(wanted - count, 1 + int(GROWTH * count)), run.rng)
            sites, before = np.setdiff1d(area.handiest[nodes], draft.centres), draft.cost
            for site in run.rng.permutation(sites):
                draft.open(site)
            if not len(sites) or (problem.n_sites is None and before - draft.cost < area.charges[sites].sum()):
                break
        if problem.n_sites in (None, len(draft.centres)):
            return draft.freeze()
        others = run.rng.choice(np.setdiff1d(problem.candidates, draft.centres), wanted - len(draft.centres), False)
        return area.siting(np.append(draft.centres, others))


@attrs.frozen
class Slide(_OnNetwork, StagedSearch[RoadSiting]):
    """Try a few busy junctions of each cluster, and again wherever that changes one.

    With any number of sites, it also opens and closes them.
    """

    candidates: int = attrs.field(default=8, validator=ge(1))
    """How many sites are drawn on each visit to a cluster."""
    slack: float = attrs.field(default=0.05, validator=ge(0))
    """The share of a cluster's weight that may come or go before it is visited again."""

    def stages(self, solution: RoadSiting, neighbourhood: Any, k: int, run: Run[RoadSiting]) -> Iterator[RoadSiting]:
        yield Walk(solution, Pace(self.candidates, self.slack), run, run.rng).descend()


@attrs.frozen
class Venture(_OnNetwork, Neighbourhood[RoadSiting]):
    """Many times over: make k jumps, descend in the clusters that they disturb, and undo all that unless it gains.

    A jump opens a site where trips are long and closes a centre that is little missed. Under fixed charges it may do
    just one of the two. Ventures are made side by side, and those that gain are then repeated on one solution.
    """

    most: int = attrs.field(default=1, validator=[ge(1), le(16)])
    """The largest k."""
    per_centre: float = attrs.field(default=0.5, validator=ge(0))
    """How many ventures a draw makes, for each centre."""
    tries: int = attrs.field(default=6, validator=ge(1))
    """How many sites are priced for each jump."""
    local: float = attrs.field(default=0.5, validator=[ge(0), le(1)])
    """The share of jumps that may close a centre next door."""
    candidates: int = attrs.field(default=8, validator=ge(1))
    """How many sites are drawn on each visit to a cluster."""
    slack: float = attrs.field(default=0.05, validator=ge(0))
    """The share of a cluster's weight that may come or go before it is visited again."""
    hope: float = attrs.field(default=0.3, validator=ge(0))
    """A descent gives up when a sweep gains less than this share of what it still lacks."""

    def sizes(self, run: Run[RoadSiting]) -> int:
        return self.most

    def draw(self, solution: RoadSiting, k: int, run: Run[RoadSiting]) -> RoadSiting:
        area, rng = solution.area, run.rng
        fewest = max(1, LARGE_NETWORK / area.routes.n_nodes) ** 0.5
        count = round(max(fewest, self.per_centre * len(solution.centres) / LANES))
        draws = _dear_nodes(solution.edit(), (LANES, count, k, self.tries), rng)
        anywhere = rng.random(draws.shape) < ANY_SITE
        draws[anywhere] = area.routes.site_nodes[rng.choice(run.problem.candidates, anywhere.sum())]
        pace, generators = Pace(self.candidates, self.slack, self.hope), run.rng.spawn(LANES)

        def explore(lane: int) -> list[np.ndarray]:
            return Walk(solution, pace, run, generators[lane]).venture(draws[lane], self.local)

        gainful = [moves for found in run.map(explore, range(LANES)) for moves in found]
        return Walk(solution, pace, run, run.rng).repeat(gainful) if gainful else solution


@attrs.frozen(eq=False, slots=False, repr=False)
class _GivenPlaces(Places):
    given: Area

    @property
    def area(self) -> Area:
        return self.given


@attrs.frozen
class Coarsen(_OnNetwork, StagedSearch[RoadSiting]):
    """On a large network, first search its main junctions alone, which is many times faster."""

    each: VNS[RoadSiting]
    """What searches them."""
    nodes: int = attrs.field(default=10_000, validator=ge(0))
    """A network with no more nodes is left alone."""

    def stages(self, solution: RoadSiting, neighbourhood: Any, k: int, run: Run[RoadSiting]) -> Iterator[RoadSiting]:
        problem, area = run.problem, run.problem.area
        if area.routes.n_nodes <= max(self.nodes, NODES_PER_CENTRE * len(solution.centres)) or run.expired:
            return
        drawn = run.rng.permutation(problem.candidates)[: int(KEPT_SITES * area.routes.n_nodes)]
        coarse = area.coarse(np.union1d(drawn, solution.centres))
        if 2 * coarse.routes.n_nodes < area.routes.n_nodes:
            child = run.child(attrs.evolve(problem, places=_GivenPlaces(coarse)))
            yield area.siting(self.each.solve(child, coarse.siting(solution.centres)).centres)


@attrs.frozen
class ByMatrix(_OnNetwork, StagedSearch[RoadSiting]):
    """Where the costs of all pairs are few and quick to find, solve the median on those. Otherwise do nothing."""

    recipe: str = "kmedoids.yaml"
    """Whose search solves it."""
    pairs: int = attrs.field(default=1_000_000, validator=[ge(0), le(MOST_CELLS)])
    """The most pairs of a client and a site..."""
    arcs: int = attrs.field(default=30_000_000, validator=ge(0))
    """...and the most arcs that the searches for their costs pass in all."""

    def stages(self, solution: RoadSiting, neighbourhood: Any, k: int, run: Run[RoadSiting]) -> Iterator[RoadSiting]:
        problem, area = run.problem, run.problem.area
        sides = len(area.weights), len(area.eligible)
        small = sides[0] * sides[1] <= self.pairs and min(sides) * area.routes.outward.nnz <= self.arcs
        if small and isinstance(problem, Median) and area.layout.weights.any():
            medoids, search = problem.places.medoids(problem.n_sites), _loaded(self.recipe)
            found = search.solve(run.child(medoids, search.objective), medoids.solution(solution.centres))
            yield area.siting(found.centres)


@functools.cache
def _loaded(recipe: str) -> Any:
    return load_search(recipe, Medoids)


def hubs(places: Places, most: int) -> np.ndarray:
    """Up to so many sites beside the fixed ones, in rising order. Some are the roomiest, and some the cheapest."""
    area, rng = places.area, np.random.default_rng(0)
    candidates, found = np.flatnonzero(area.eligible), [np.array(area.fixed, int)]
    if len(candidates) <= most:
        return candidates
    for drawbacks in (None if area.capacity is None else -area.capacity, area.opening_costs):
        if drawbacks is not None and drawbacks[candidates].min() < drawbacks[candidates].max():
            shuffled, most = rng.permutation(candidates), most // 2
            found.append(shuffled[np.argsort(drawbacks[shuffled], kind="stable")[:most]])
    while (count := int(HUB_SHARE * most)) >= FEWEST_HUBS:
        run: Run[Any] = Run(Median(places, min(len(area.fixed) + count, len(candidates))), TotalCost(), rng)
        found.append(next(Slide().stages(Scatter().build(run), None, 1, run)).centres)
        most -= count
    return np.unique(np.concatenate(found))
