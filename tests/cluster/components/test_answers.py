"""Whole kinds of wrong answer from the default recipes, on both sides of each size at which the code changes path."""

import itertools

import attrs
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist

from tests.cluster.instances import summing
from vnsframe import load_recipe
from vnsframe_cluster import Given, Means, Medoids, SumOfDistances, Transform
from vnsframe_cluster.components import pacing
from vnsframe_cluster.engine import blocks, workspace
from vnsframe_cluster.engine.kernels import tiles
from vnsframe_cluster.model import clustering, site_drafts, solutions, space

CLEARLY = 1.02
"""A lost group costs many times the planted solution, and a good local optimum well under this."""

NOT_TINY = ["opening.0.work=0"]
PATHS = {
    "as it is": ([], []),
    "sampled": ([(clustering, "SAMPLE_SIZES", dict.fromkeys(clustering.SAMPLE_SIZES, (100, 20)))], []),
    "sampled, with the shortest window": (
        [(clustering, "SAMPLE_SIZES", dict.fromkeys(clustering.SAMPLE_SIZES, (60, 10)))],
        ["stop.converged.window=1", "stop.converged.per_centre=0"],
    ),
    "decomposed": ([], ["opening.{decompose}.least=2", "opening.{decompose}.centres=2"]),
    "in blocks, with a small cache": (
        [
            *[(blocks, "LEAST_BLOCK", 2**12), (tiles, "SHARED_CELLS", 2**12), (workspace, "CACHE_BYTES", 1)],
            *[(workspace, "WORK", 50_000), (solutions, "LEAST_WORK_TO_CONFIRM", 0)],
            (solutions, "LEAST_CLIENTS_TO_CONFIRM", 0),
        ],
        [],
    ),
    "streamed": ([(space, "MOST_TILED_CELLS", 0), (blocks, "LEAST_BLOCK", 2**14)], []),
    "streamed and sampled": (
        [
            *[(space, "MOST_TILED_CELLS", 2000), (solutions, "MOST_CLIENTS_CACHED", 0)],
            (clustering, "SAMPLE_SIZES", dict.fromkeys(clustering.SAMPLE_SIZES, (60, 10))),
        ],
        [],
    ),
    "side by side": (
        [(site_drafts, "LONG_VISIT", 0), (site_drafts, "VISITS_AT_ONCE", 2)],
        ["opening.{together}.least=0"],
    ),
}
KINDS = ["means", "wide means", "euclidean", "wide", "manhattan", "minkowski", "precomputed", "a missing cell"]
on_every_path = pytest.mark.parametrize("path", PATHS)
few = settings(max_examples=settings().max_examples // 2)


@attrs.frozen
class Planted:
    """Groups far apart, from 3 rows to hundreds, in sorted order, perhaps at a great offset."""

    kind: str
    rows: np.ndarray
    groups: np.ndarray

    def problem(self, order=slice(None), weights=None):
        rows, k = self.rows[order], self.groups.max() + 1
        if self.kind.endswith("means"):
            return Means(rows, k, weights=weights)
        if self.kind == "precomputed":
            return Medoids(cdist(rows, rows), k, metric="precomputed", weights=weights)
        return Medoids(rows, k, metric=self.kind if self.kind in ("manhattan", "minkowski") else "l2", weights=weights)

    @property
    def cost(self):
        groups = [self.rows[self.groups == group] for group in np.unique(self.groups)]
        if self.kind.endswith("means"):
            return sum(np.sum((rows - rows.mean(axis=0)) ** 2) for rows in groups)
        metric = "cityblock" if self.kind == "manhattan" else "euclidean"
        whole = [rows[~np.isnan(rows).any(axis=1)] for rows in groups]
        return sum(cdist(rows, rows, metric).sum(axis=0).min() for rows in whole)


@st.composite
def planted(draw):
    rng, kind = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.sampled_from(KINDS))
    sizes = [draw(st.sampled_from([400, 1100])), *rng.choice([3, 5, 60], draw(st.integers(1, 5)))]
    groups, axes = np.repeat(np.arange(len(sizes)), sizes), 60 if kind.startswith("wide") else 3
    middles = rng.normal(0, draw(st.sampled_from([300, 1e4, 1e7])), (len(sizes), axes))
    rows = middles[groups] + rng.normal(size=(len(groups), axes)) + draw(st.sampled_from([0, 1e9]))
    if kind == "a missing cell":
        rows[9, 0] = np.nan
    return Planted(kind, rows, groups)


