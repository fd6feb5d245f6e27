import itertools

import attrs
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.spatial.distance import cdist

from vnsframe import VNS, InputError, Iterations, Run, Seconds
from vnsframe_baselines import Abrac, Backbone, Cigc, Nhca
from vnsframe_baselines.abrac import reduced
from vnsframe_cluster import QC, All, KMeans, Means, Medoids, Pam, Random, SiteSearch, SumOfDistances

quick = settings(max_examples=15, derandomize=True, deadline=None, database=None)
seeds, kinds = st.integers(0, 1000), st.sampled_from([Medoids, Means])
ROWS = np.random.default_rng(0).normal(size=(60, 3))


def new_run(problem, seed=0):
    return Run(problem, SumOfDistances(), np.random.default_rng(seed))


def random_backbone(kind, seed):
    weights = np.random.default_rng(seed).integers(0, 4, len(ROWS))
    run = new_run(kind(ROWS, 4, weights=weights), seed)
    return Backbone([Random().build(run) for _ in range(3)])


def solve(method, problem, objective=None, stop=None):
    objective, stop = objective or SumOfDistances(), stop or Iterations(1)
    search = VNS(initial=Random(), neighbourhood=All(), local_search=method, objective=objective, stop=stop)
    return search.run(problem, seed=1)


@attrs.frozen
class Spy(SiteSearch):
    seen: list = attrs.Factory(list)

    def improve(self, solution, sites, run):
        self.seen.append((solution, found := Pam().improve(solution, sites, run)))
        return found


@pytest.mark.parametrize(("target", "field"), [("data", "clients"), ("costs", "weights")])
def test_noise_falls_linearly_and_ends_at_zero(target, field):
    problem, spy = Medoids("blobs-600", 15), Spy()
    solve(Nhca(local_search=spy, noise=0.8, rounds=5, target=target), problem)
    shifts = np.array([getattr(start.problem.space, field) - getattr(problem.space, field) for start, _ in spy.seen])
    sizes = np.sqrt((shifts**2).reshape(5, 600, -1).sum(axis=2).mean(axis=1))
    true = [problem.solution(start.centres).distances.mean() for start, _ in spy.seen]
    assert sizes / (true if target == "data" else 3**-0.5) == pytest.approx([0.8, 0.6, 0.4, 0.2, 0], rel=0.1)
    assert spy.seen[-1][0].problem is problem


def test_nhca_goes_on_from_each_noisy_optimum_and_keeps_the_best_by_the_true_objective():
    problem, spy = Medoids(ROWS, 5), Spy()
    result = solve(Nhca(local_search=spy), problem, QC())
    assert all(np.array_equal(a[1].centres, b[0].centres) for a, b in itertools.pairwise(spy.seen))
    assert result.objective == min(QC().evaluate(problem.solution(found.centres), None) for _, found in spy.seen)


@quick
@given(kinds, seeds)
def test_the_backbone_is_the_true_intersection(kind, seed):
    backbone = random_backbone(kind, seed)
    rows = np.flatnonzero(backbone.problem.space.weights)
    together = {frozenset(j for j in rows if all(o.labels[i] == o.labels[j] for o in backbone.optima)) for i in rows}
    assert sorted(map(sorted, backbone.groups)) == sorted(map(sorted, together))


@quick
@given(kinds, seeds)
def test_the_reduced_instance_has_a_point_for_each_group_and_keeps_the_total_weight(kind, seed):
    backbone = random_backbone(kind, seed)
    weights, small = backbone.problem.space.weights, reduced(backbone)[0].space
    assert small.weights.sum() == weights.sum()
    for group in backbone.groups:
        medoid = ROWS[group[(weights[group] @ cdist(ROWS[group], ROWS[group])).argmin()]]
        middle = medoid if kind is Medoids else np.average(ROWS[group], axis=0, weights=weights[group])
        [point] = np.flatnonzero(np.isclose(small.clients, middle).all(axis=1))
        assert small.weights[point] == weights[group].sum()


@quick
@given(seeds)
def test_cigc_starts_in_the_weightiest_groups(seed):
    backbone = random_backbone(Medoids, seed)
    centres = Cigc().start_from(backbone, new_run(backbone.problem)).centres
    chosen = [w for group, w in zip(backbone.groups, backbone.weights, strict=True) if np.isin(centres, group).any()]
    assert sorted(chosen) == sorted(backbone.weights)[-4:]


def test_abrac_solves_the_reduced_instance_and_then_descends_on_all_the_data():
    problem, spy = Medoids(ROWS, 5), Spy()
    solve(Abrac(local_search=spy, optima=3, restarts=2), problem)
    assert [start.problem is problem for start, _ in spy.seen] == [True] * 3 + [False] * 2 + [True]
    small = min((found for _, found in spy.seen[3:5]), key=lambda solution: solution.cost)
    assert len(small.labels) < len(ROWS)
    assert np.array_equal(small.centre_values, spy.seen[-1][0].centre_values)


HOLED = np.where(np.random.default_rng(1).random(ROWS.shape) < 0.1, np.nan, ROWS)
PROBLEMS = {
    "means": lambda: Means(ROWS, 4),
    "matrix": lambda: Medoids(cdist(ROWS, ROWS), 4, metric="precomputed"),
    "fixed": lambda: Medoids(ROWS, 4, fixed=(3, 7), eligible=np.arange(60) % 2 == 1),
    "all fixed": lambda: Medoids(ROWS, 2, fixed=(3, 7)),
    "missing": lambda: Medoids(HOLED, 4),
    "duplicates": lambda: Medoids([[4], [4], [4], [9], [9]], 3),
    "duplicate means": lambda: Means([[4], [4], [4], [9], [9]], 3),
    "one": lambda: Medoids(ROWS, 1),
}


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("method", [Nhca, Cigc, Abrac])
def test_each_method_gives_a_valid_result_no_worse_than_its_start(method, name):
    problem = PROBLEMS[name]()
    options = {"target": "costs"} if method is Nhca and name in ("matrix", "missing") else {}
    result = solve(method(local_search=KMeans() if "means" in name else Pam(), **options), problem)
    assert result.solution.problem is problem
    assert result.objective == problem.solution(result.solution.centres).total(1) <= result.initial_objective


@pytest.mark.parametrize("method", [Nhca, Cigc, Abrac])
def test_no_descent_starts_once_the_run_has_expired(method):
    spy, run = Spy(), new_run(Medoids(ROWS, 4))
    start = Random().build(run)
    Seconds(0).begin(run)
    assert method(local_search=spy).search(start, All(), 1, run).cost == start.cost
    assert len(spy.seen) <= 1


def test_problems_that_a_method_cannot_take_are_refused():
    with pytest.raises(InputError, match="target: costs"):
        solve(Nhca(), PROBLEMS["matrix"]())
    with pytest.raises(InputError, match="sites to be the clients"):
        solve(Cigc(), Medoids(ROWS, 2, sites=ROWS[:9]))
