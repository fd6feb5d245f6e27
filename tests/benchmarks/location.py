"""The location models: `python -m tests.benchmarks.location DATA --page`.

DATA also holds uflp/NAME.txt[.gz] and mclp/NAME.csv[.gz]. Every objective is recomputed from the sites.
"""

import argparse
import gzip
import json
import pickle
import subprocess
import sys
import time

import attrs
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from tests.benchmarks.data import Data
from tests.benchmarks.limits import markdown, publish
from vnsframe import Seconds, Target
from vnsframe_location import Points, Question, locate

SEEDS = range(3)
SPHERE = 6_378_100
"""The Earth's radius under the covering records, in metres."""
PEER_LIMIT = 100
PEER = """
import json, pickle, sys, time, pulp
from spopt.locate import MCLP, PCenter, PMedian
model, costs, weights, k, radius, limit = pickle.load(sys.stdin.buffer)
began = time.perf_counter()
if model == "centre":
    built = PCenter.from_cost_matrix(costs, k)
elif model == "median":
    built = PMedian.from_cost_matrix(costs, weights, k)
else:
    built = MCLP.from_cost_matrix(costs, weights, radius, k)
built.solve(pulp.HiGHS(msg=False, timeLimit=limit), results=False)
seconds, finished = time.perf_counter() - began, built.problem.sol_status == pulp.LpSolutionOptimal
print(json.dumps([seconds, finished, [site for site, chosen in enumerate(built.fac_vars) if chosen.value() > 0.5]]))
"""


@attrs.frozen
class Case:
    model: str
    rows: np.ndarray
    metric: str
    best: float
    k: int | None = None
    radius: float | None = None
    weights: np.ndarray | None = None
    charges: np.ndarray | None = None
    rounding: float = 0.0
    """How much worse than the published figure its solution may be."""

    @property
    def sign(self):
        return -1 if self.model == "max-cover" else 1

    def costs(self, sites):
        if self.metric == "precomputed":
            return self.rows[:, sites]
        return (haversine_distances if self.metric == "haversine" else cdist)(self.rows, self.rows[sites])

    def value(self, sites):
        trips, weights = (
            self.costs(sites).min(axis=1),
            np.ones(len(self.rows)) if self.weights is None else self.weights,
        )
        assert len(set(sites)) == (self.k or len(sites))
        if self.model == "set-cover":
            assert trips.max() <= self.radius
            return len(sites)
        if self.model in ("centre", "max-cover"):
            return trips.max() if self.model == "centre" else weights[trips <= self.radius].sum()
        return weights @ trips + (0 if self.charges is None else self.charges[sites].sum())

    def solve(self, seconds, seed, target):
        """The plan, and the time from the arrays to it."""
        began, radians = time.perf_counter(), {"radians": True} if self.metric == "haversine" else None
        keys = {"metric": self.metric, "metric_params": radians, "weights": self.weights, "opening_costs": self.charges}
        question = Question(places := Points(self.rows, **keys), self.model, self.k, self.radius)
        search = attrs.evolve(question.search, stop=[Seconds(seconds), Target(target)])
        plan = locate(places, model=self.model, n_sites=self.k, radius=self.radius, recipe=search, seed=seed)
        return plan, time.perf_counter() - began

    def runs(self, seconds, seeds):
        """For each seed: the gap in %, whether it matches the record, and the seconds."""
        slack = self.rounding + 1e-7 * self.best * (self.model == "fixed-charge")  # That search sums in seven digits.
        for seed in range(seeds):
            plan, took = self.solve(seconds, seed, self.best + slack)
            excess = self.sign * (self.value(plan.sites) - self.best)
            yield 100 * excess / self.best, excess <= self.rounding, took


def records(data, objective, family):
    table = pd.read_csv(data.folder / "best_known.csv")
    return table[table.objective.str.startswith(objective) & table.dataset.str.match(family)].itertuples()


def centres(data, family):
    for row in records(data, "pcenter", family):
        metric, rounding = ("precomputed", 0.0) if row.objective == "pcenter_graph" else ("euclidean", 0.01)
        yield Case("centre", data.rows(row.dataset), metric, row.value, int(row.k), rounding=rounding)


def set_covers(data, family):
    for case in centres(data, family):
        yield Case("set-cover", case.rows, case.metric, best=case.k, radius=case.best)


def max_covers(data, family):
    for row in records(data, "mclp_sphere", family):
        table, metres = pd.read_csv(data.file(row.dataset)).to_numpy(float), float(row.objective.rpartition("r")[2])
        yield Case(
            "max-cover", np.radians(table[:, :2]), "haversine", row.value, int(row.k), metres / SPHERE, table[:, 2]
        )


def fixed_charges(data, family):
    for row in records(data, "uflp", family):
        path = data.file(row.dataset)
        words = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).split()
        n_sites = int(words[0])
        costs = np.array(words[2 + 2 * n_sites :], float).reshape(-1, n_sites + 1)[:, 1:]
        charges = np.array(words[3 : 2 + 2 * n_sites : 2], float)
        yield Case("fixed-charge", costs, "precomputed", row.value, charges=charges, rounding=0.001)


