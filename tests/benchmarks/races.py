"""Races against the peers: the time to reach their cost, and what the default settings give."""

import time
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean

from vnsframe_cluster import VNSKMeans, VNSKMedoids

from . import peers, shapes

MEDOIDS = [
    *[("pcb3038", 10), ("pcb3038", 100), ("usa13509", 100), ("page_blocks", 20), ("pendigits", 10)],
    *[("pendigits", 100), ("letter", 26), ("usps", 10), ("usps", 50)],
]
MEANS = [
    ("pcb3038", 100),
    ("a3", 50),
    ("birch1", 100),
    ("page_blocks", 50),
    ("pendigits", 25),
    ("letter", 100),
    ("usps", 50),
]
NEAR = 1.001
ROW_MAJOR = "Row-major FasterPAM"
REST = 0.2
"""Seconds for the threads of the last solver to stop spinning."""


class Outcome(NamedTuple):
    """Medians over the seeds."""

    seconds: float
    cost: float


class Race(NamedTuple):
    title: str
    peers: dict
    """The outcome of each; the first is the one to beat."""
    ours: Outcome
    histories: list

    def speed_up(self, peer):
        """The peer's time over ours to come within 0.1% of its cost. A run that never does counts as 0."""
        seconds, cost = self.peers[peer]
        reached = [history["seconds"][history["cost"] <= cost * NEAR] for history in self.histories]
        return float(np.median([seconds / times[0] if len(times) else 0.0 for times in reached]))

    def row(self):
        main, *others = self.peers
        seconds, cost = self.peers[main]
        row = {
            "Data": self.title,
            f"{main}: cost": f"{cost:.6g}",
            "Seconds": f"{seconds:.3g}",
            "Speed-up": self.speed_up(main),
            "Default: times faster": seconds / self.ours.seconds,
            "Default: cost, %": 100 * (self.ours.cost / cost - 1),
        }
        for other in others:
            if other == ROW_MAJOR:
                row["Default: times faster than row-major"] = self.peers[other].seconds / self.ours.seconds
            else:
                row[f"{other}: cost, %"] = 100 * (self.peers[other].cost / cost - 1)
            row[f"Speed-up over {other}"] = self.speed_up(other)
        return row


def race(title, rows, k, seeds, rivals, metric="euclidean", weights=None):
    """Each rival is a function of rows, k and seed. The metrics "means" and "spherical" stand for k-means."""
    means = {"means": "euclidean", "spherical": "cosine"}
    model = VNSKMeans(k, metric=means[metric]) if metric in means else VNSKMedoids(k, metric=metric)

    def outcome(runs):
        costs = [
            peers.cost(rows, centres, "sqeuclidean" if metric == "means" else metric, weights) for _, centres in runs
        ]
        return Outcome(float(np.median([seconds for seconds, _ in runs])), float(np.median(costs)))

    def rested(rival):
        time.sleep(REST)
        return outcome([rival(rows, k, seed) for seed in seeds])

    theirs = {name: rested(rival) for name, rival in rivals.items()}
    time.sleep(REST)
    model.fit(rows, sample_weight=weights)  # Loads the kernels.
    runs, histories = [], []
    for seed in seeds:
        seconds, _ = peers.timed(lambda seed=seed: model.set_params(random_state=seed).fit(rows, sample_weight=weights))
        runs.append((seconds, getattr(model, "medoid_indices_", model.cluster_centers_)))
        histories.append(model.history_)
    return Race(f"{title}, k = {k}", theirs, outcome(runs), histories)


def table(races):
    """A row for each race, and one of geometric means (arithmetic for costs)."""
    rows = [race.row() for race in races]
    numeric = [name for name, value in rows[0].items() if isinstance(value, float)]
    means = {name: (np.mean if "%" in name else gmean)([row[name] for row in rows]) for name in numeric}
    rows.append({**dict.fromkeys(rows[0], ""), "Data": "Mean", **means})
    return [
        row | {name: f"{row[name]:+.2f}" if "%" in name else f"{row[name]:.1f}" for name in numeric} for row in rows
    ]


def medoids(data, seeds):
    rivals = {"FasterPAM": peers.fasterpam, ROW_MAJOR: peers.row_major_fasterpam, "OneBatchPAM": peers.one_batch_pam}
    return [race(data.title(name), data.rows(name), k, seeds, rivals) for name, k in MEDOIDS]


def means(data, seeds):
    rivals = {"Breathing": peers.breathing, "KMeans × 10": lambda *case: peers.lloyd(*case, n_init=10)}
    return [race(data.title(name), data.rows(name), k, seeds, rivals, "means") for name, k in MEANS]


