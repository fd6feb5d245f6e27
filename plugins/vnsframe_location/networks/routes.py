"""Shortest trips between the clients and the sites on a network."""

from __future__ import annotations

import functools
import threading
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from vnsframe import InputError
from vnsframe_cluster import Pairs
from vnsframe_location.networks.contraction import contracted
from vnsframe_location.networks.kernels.frontier import DEAD_END, JUNCTION, UNSEEN, Arcs, Frontier, Lists, list_near
from vnsframe_location.networks.kernels.service import Layout, Scratch
from vnsframe_location.networks.roads import links_of

BLOCK = 2**21
"""How many costs are found in one call. More take more memory, and delay Ctrl-C."""
KEY_BITS = 60
"""No trip's key is longer, so that one more arc cannot overflow it."""
COARSEST_STEP = 1e-3
"""As a share of the usual arc. Where keys would have to be coarser, one length is drowning the rest."""
LEAST_WEIGHT = 1e-9
"""As a share of all weight: a smaller change in what is out of reach is taken for rounding."""


class Routes:
    """It takes out most nodes that have no client or site, and numbers the rest so that neighbours lie together."""

    def __init__(self, arcs: csr_array, client_nodes: np.ndarray, site_nodes: np.ndarray) -> None:
        """The arcs are in the direction from a client to its site."""
        arcs, kept = contracted(arcs, np.append(client_nodes, site_nodes))
        client_nodes, site_nodes = np.searchsorted(kept, client_nodes), np.searchsorted(kept, site_nodes)
        order = csgraph.reverse_cuthill_mckee(links_of(arcs), symmetric_mode=True)
        numbers = np.argsort(order)
        self.outward = arcs[order][:, order].sorted_indices()  # Or SciPy sorts them later, under the kernels' copies.
        self.inward = csr_array(self.outward.T)
        self.client_nodes, self.site_nodes, self.n_nodes = numbers[client_nodes], numbers[site_nodes], len(order)
        self._scratches: dict[int, Scratch] = {}

    def costs(self, sites: np.ndarray, clients: np.ndarray) -> np.ndarray:
        """[client, site]: by a search from each node of the shorter side."""
        sides = [self.client_nodes[clients], self.site_nodes[sites]]
        if len(clients) < len(sites):
            return _between(self.outward, *sides)
        return _between(self.inward, *sides[::-1]).T

    def nearest(self, goals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[node]: the place among these nodes of the nearest, or -1; and the cost there."""
        nodes, first = np.unique(goals, return_index=True)
        costs, _, sources = csgraph.dijkstra(self.inward, indices=nodes, min_only=True, return_predecessors=True)
        places = np.full(self.n_nodes + 1, -1)
        places[nodes] = first
        return places[np.maximum(sources, -1)], costs

    def within(self, radius: float, clients: np.ndarray, sites: np.ndarray) -> Pairs:
        """By a search from each node of the shorter side, which stops at the radius."""
        client_nodes, site_nodes = self.client_nodes[clients], self.site_nodes[sites]
        if len(clients) <= len(sites):
            return self._near(self._exact[0], client_nodes, self.by_node(site_nodes, sites), radius)
        found = self._near(self._exact[1], site_nodes, self.by_node(client_nodes, np.arange(len(clients))), radius)
        turned = csr_array((found.costs, found.sites, found.starts), shape=(len(sites), len(clients))).tocsc()
        return Pairs(turned.indptr.astype(np.int64), sites.astype(np.int32)[turned.indices], turned.data)

    def _near(self, arcs: Arcs, sources: np.ndarray, at: Lists, radius: float) -> Pairs:
        limits = np.full(self.n_nodes, min(np.nextafter(radius, np.inf), UNSEEN), float)
        room, frontier, parts = BLOCK + len(at.sites), self._frontier(float), []
        near = Pairs(np.zeros(len(sources) + 1, np.int64), np.empty(room, np.int32), np.empty(room))
        while len(sources):
            done = list_near(arcs, frontier, sources, limits, at, near)
            filled = near.starts[done]
            parts.append(Pairs(near.starts[: done + 1].copy(), near.sites[:filled].copy(), near.costs[:filled].copy()))
            sources = sources[done:]
        return Pairs.stack(parts)

    def by_node(self, nodes: np.ndarray, numbers: np.ndarray) -> Lists:
        """The numbers of the places that stand at each node."""
        starts = np.append(0, np.cumsum(np.bincount(nodes, minlength=self.n_nodes)))
        return Lists(starts, numbers[np.argsort(nodes, kind="stable")].astype(np.int64))

    def layout(self, weights: np.ndarray, sites: np.ndarray, n_fixed: int, dearest: float) -> Layout:
        """For nodes with these weights, and these eligible sites, where all opening costs come to at most so much."""
        site_bits = len(self.site_nodes).bit_length()
        longest = float(self.outward.max(axis=1).sum()) or 1.0  # No trip leaves a node twice.
        step = 2.0 ** (np.ceil(np.log2(longest)) + site_bits - KEY_BITS)
        self._check_step(step)

        def keyed(arcs: csr_array) -> Arcs:
            """No arc is free, or a walk along a shortest path could go round in a circle."""
            return self._laid_out(arcs, np.maximum(np.rint(arcs.data / step), 1).astype(np.int64) << site_bits)

        least_weight = LEAST_WEIGHT * (float(weights.sum()) or 1.0)
        gap = max(np.diff(np.unique(np.append(weights, 0))).min(initial=np.inf), least_weight)
        return Layout(
            inward=keyed(self.inward),
            outward=keyed(self.outward),
            weights=weights,
            nodes=self.site_nodes,
            sites_at=self.by_node(self.site_nodes[sites], sites),
            n_fixed=n_fixed,
            mask=2**site_bits - 1,
            unit=float(step / 2**site_bits),
            penalty=float(2 * (longest * weights.sum() + dearest) / gap),
            least_weight=least_weight,
        )

    @property
    def scratch(self) -> Scratch:
        """That of this thread."""
        if (thread := threading.get_ident()) not in self._scratches:
            touched, places = np.zeros((2, len(self.site_nodes)), np.int64)
            shares = np.zeros(len(self.site_nodes), complex)
            self._scratches[thread] = Scratch(self._frontier(np.int64), np.zeros(1, np.int64), touched, places, shares)
        return self._scratches[thread]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scratches": {}}

    def _frontier(self, kind: Any) -> Frontier:
        room = self.n_nodes + self.outward.nnz + 2
        keys, reached = np.full(self.n_nodes, UNSEEN, kind), np.empty(self.n_nodes + 1, np.uint32)
        return Frontier(keys, reached, np.empty(room, kind), np.empty(room, np.uint32))

    def _check_step(self, step: float) -> None:
        lengths = self.outward.data[self.outward.data > 0]
        if len(lengths) and step > COARSEST_STEP * (usual := np.median(lengths)):
            raise InputError(
                f"Lengths of up to {lengths.max():g} would drown the others, which are about {usual:g}. "
                "Leave out a closed road, or give it the length inf."
            )

    @functools.cached_property
    def _exact(self) -> list[Arcs]:
        """Outward and inward, with the lengths themselves."""
        return [self._laid_out(arcs, arcs.data) for arcs in (self.outward, self.inward)]

    def _laid_out(self, arcs: csr_array, lengths: np.ndarray) -> Arcs:
        return Arcs(arcs.indptr.astype(np.uint32), arcs.indices.astype(np.uint32), lengths, _onward(arcs))


def _between(arcs: csr_array, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    costs, step = np.empty((len(sources), len(targets))), BLOCK // arcs.shape[0] + 1
    for start in range(0, len(sources), step):
        costs[start : start + step] = csgraph.dijkstra(arcs, indices=sources[start : start + step])[:, targets]
    return costs


def _onward(arcs: csr_array) -> np.ndarray:
    """[arc]: where its end has just one other neighbour, the arc that goes on there."""
    tails, heads = np.repeat(np.arange(arcs.shape[0]), np.diff(arcs.indptr)), arcs.indices
    first = arcs.indptr[heads]
    first += (first < arcs.nnz) & (heads[np.minimum(first, arcs.nnz - 1)] == tails)  # Not straight back.
    onward = np.where(np.diff(links_of(arcs).indptr)[heads] > 2, JUNCTION, first)
    return np.where(first >= arcs.indptr[heads + 1], DEAD_END, onward).astype(np.int32)
