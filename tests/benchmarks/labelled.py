"""Tables with known groups, and noise, in two lots: one that the rules were chosen on, and one that they were not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets

MOST_ROWS = 7500
"""A longer table is sampled."""


class Case(NamedTuple):
    name: str
    frame: pd.DataFrame
    classes: np.ndarray | None
    """None for noise."""
    public: bool = False

    @property
    def k(self):
        return 1 if self.classes is None else len(np.unique(self.classes))

    @property
    def ks(self):
        return range(2, 21 if self.k <= 15 else 61)


def numbered(rows):
    return pd.DataFrame(rows).rename(columns=lambda column: f"x{column + 1}")


def groups(rng, centres, sizes, spreads=1.0):
    """Round Gaussian groups, and their classes."""
    centres = np.array(centres, float)
    classes = np.repeat(np.arange(len(centres)), sizes)
    spreads = np.broadcast_to(spreads, len(centres))[classes, None]
    return centres[classes] + spreads * rng.normal(size=(len(classes), centres.shape[1])), classes


def scattered(rng, k, columns, apart):
    """Random centres, the nearest two of which are so far apart."""
    options = rng.normal(size=(3 * k, columns))
    centres = options[:1]
    while len(centres) < k:
        gaps = np.linalg.norm(options[:, None] - centres, axis=2).min(axis=1)
        centres = np.vstack([centres, options[gaps.argmax()]])
    return centres * apart / gaps.max()


def blobs(rng, k, columns, apart, sizes=80, spreads=1.0):
    rows, classes = groups(rng, scattered(rng, k, columns, apart), sizes, spreads)
    return numbered(rows), classes


def in_units(rng, k, names, apart, idle=0):
    """Groups whose columns are in any units. The first `idle` columns are noise, and the widest."""
    rows, classes = groups(rng, np.pad(scattered(rng, k, len(names) - idle, apart), ((0, 0), (idle, 0))), 100)
    units = np.sort(10 ** rng.uniform(-1, 4, len(names)))[::-1]
    return pd.DataFrame((rows + 20) * units, columns=names), classes


def embeddings(rng, k, columns):
    """Rows of unit length, whose few dead axes hold only a trace of noise."""
    rows, classes = groups(rng, scattered(rng, k, columns, 0.8 * np.sqrt(columns)), 70)
    rows[:, :3] *= 1e-7
    return numbered(rows / np.linalg.norm(rows, axis=1, keepdims=True)), classes


def survey(rng, k, questions):
    rows, classes = groups(rng, rng.uniform(1.5, 4.5, (k, questions)), 90, 0.8)
    return numbered(rows.round().clip(1, 5)), classes


def counts(rng, k, words):
    """Most words are rare, and say little."""
    rates = 30 / np.arange(1, words + 1) ** 1.2 * rng.lognormal(0, 0.7, (k, words))
    classes = np.repeat(np.arange(k), 80)
    return numbered(rng.poisson(rates[classes])), classes


def corridor(rng, k, names):
    """Towns along a road, in projected metres."""
    along = np.cumsum(rng.uniform(8000, 14_000, k))
    rows, classes = groups(rng, np.column_stack([along + 400_000, np.full(k, 5_600_000)]), 60, 900)
    return pd.DataFrame(rows, columns=names), classes


def components(rng, k, columns):
    """Scores on principal components, the later of which are noise."""
    rows, classes = groups(rng, np.pad(scattered(rng, k, 3, 7), ((0, 0), (0, columns - 3))), 80)
    scores = rows * np.minimum(1, 3 / np.arange(1, columns + 1))
    return pd.DataFrame(scores - scores.mean(axis=0)).rename(columns=lambda column: f"PC{column + 1}"), classes


def stretched(rng, k, columns):
    frame, classes = blobs(rng, k, columns, 10)
    return numbered(
        frame.to_numpy() @ (np.eye(columns) + rng.normal(0, 0.5 / np.sqrt(columns), (columns,) * 2))
    ), classes


def line(rng, places, sizes):
    rows, classes = groups(rng, np.array(places)[:, None], sizes)
    return numbered(rows), classes


def noise(rng, shapes):
    for kind, n_rows, columns in shapes:
        rows = rng.random((n_rows, columns)) if kind == "uniform" else rng.normal(size=(n_rows, columns))
        rows = rows @ rng.normal(size=(columns, columns)) if kind == "correlated" else rows
        yield Case(f"{kind} noise", numbered(rows), None)


def bundled(name):
    found = getattr(datasets, f"load_{name}")(as_frame=True)
    return Case(name, found.data, found.target.to_numpy(), public=True)


def from_files(data, names):
    """Those of these sets that the folder has."""
    for name in names:
        if (path := data.file(name)) is None:
            continue
        if path.parent.name == "ucr":
            table = pd.read_csv(path, header=None)
            frame, classes = numbered(table.to_numpy()[:, 1:]), table[0]
        elif name == "ecoli":
            table = pd.read_csv(path, header=None, sep=r"\s+")
            frame, classes = numbered(table.iloc[:, 1:-1].to_numpy()), table.iloc[:, -1]
        else:
            table = pd.read_csv(data.folder / "tables" / next(data.folder.glob(f"tables/{name}.*")).name)
            table = table.sample(MOST_ROWS, random_state=0) if len(table) > MOST_ROWS else table
            frame, classes = table.drop(columns="label"), table["label"]
        yield Case(name, frame.reset_index(drop=True), pd.factorize(classes)[0], public=True)


def tuning(data):
    """The sets that the rules were chosen on."""
    rng = np.random.default_rng(1)
    yield from map(bundled, ["iris", "wine", "breast_cancer", "digits"])
    names = "penguins s1 a3 unbalance breast_cancer_original image_segmentation page_blocks vowel ItalyPowerDemand"
    yield from from_files(data, names.split())
    made = {
        "three on a line": line(rng, [0, 20, 40], 100),
        "five on a line": line(rng, [0, 7, 15, 30, 38], [50, 120, 80, 60, 90]),
        "two blobs": blobs(rng, 2, 2, 5),
        "touching blobs": blobs(rng, 6, 2, 4.5),
        "unequal sizes": blobs(rng, 4, 3, 8, [400, 150, 50, 25]),
        "unequal spreads": blobs(rng, 5, 4, 10, spreads=[0.5, 1, 1, 1.5, 2]),
        "twelve blobs": blobs(rng, 12, 8, 7),
        "thirty blobs": blobs(rng, 30, 5, 7, 40),
        "wide blobs": blobs(rng, 5, 100, 12),
        "few rows": blobs(rng, 3, 3, 7, 12),
        "stretched": stretched(rng, 4, 3),
        "money, age and visits": in_units(rng, 3, ["income", "spend", "balance", "age", "visits"], 14, idle=3),
        "mixed units": in_units(rng, 5, ["price", "area", "rooms", "year"], 7),
        "mixed units, unnamed": in_units(rng, 4, [f"x{column}" for column in range(1, 13)], 8, idle=2),
        "embeddings": embeddings(rng, 8, 256),
        "survey": survey(rng, 4, 15),
        "word counts": counts(rng, 4, 150),
        "towns on a road": corridor(rng, 6, ["x", "y"]),
        "principal components": components(rng, 5, 30),
    }
    yield from (Case(name, *own) for name, own in made.items())
    shapes = [(300, 1), (500, 2), (60, 3), (3000, 5), (200, 50)]
    yield from noise(rng, [(kind, *shape) for kind in ("uniform", "Gaussian") for shape in shapes])
    yield from noise(rng, [("correlated", 400, 4)])


def held_out(data):
    """Other sets, and other shapes and draws of the generated kinds."""
    rng = np.random.default_rng(2)
    yield from from_files(
        data, ["pendigits", "optdigits", "usps", "letter", "shuttle", "skin_segmentation", "ecoli", "GunPoint"]
    )
    made = {
        "four on a line": line(rng, [0, 9, 16, 31], [200, 60, 100, 40]),
        "two wide blobs": blobs(rng, 2, 40, 7),
        "touching blobs": blobs(rng, 9, 3, 4.5),
        "unequal sizes": blobs(rng, 6, 2, 8, [600, 300, 100, 60, 40, 30]),
        "unequal spreads": blobs(rng, 3, 6, 10, spreads=[0.5, 1.2, 2.2]),
        "forty blobs": blobs(rng, 40, 2, 6, 50),
        "wide blobs": blobs(rng, 7, 400, 20, 40),
        "few rows": blobs(rng, 4, 2, 8, 10),
        "stretched": stretched(rng, 7, 5),
        "patients": in_units(rng, 4, ["platelets", "glucose", "weight", "pulse", "age", "dose"], 9, idle=2),
        "mixed units": in_units(rng, 7, ["revenue", "staff", "margin"], 7),
        "embeddings": embeddings(rng, 13, 384),
        "survey": survey(rng, 3, 8),
        "word counts": counts(rng, 6, 60),
        "towns on a road": corridor(rng, 9, ["easting", "northing"]),
        "principal components": components(rng, 8, 12),
    }
    yield from (Case(name, *own) for name, own in made.items())
    shapes = [(2000, 1), (100, 2), (1000, 3), (400, 12), (150, 300)]
    yield from noise(rng, [(kind, *shape) for kind in ("uniform", "Gaussian") for shape in shapes])
    yield from noise(rng, [("correlated", 1000, 2), ("correlated", 300, 20)])
