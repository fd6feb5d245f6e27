"""Stand-in coordinates for a space that has none, inferred from the costs to a few landmark sites."""

import numpy as np

from vnsframe_cluster.metrics import BLOCK
from vnsframe_cluster.space import Space

LANDMARKS = 24


def choose_landmarks(space: Space) -> np.ndarray:
    return space.candidates[:: -(-len(space.candidates) // LANDMARKS)]


def stand_in_coordinates(space: Space, landmarks: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the clients and of the sites. A site that is no client stands where its cheapest client does."""
    clients = _triangulate(costs, costs[landmarks if space.shared else costs.argmin(axis=0)])
    if space.shared:
        return clients, clients
    sites, step = np.arange(len(space.eligible)), max(1, BLOCK // len(clients))
    blocks = np.split(sites, range(step, len(sites), step))
    cheapest = [np.fmin(space.costs(block), np.inf).argmin(axis=0) for block in blocks]
    return clients, clients[np.concatenate(cheapest)]


def _triangulate(costs: np.ndarray, between: np.ndarray) -> np.ndarray:
    """Landmark multidimensional scaling, from the costs to the landmarks and between them.

    The last axis is the height above the landmarks' span: the part of a row's remoteness that the others miss.
    """
    squares = ((between + between.T) / 2) ** 2
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means[:, None] + means - squares - means.mean()) / 2)
    # Negative values show how far the costs are from Euclidean, and so which positive ones are noise too.
    kept = values > max(1e-4 * values[-1], -values[0], 1e-30)
    flat = (means - costs**2) @ (vectors[:, kept] / np.sqrt(values[kept]) / 2)
    heights = np.mean(costs**2, axis=1) - means.mean() / 2 - np.einsum("ij,ij->i", flat, flat)
    heights -= heights.min()
    if np.median(heights) < 0.01 * means.mean():  # Only rounding, which the root would magnify.
        heights[:] = 0
    return np.ascontiguousarray(np.column_stack([flat, np.sqrt(heights)]), np.float32)