def solve(problem, path="as it is", overrides=(), start=None, seed=0):
    patches, changes = PATHS[path]
    name, decompose, together = ("kmeans.yaml", 1, 2) if isinstance(problem, Means) else ("kmedoids.yaml", 2, 5)
    changes = [*(change.format(decompose=decompose, together=together) for change in changes), *overrides]
    with pytest.MonkeyPatch.context() as patch:
        for change in [*patches, (pacing, "SMALL_SIZE", 1)]:
            patch.setattr(*change)
        search = load_recipe(name, changes + NOT_TINY * (name == "kmedoids.yaml"), problem=problem).search
        result = (attrs.evolve(search, initial=Given(start)) if start else search).run(problem, seed=seed, threads=2)
        assert result.solution.labels.min() >= 0
        return result


@on_every_path
@few
@given(planted())
def test_the_cost_is_never_clearly_above_that_of_a_planted_solution(path, data):
    assert solve(data.problem(), path).objective <= CLEARLY * data.cost


@on_every_path
@few
@given(planted(), st.booleans())
def test_the_cost_hardly_depends_on_the_start(path, data, crowded):
    start = {"start": list(range(data.groups.max() + 1))} if crowded else {"overrides": ["initial=random"]}
    assert solve(data.problem(), path, **start).objective <= CLEARLY * data.cost


@on_every_path
@few
@given(planted())
def test_the_cost_hardly_depends_on_the_order_of_the_rows_or_on_copies_in_the_place_of_weights(path, data):
    rng = np.random.default_rng(0)
    middles = np.array([np.median(data.rows[data.groups == group, 1]) for group in np.unique(data.groups)])
    counts = np.where(data.rows[:, 1] > middles[data.groups] + 1.3, 10, 1)  # Enough to pull each centre aside.
    shuffled_copies = data.problem(rng.permutation(np.repeat(np.arange(len(counts)), counts)))
    weighted = solve(data.problem(weights=counts), path).objective
    assert solve(shuffled_copies, path).objective == pytest.approx(weighted, rel=CLEARLY - 1)


@pytest.mark.parametrize("kind", [Means, Medoids])
@pytest.mark.parametrize("copies", [1, 40])
def test_bursts_of_sorted_timestamps_are_told_apart(kind, copies):
    rng = np.random.default_rng(0)
    bursts = 1.4e9 + np.add.outer(np.sort(rng.uniform(0, 3e8, 40)), [0, 5, 10]).ravel()
    times = np.sort(bursts.repeat(10 * copies) + rng.normal(0, 0.1, 1200 * copies) * (copies == 1))
    planted_cost = np.sum(np.abs(times - bursts.repeat(10 * copies)) ** kind.transform.power)
    assert solve(kind(times[:, None], 120)).objective <= CLEARLY * planted_cost + 1e-9


@pytest.mark.parametrize("kind", [Means, Medoids])
def test_the_work_on_a_sample_reaches_the_history_the_callbacks_and_the_limit_of_iterations(kind, monkeypatch):
    monkeypatch.setitem(clustering.SAMPLE_SIZES, "compiled", (100, 20))
    problem, seen = kind("blobs-3000", 15), []
    name = "kmeans.yaml" if kind is Means else "kmedoids.yaml"
    whole = load_recipe(name, ["initial=random"], problem=problem, seed=0).run(
        callbacks=[lambda _, run: seen.append(run.best.value)]
    )
    stages = whole.tallies["sample", 1].tries
    assert stages > 2
    assert whole.history[0].value > seen[0] > seen[stages - 1]
    assert set(seen[:stages]) <= {record.value for record in whole.history}
    cut = load_recipe(name, ["initial=random", "stop={iterations: 1}"], problem=problem, seed=0).run()
    assert cut.tallies["sample", 1].tries == cut.iterations == 1
    assert cut.objective < seen[0]  # The first descent still runs.


