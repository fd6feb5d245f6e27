"""Random networks, and their costs by SciPy."""

import warnings

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csgraph, csr_array

from vnsframe_location import Network


def all_pairs(n_nodes, edges, directed):
    lengths = np.full((n_nodes, n_nodes), np.inf)
    for tail, head, length in edges:
        lengths[tail, head] = min(lengths[tail, head], length)
    return csgraph.floyd_warshall(csgraph.csgraph_from_dense(lengths, null_value=np.inf), directed=directed)


@st.composite
def networks(draw, most_nodes=25, most_sites=25, charged=False):
    """A network with ties, free and parallel roads, loops, chains and perhaps islands; and its matrix of costs."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, directed, outward = int(rng.integers(2, most_nodes + 1)), rng.random() < 0.6, rng.random() < 0.5
    pairs = [(node, node + 1) for node in range(n - 1) if rng.random() < 0.9] + [(node, node) for node in range(n)]
    pairs += rng.integers(n, size=(rng.integers(2 * n), 2)).tolist()
    pairs += [pair[::-1] for pair in pairs if rng.random() < 0.5]
    lengths = rng.integers(4, size=len(pairs)) if rng.random() < 0.5 else rng.random(len(pairs))
    edges = [(*pair, float(length)) for pair, length in zip(pairs, lengths, strict=True)]
    clients = rng.integers(n, size=rng.integers(1, 2 * n))
    sites = rng.integers(n, size=rng.integers(2, most_sites + 1))
    weights = rng.integers(4, size=len(clients)) + (np.arange(len(clients)) == 0)
    keys = {"clients": clients, "sites": sites, "weights": weights, "fixed": [0][: int(rng.random() < 0.3)]}
    keys |= {"opening_costs": rng.random(len(sites)) * rng.choice([1, 10])} if charged else {}
    network, costs = Network(edges, directed=directed, outward=outward, **keys), all_pairs(n, edges, directed)
    with warnings.catch_warnings(action="ignore"):
        assert network.area
    return network, (costs.T if outward else costs)[np.ix_(clients, sites)], rng


def standing(costs, weights, sites):
    """The weight that is out of reach, though some site could reach it; and the cost of the rest."""
    trips = costs[:, list(sites)].min(axis=1)
    missed = np.isinf(trips)
    return weights[missed & np.isfinite(costs).any(axis=1)].sum(), weights[~missed] @ trips[~missed]


def lattice(side, seed=0):
    """Streets of random lengths, a tenth of which are missing."""
    rng, nodes = np.random.default_rng(seed), np.arange(side * side).reshape(side, side)
    tails, heads = np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])
    kept = (rng.random(len(tails)) > 0.1) | (tails % side == 0) | (heads - tails == 1) & (tails // side % 2 == 0)
    arcs = csr_array((rng.uniform(1, 3, kept.sum()), (tails[kept], heads[kept])), shape=(side * side,) * 2)
    return arcs + arcs.T