def metrics(data, seeds):
    def one(name, rows, k, metric, weights=None):
        rival = {"FasterPAM": lambda *case: peers.fasterpam(*case, metric, weights)}
        return race(f"{data.title(name)}, {metric}", rows, k, seeds, rival, metric, weights)

    places, populations = data.cities()
    return [
        one("pendigits", data.rows("pendigits"), 10, "manhattan"),
        one("usps", data.rows("usps"), 10, "cosine"),
        one("world_cities", places, 50, "haversine", populations),
        one("pendigits", peers.cost_matrix(data.rows("pendigits"), "euclidean"), 10, "precomputed"),
    ]


def awkward_shapes():
    rng = np.random.default_rng(2027)
    groups = rng.normal(0, 6, (12, 6))[rng.integers(12, size=6000)] + rng.normal(size=(6000, 6))
    topics = rng.normal(size=(5000, 20)) @ rng.normal(0, 0.3, (20, 768)) + rng.normal(size=(5000, 768))
    return [
        ("8,000 rows on 216 points", rng.integers(6, size=(8000, 3)).astype(float), 16),
        ("6,060 × 6 with outliers", np.vstack([groups, 200 * rng.standard_cauchy((60, 6))]), 18),
        ("6,000 × 6", groups, 2),
        ("5,000 × 768", topics, 15),
        ("300 × 6", groups[:300], 8),
    ]


def awkward_medoids(_, seeds):
    return [race(*case, seeds, {"FasterPAM": peers.fasterpam}) for case in awkward_shapes()]


def awkward_means(_, seeds):
    return [race(*case, seeds, {"Breathing": peers.breathing}, "means") for case in awkward_shapes()]


def untuned_medoids(_, seeds):
    rivals = {"FasterPAM": peers.fasterpam, ROW_MAJOR: peers.row_major_fasterpam}
    return [race(*shapes.shape(number), seeds, rivals) for number in shapes.PUBLISHED]


def untuned_means(_, seeds):
    return [race(*shapes.shape(number), seeds, {"Breathing": peers.breathing}, "means") for number in shapes.PUBLISHED]


def _generated(*size):
    return f"{size[0]:,} × {size[1]:,}, {size[2]:,} topics", shapes.embeddings(*size, seed=1)


def embeddings(data, seeds):
    def one(title, rows, k, metric="means"):
        rivals = {
            "faiss": lambda *case: peers.faiss_means(*case, metric),
            "SuperKMeans": lambda *case: peers.super_means(*case, metric),
        }
        return race(title + ", spherical" * (metric == "spherical"), rows, k, seeds, rivals, metric)

    sentences = data.sentences()
    generated = [(80_000, 64, 150, 10), (120_000, 96, 500, 200), (50_000, 768, 400, 256), (25_000, 1536, 60, 40)]
    return [
        *(one(*sentences, k) for k in (50, 256)),
        one(*sentences, 100, "spherical"),
        *(one(*_generated(*size), k) for *size, k in [*generated, (40_000, 512, 900, 1000), (70_000, 128, 3000, 4096)]),
    ]


def embeddings_longer(data, seeds):
    """With ten times faiss's time as the budget."""
    (title, rows), table = data.sentences(), []
    for k in (50, 256):
        runs = [peers.faiss_means(rows, k, seed) for seed in seeds]
        seconds, theirs = np.median([(t, peers.cost(rows, centres, "sqeuclidean")) for t, centres in runs], axis=0)
        time.sleep(REST)
        fits = [VNSKMeans(k, max_time=10 * seconds, random_state=seed).fit(rows) for seed in seeds]
        ours = np.median([peers.cost(rows, fit.cluster_centers_, "sqeuclidean") for fit in fits])
        figures = {"Budget, s": f"{10 * seconds:.1f}", "Cost against faiss, %": f"{100 * (ours / theirs - 1):+.2f}"}
        table.append({"Data": f"{title}, k = {k}", **figures})
    return table


def wide_medoids(data, seeds):
    def one(title, rows, k, metric):
        rivals = {
            "FasterPAM": lambda *case: peers.fasterpam(*case, metric),
            ROW_MAJOR: lambda *case: peers.row_major_fasterpam(*case, metric),
        }
        return race(f"{title}, {metric}", rows, k, seeds, rivals, metric)

    title, rows = data.sentences()
    half = f"half of {title}", np.ascontiguousarray(rows[1::2])
    return [
        one(*half, 100, "cosine"),
        one(*half, 30, "euclidean"),
        one(*_generated(8000, 768, 150), 50, "cosine"),
        one(*_generated(14_000, 128, 60), 15, "euclidean"),
        one(*_generated(6000, 1536, 200), 100, "euclidean"),
    ]