@attrs.frozen
class Marked(Medoids):
    mark: str = ""


def test_a_subclass_keeps_its_fields_in_a_sample_a_part_and_a_neighbourhood(monkeypatch):
    met = set()

    class Watching(SumOfDistances):
        def evaluate(self, solution, run):
            met.add((type(solution.problem), solution.problem.mark, len(solution.problem.space.weights)))
            return super().evaluate(solution, run)

    monkeypatch.setitem(clustering.SAMPLE_SIZES, "compiled", (100, 20))
    problem = Marked("blobs-3000", 15, "mine", scale="standard")
    decomposed = ["opening.2.least=2", "opening.2.centres=5", "stop={iterations: 6}"]
    for name, overrides in [("kmedoids", decomposed), ("paper-hcvns-literal", [])]:
        attrs.evolve(load_recipe(name, overrides, problem=problem).search, objective=Watching()).run(problem, seed=0)
    assert {(kind, mark) for kind, mark, _ in met} == {(Marked, "mine")}
    assert len(met) > 3


def brute_force(costs, weights, k, fixed=()):
    """The least weight out of reach, and then the least cost."""
    nearest = [costs[:, c].min(axis=1) for c in itertools.combinations(range(costs.shape[1]), k) if {*fixed} <= {*c}]
    return min((weights[np.isinf(own)].sum(), weights @ np.nan_to_num(own, posinf=0)) for own in nearest)


@pytest.mark.parametrize("overrides", [[], NOT_TINY], ids=["enumerated", "searched"])
@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from([0.0, 0.5, 0.8]), st.booleans())
def test_arbitrary_costs_get_their_optimum_with_the_most_weight_reached(overrides, seed, k, gaps, fix):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((25, 14)) < gaps, np.inf, rng.random((25, 14)) ** 4)
    weights, fixed = rng.choice([0, 1, 5, 1000], 25) + np.eye(25)[0], [3] * fix
    problem = Medoids(costs, k, metric="precomputed", weights=weights, fixed=fixed)
    found = load_recipe("kmedoids.yaml", [*overrides, "stop.converged.small=2"], problem=problem, seed=0).run().solution
    assert (weights[found.unreached].sum(), found.cost) == pytest.approx(brute_force(costs, weights, k, fixed))


@pytest.mark.parametrize("seed", range(3))
def test_a_rugged_matrix_too_large_to_enumerate_by_default_gets_its_optimum(seed):
    problem = Medoids(np.random.default_rng(seed).random((60, 60)) ** 4, 5, metric="precomputed")
    exact = load_recipe("kmedoids.yaml", ["opening.0.work=1e9", "stop={iterations: 1}"], problem=problem).run()
    found = load_recipe("kmedoids.yaml", problem=problem, seed=0).run()
    assert ("exhaustive", 1) in exact.tallies and ("exhaustive", 1) not in found.tallies
    assert found.objective == exact.objective


@pytest.mark.parametrize(("objective", "proven"), [("sum_of_distances", True), ("sum_of_squares", True), ("qc", False)])
def test_the_default_stops_once_it_has_proven_the_optimum(objective, proven):
    problem = Medoids(np.random.default_rng(0).random((30, 2)), 3)
    result = load_recipe("kmedoids.yaml", [f"objective={objective}"], problem=problem, seed=0).run()
    assert (result.iterations == 1) == proven


@pytest.mark.parametrize("seed", range(3))
def test_the_fewest_sites_that_can_reach_every_client_do(seed):
    rng = np.random.default_rng(seed)
    costs = cdist(rng.random((300, 2)), rng.random((150, 2)))
    costs = np.where(costs > 0.15, np.inf, costs)[costs.min(axis=1) <= 0.15]
    ones, covers = np.ones(150), LinearConstraint(np.isfinite(costs) * 1.0, lb=1)
    k = round(milp(ones, constraints=covers, integrality=ones, bounds=Bounds(0, 1)).fun)
    assert solve(Medoids(costs, k, metric="precomputed")).objective < np.inf


