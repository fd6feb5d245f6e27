"""Solutions on a network, and their drafts."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from vnsframe import InputError, Run
from vnsframe_location.networks.kernels import service as kernels
from vnsframe_location.networks.kernels.frontier import UNSEEN
from vnsframe_location.networks.kernels.service import NONE, Prices, Service
from vnsframe_location.networks.kernels.ventures import MOST_MOVES

if TYPE_CHECKING:
    from vnsframe_location.networks.road_areas import RoadArea

WORK = 2**19
"""About how many nodes a kernel visits before it returns. More delay a deadline."""


def _read_only(values: Any) -> np.ndarray:
    array = np.array(values)
    array.flags.writeable = False
    return array


def _with_room(service: Service, count: int) -> Service:
    """With slots for so many centres, and for those that the kernels may add."""
    if len(service.centres) > count + count // 4 + MOST_MOVES:
        return service
    names, size = ("centres", "losses", "masses"), 2 * (count + MOST_MOVES)
    return service._replace(**{name: np.resize(getattr(service, name), size) for name in names})


@attrs.frozen(eq=False, slots=False, repr=False)
class RoadSiting:
    """Some open sites, with every client at its nearest. `labels` and `distances` are exact, and made on demand."""

    area: RoadArea
    centres: np.ndarray = attrs.field(converter=_read_only)
    _kept: Service | None = None

    @property
    def labels(self) -> np.ndarray:
        return self._trips[0]

    @property
    def distances(self) -> np.ndarray:
        return self._trips[1]

    def edit(self, run: Run[Any] | None = None) -> RoadDraft:
        return RoadDraft(self, run)

    @functools.cached_property
    def _trips(self) -> list[np.ndarray]:
        routes = self.area.routes
        return [_read_only(by_node[routes.client_nodes]) for by_node in routes.nearest(routes.site_nodes[self.centres])]

    @functools.cached_property
    def _service(self) -> Service:
        if self._kept is not None:
            return self._kept
        area, unseen = self.area, np.full(self.area.routes.n_nodes, UNSEEN)
        empty = Service(
            nearest=unseen,
            second=unseen.copy(),
            slots=np.full(len(area.eligible), NONE, np.int32),
            n_open=np.zeros(1, int),
            centres=np.zeros(0, int),
            losses=np.zeros(0, complex),
            masses=np.zeros(0),
        )
        service = _with_room(empty, len(self.centres))
        # In a random order each site reaches few nodes. In the order given, each might reach all.
        for site in np.random.default_rng(0).permutation(self.centres).tolist():
            kernels.open_site(area.layout, service, area.routes.scratch, site)
        order = service.slots[self.centres]
        for array in (service.centres, service.losses, service.masses):
            array[: len(order)] = array[order]
        service.slots[self.centres] = range(len(order))
        return service

    @functools.cached_property
    def _total(self) -> complex:
        return kernels.whole_amount(self.area.layout, self._service)

    def __reduce__(self) -> tuple[Any, ...]:
        return RoadSiting, (self.area, self.centres)

    def __repr__(self) -> str:
        return f"RoadSiting({len(self.centres)} sites)"


class RoadDraft:
    """A siting that may be changed. It copies nothing until then, and serves one thread."""

    def __init__(self, siting: RoadSiting, run: Run[Any] | None) -> None:
        self.area, self._run, self._layout = siting.area, run, siting.area.layout
        self._frozen: RoadSiting | None = siting
        self.service = siting._service

    def freeze(self) -> RoadSiting:
        self._frozen = self._frozen or RoadSiting(self.area, self.centres, self.service)
        return self._frozen

    @property
    def centres(self) -> np.ndarray:
        return self.service.centres[: self.service.n_open[0]].copy()

    @property
    def labels(self) -> np.ndarray:
        keys = self.service.nearest[self.area.routes.client_nodes]
        return np.where(keys == UNSEEN, NONE, self.service.slots[keys & self._layout.mask])

    @property
    def node_costs(self) -> np.ndarray:
        keys = self.service.nearest
        return np.where(keys == UNSEEN, np.inf, (keys & ~self._layout.mask) * self._layout.unit)

    @property
    def nearest(self) -> np.ndarray:
        return np.minimum(self.node_costs[self.area.routes.client_nodes], self._layout.penalty)

    @property
    def standing(self) -> tuple[float, float]:
        total = self._frozen._total if self._frozen else kernels.whole_amount(self._layout, self.service)
        return total.real, total.imag

    @property
    def cost(self) -> float:
        unreached, cost = self.standing
        return unreached * self._layout.penalty + cost

    @property
    def losses(self) -> np.ndarray:
        amounts, layout = self.service.losses[: self.service.n_open[0]], self._layout
        losses = amounts.imag + layout.penalty * np.where(amounts.real > layout.least_weight, amounts.real, 0.0)
        losses[: max(len(self.area.fixed), len(losses) == 1)] = np.inf
        return losses

    def gains(self, sites: np.ndarray) -> np.ndarray:
        return self._prices(sites, None).gains

    def best_swaps(self, sites: np.ndarray, refunds: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        return self._prices(sites, refunds)[1:]

    def open(self, site: int) -> None:
        self._require_closed(site)
        kernels.open_site(self._layout, self.own(), self.area.routes.scratch, int(site))

    def close(self, slot: int) -> None:
        self._require_movable(slot)
        if self.service.n_open[0] == 1:
            raise InputError("The only centre cannot be closed.")
        kernels.close_slot(self._layout, self.own(), self.area.routes.scratch, int(slot))

    def swap(self, slot: int, site: int) -> None:
        self._require_movable(slot)
        self.open(site)
        self.close(slot)

    def _prices(self, sites: np.ndarray, refunds: np.ndarray | None) -> Prices:
        sites, centres, by_site = self._checked(sites), self.centres, np.zeros(len(self.area.eligible))
        by_site[centres] = 0.0 if refunds is None else refunds
        spare = centres[np.argmin(self.losses - by_site[centres])]
        prices = Prices(np.zeros(len(sites)), np.zeros(len(sites), np.int64), np.full(len(sites), np.inf))
        common = self._layout, self.service, self.area.routes.scratch
        step = 1 + WORK * len(centres) // (2 * self.area.routes.n_nodes)
        for start in range(0, len(sites), step):
            if self._run is not None and self._run.expired:
                break
            some = slice(start, start + step)
            kernels.price_sites(*common, sites[some], by_site, spare, Prices(*(array[some] for array in prices)))
        return prices

    def own(self) -> Service:
        """Its arrays, for a kernel to change."""
        if self._frozen is not None:
            self.service, self._frozen = Service(*map(np.copy, self.service)), None
        self.service = _with_room(self.service, int(self.service.n_open[0]))
        return self.service

    def _checked(self, sites: Any) -> np.ndarray:
        sites, eligible = np.array(sites, np.int64, ndmin=1), self.area.eligible
        for site in sites[(sites < 0) | (sites >= len(eligible)) | ~eligible.take(sites, mode="clip")]:
            raise InputError(f"Site {site} may not be a centre: there is none, or it is not eligible.")
        return sites

    def _require_closed(self, site: int) -> None:
        if self.service.slots[self._checked(site)[0]] != NONE:
            raise InputError(f"Site {site} is open already.")

    def _require_movable(self, slot: int) -> None:
        if not len(self.area.fixed) <= slot < self.service.n_open[0]:
            raise InputError(f"There is no centre in slot {slot} that may move.")
