"""Data that a recipe can name in place of a file."""

import re

import numpy as np

from vnsframe import InputError

BUNDLED = ("iris", "wine", "breast_cancer", "digits")
BLOBS = re.compile(r"blobs(?:-(\d+))?(?:x(\d+))?")
MOST_CELLS = 10**8


def is_named(data: str) -> bool:
    return data in BUNDLED or bool(BLOBS.fullmatch(data))


def load_named(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their true classes: one of scikit-learn's small sets, or `blobs[-ROWS][xAXES]`."""
    if match := BLOBS.fullmatch(name):
        return _blobs(int(match[1] or 3000), int(match[2] or 2))
    import sklearn.datasets

    return getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)


def _blobs(n_rows: int, n_axes: int) -> tuple[np.ndarray, np.ndarray]:
    """15 Gaussian clusters of unequal spread. Their centres are the same at every size, and well apart."""
    if not 0 < n_rows * n_axes <= MOST_CELLS:
        raise InputError(f"Generated data may have from 1 to {MOST_CELLS:,} cells; {n_rows * n_axes:,} were asked for.")
    rng = np.random.default_rng(15)
    options = rng.uniform(0, 100, (60, n_axes))
    centres = options[:1]
    while len(centres) < 15:
        gaps = np.linalg.norm(options[:, None] - centres, axis=2).min(axis=1)
        centres = np.vstack([centres, options[gaps.argmax()]])
    spreads, classes = rng.uniform(2, 4, 15), np.arange(n_rows) % 15
    return centres[classes] + rng.normal(size=(n_rows, n_axes)) * spreads[classes, None], classes