FAMILIES = {
    "pmed-centre": ("Centre, pmed1–40", centres, "pmed", 1),
    "u1060": ("Centre, u1060", centres, "u1060", 10),
    "u1817": ("Centre, u1817", centres, "u1817", 10),
    "pcb3038": ("Centre, pcb3038", centres, "pcb3038", 10),
    "NewYork": ("Maximal cover, NewYork", max_covers, "NewYork", 10),
    "Bronx": ("Maximal cover, Bronx", max_covers, "Bronx", 10),
    "Kings": ("Maximal cover, Kings", max_covers, "Kings", 10),
    "pmed-cover": ("Set cover, pmed1–40", set_covers, "pmed", 1),
    "uflp": ("Fixed charges, cap and M", fixed_charges, "", 2),
}


def family(data, seeds, title, cases, pattern, seconds):
    runs = np.array([list(case.runs(seconds, seeds)) for case in cases(data, pattern)], float)
    gaps, matches, took = runs.transpose(2, 0, 1)
    print(np.median(gaps, axis=1).round(3).tolist(), file=sys.stderr)
    yield {
        "Instances": title,
        "Count": str(len(runs)),
        "Seeds": str(seeds),
        "Budget": f"{seconds} s",
        "Mean gap, %": f"{round(np.median(gaps, axis=1).mean(), 3) + 0:.3f}",
        "Worst run, %": f"{round(gaps.max(), 3) + 0:.3f}",
        "Runs that match": f"{matches.sum():.0f} of {matches.size}",
        "Median, s": f"{np.median(took):.2f}",
        "Longest, s": f"{took.max():.2f}",
    }


def san_francisco(data):
    """Through `locate` with its defaults, from spopt's long table."""
    keys = {"long": True, "columns": "DestinationName,name,distance", "weights": "demand", "seed": 0}
    models = {"mclp": "max-cover", "pmedian": "median", "pcenter": "centre", "lscp": "set-cover"}
    for row in records(data, "", "spopt_sf"):
        model = models[row.objective.partition("_")[0]]
        asked = {"n_sites": None if np.isnan(row.k) else int(row.k), "radius": 5000 if "cover" in model else None}
        plan = locate(data.file("spopt_sf_distance"), model=model, **asked, **keys)
        assert abs(plan.objective - row.value) < 1e-3, plan
        yield {"San Francisco": model, "Optimum": f"{row.value:,.2f}", "Found": f"{plan.objective:,.2f}"}


def race(data, python, name):
    model, _, instance = name.partition(":")
    case = next((max_covers if model == "max-cover" else centres)(data, f"{instance}$"))
    case, everywhere = attrs.evolve(case, model=model), np.arange(len(case.rows))
    weights = np.ones(len(case.rows)) if case.weights is None else case.weights
    given = pickle.dumps((model, case.costs(everywhere), weights, case.k, case.radius, PEER_LIMIT), 4)
    done = subprocess.run([python, "-c", PEER], input=given, capture_output=True, check=True)
    seconds, finished, sites = json.loads(done.stdout.splitlines()[-1])
    value, least = case.value(sites), "" if finished else "over "
    near, same = (
        np.median([case.solve(10, seed, value * (1 + case.sign * share))[1] for seed in SEEDS])
        for share in (1e-3, 1e-7)
    )
    yield {
        "Instance": f"{instance}, {model}, k = {case.k}",
        "spopt": f"{value:,.10g} in {seconds:.1f} s{'' if finished else ', stopped'}",
        "Within 0.1% of that": f"{near:.3f} s, {least}{seconds / near:,.0f}×",
        "The same or better": f"{same:.3f} s, {least}{seconds / same:,.0f}×",
    }


RACES = ("centre:pmed1", "centre:pmed3", "max-cover:NewYork", "median:pmed11")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", choices=[*FAMILIES, "sf", *RACES], default=[*FAMILIES, "sf", *RACES])
    parser.add_argument("--seeds", type=int, default=len(SEEDS), help="How many runs each record gets.")
    parser.add_argument("--peer", default=sys.executable, help="A Python that has spopt and highspy.")
    parser.add_argument("--page", action="store_true", help="Write the tables into docs/location-models.md.")
    options = parser.parse_args()
    data = Data(options.data)
    for _, cases, pattern, _ in FAMILIES.values():  # Load the kernels.
        next(cases(data, pattern)).solve(0.05, 0, -1.0 if cases is not max_covers else np.inf)
    attrs.evolve(next(centres(data, "pmed11")), model="median").solve(0.3, 0, 0)
    for name in options.only:
        if name in FAMILIES:
            block, rows = "records", family(data, options.seeds, *FAMILIES[name])
        else:
            block, rows = ("sf", san_francisco(data)) if name == "sf" else ("spopt", race(data, options.peer, name))
        print(table := markdown(list(rows)), flush=True)
        if options.page:
            publish(block, table, "location-models.md")


if __name__ == "__main__":
    main()
