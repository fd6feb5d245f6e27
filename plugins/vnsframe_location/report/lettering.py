"""Which names fit on a map of a given width, and on which side of their sites."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

LONGEST = 22
LETTER, LINE, MARK = 7.0, 15.0, 7.0
"""In pixels: the width of a letter, with a little to spare; the height of a name; and half the width of a site."""


def shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1]}…"


def sides(names: Sequence[str], pixels: np.ndarray, size: np.ndarray, n_open: int) -> Iterator[tuple[int, str]]:
    """Each name in turn takes the first side on which it hides no name and no site. `pixels` run right and down.

    The first `n_open` are open sites, whose names may hide the others.
    """
    boxes, used = np.tile(np.hstack([pixels - MARK + 1, pixels + MARK - 1]), (2, 1)), len(pixels)
    for site, name in enumerate(names):
        width = LETTER * sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in name) + 4
        corners = {
            "right": (MARK, -LINE / 2),
            "left": (-MARK - width, -LINE / 2),
            "above": (-width / 2, -MARK - LINE),
            "below": (-width / 2, MARK),
        }
        for side, corner in corners.items():
            low = pixels[site] + corner
            high = low + np.array([width, LINE])
            hidden = ((boxes[:used, :2] < high) & (boxes[:used, 2:] > low)).all(axis=1)
            hidden[n_open : len(pixels) * (site < n_open)] = False
            if (low >= 0).all() and (high <= size).all() and not hidden.any():
                boxes[used], used = [*low, *high], used + 1
                yield site, side
                break
