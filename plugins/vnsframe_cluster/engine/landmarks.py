"""Stand-in coordinates for a space that has none, inferred from the costs to a few landmark sites."""

from collections.abc import Callable

import numpy as np

from vnsframe_cluster.engine.layout import BLOCK

LANDMARKS = 24
"""More give more axes, and each costs a row."""


def choose_landmarks(candidates: np.ndarray) -> np.ndarray:
    return candidates[:: -(-len(candidates) // LANDMARKS)]


def stand_in_coordinates(
    costs: Callable[[np.ndarray], np.ndarray], landmarks: np.ndarray, to_landmarks: np.ndarray, n_sites: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the clients and of the sites. If there are sites apart, each stands where its cheapest client does."""
    clients = _triangulate(to_landmarks, to_landmarks[landmarks if n_sites is None else to_landmarks.argmin(axis=0)])
    if n_sites is None:
        return clients, clients
    step = max(1, BLOCK // len(clients))
    blocks = np.split(np.arange(n_sites), range(step, n_sites, step))
    return clients, clients[np.concatenate([np.fmin(costs(block), np.inf).argmin(axis=0) for block in blocks])]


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
