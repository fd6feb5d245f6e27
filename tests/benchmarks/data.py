"""Benchmark data: files from a data folder, or generated stand-ins of the same shape."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, make_blobs

from vnsframe_cluster import Medoids

from .shapes import embeddings

SHAPES = {
    "pcb3038": (3038, 2),
    "usa13509": (13509, 2),
    "pla85900": (85900, 2),
    "a3": (7500, 2),
    "birch1": (100_000, 2),
    "page_blocks": (5473, 10),
    "pendigits": (10992, 16),
    "letter": (20000, 16),
    "usps": (9298, 256),
}


class Data:
    """The folder holds tables/NAME.csv[.gz], tsplib/NAME.tsp, orlib/NAME.txt and best_known.csv."""

    def __init__(self, folder=None):
        self.folder = folder and Path(folder)

    def file(self, name):
        return next(self.folder.glob(f"*/{name}.*"), None) if self.folder else None

    def title(self, name):
        return name if self.file(name) or name == "iris" else f"generated like {name}"

    def rows(self, name):
        if name == "iris":
            return load_iris().data
        path = self.file(name)
        if path is None:
            n_rows, n_axes = SHAPES[name]
            return make_blobs(n_rows, n_axes, centers=60, cluster_std=np.sqrt(n_axes) * 0.7, random_state=0)[0]
        if path.parent.name == "tables":
            return np.ascontiguousarray(pd.read_csv(path).drop(columns="label", errors="ignore").to_numpy(float))
        return Medoids(path, 1).space.clients

    def sentences(self):
        """A title, and embeddings in float32."""
        if path := self.file("sentences"):
            with gzip.open(path) as file:
                return "sentences", np.load(file).astype(np.float32) / 400
        return "generated like sentences", embeddings(20_000, 384, 300, seed=1)

    def cities(self):
        """Latitudes and longitudes in radians, and populations."""
        if path := self.file("world_cities"):
            table = pd.read_csv(path)
            return np.radians(table[["lat", "lon"]].to_numpy()), table["population"].to_numpy(float)
        places = make_blobs(10_000, 2, centers=40, cluster_std=0.05, center_box=(-1.2, 1.2), random_state=0)[0]
        return places * [1, 2], np.random.default_rng(0).lognormal(8, 1.5, len(places))

    def optima(self, objective):
        """The proven optima of this objective, as (data set, k, value as printed)."""
        if not self.folder:
            return []
        table = pd.read_csv(self.folder / "best_known.csv", dtype={"value": str})
        proven = table[(table.objective == objective) & (table.proven == "yes")]
        return [(row.dataset, int(row.k), row.value) for row in proven.itertuples()]