def test_the_default_goes_on_until_it_has_wandered_and_relaxed_on_a_small_problem():
    result = load_recipe("kmedoids.yaml", problem=Medoids("blobs-500", 30), seed=0).run()
    assert result.tallies["relax", 1].tries > 1


@pytest.mark.parametrize("transform", [Transform(2), Transform(cap=1.0), Transform(threshold=0.8)], ids=repr)
def test_the_default_search_minimises_any_transform(transform):
    rows = np.random.default_rng(0).lognormal(size=(30, 2))
    problem, optimum = Medoids(rows, 3), brute_force(transform(cdist(rows, rows)), np.ones(30), 3)[1]
    for overrides in ([], NOT_TINY):
        search = attrs.evolve(load_recipe("kmedoids.yaml", overrides).search, objective=summing(transform))
        assert search.run(problem, seed=0).objective == pytest.approx(optimum)


@given(st.integers(0, 2**32), st.integers(2, 3))
def test_a_few_rows_get_the_best_of_all_partitions(seed, k):
    rows = np.random.default_rng(seed).lognormal(size=(8, 2))
    members = np.eye(k)[np.array(list(itertools.product(range(k), repeat=8)))]
    explained = np.sum((members.mT @ rows) ** 2, axis=2) / np.maximum(members.sum(axis=1), 1)
    found = load_recipe("kmeans.yaml", problem=Means(rows, k), seed=0).run()
    assert found.objective == pytest.approx(np.sum(rows**2) - explained.sum(axis=1).max())


def test_the_summary_says_what_a_searcher_descends_unless_that_is_the_objective(vnsframe):
    line = "run paper-hcvns.yaml --set local_search=pam --set stop.iterations=1"
    assert "'pam' descends the sum of distances; Q(C) decides" in vnsframe(line).out
    assert "descends" not in vnsframe(f"{line} --set objective=sum_of_squares").out


@pytest.mark.parametrize("path", ["as it is", "sampled, with the shortest window"])
def test_the_one_row_in_the_middle_of_each_ring_is_found(path):
    rng, middles = np.random.default_rng(0), np.array([[0, 0], [30, 0], [0, 30.0]])
    turns = rng.uniform(0, 2 * np.pi, 6000)
    rows = np.vstack([middles, middles[rng.integers(3, size=6000)] + np.column_stack([np.cos(turns), np.sin(turns)])])
    assert sorted(solve(Medoids(rows, 3), path).solution.centres) == [0, 1, 2]


def test_among_far_more_sites_than_clients_the_few_cheap_ones_are_found():
    rng = np.random.default_rng(3)
    costs, cheap = 1 + rng.random((50, 20_000)), rng.choice(20_000, 6, replace=False)
    costs[np.arange(50), cheap[np.arange(50) % 6]] = rng.random(50) / 2
    assert set(solve(Medoids(costs, 6, metric="precomputed")).solution.centres) == set(cheap)


@pytest.mark.parametrize(("metric", "far"), [("euclidean", 1e13), ("sqeuclidean", 1e7), ("sqeuclidean", 1e13)])
@pytest.mark.parametrize("gap", [False, True])
def test_very_remote_groups_do_not_spoil_the_medoid_of_a_near_one(metric, far, gap):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(2000, 2))
    rows[:25] += rng.normal(0, far, (5, 2)).repeat(5, axis=0)
    least = sum(cdist(group, group, metric).sum(axis=0).min() for group in np.split(rows, range(5, 30, 5)))
    rows[99, 0] = np.nan if gap else rows[99, 0]
    assert solve(Medoids(rows, 6, metric=metric)).objective <= 1.005 * least


def test_a_threshold_within_which_all_can_be_covered_leaves_none_out():
    rng, middles = np.random.default_rng(2), 1.6 * np.argwhere(np.ones((5, 4)))
    offsets = 0.99 * np.sqrt(rng.random(2000)) * np.exp(2j * np.pi * rng.random(2000))
    rows = np.vstack([middles, middles[rng.integers(20, size=2000)] + np.column_stack([offsets.real, offsets.imag])])
    search = attrs.evolve(load_recipe("kmedoids.yaml").search, objective=summing(Transform(threshold=1.0)))
    assert search.run(Medoids(rows, 20), seed=0).objective == 0
