import itertools
import json
import tracemalloc

import attrs
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from tests.cluster.instances import instances, new_run, summing, transforms
from vnsframe import InputError, Iterations, Seconds, load_search
from vnsframe_cluster import QC, Means, Medoids, SumOfDistances, VNSKMedoids, lower_bound, proven_gap
from vnsframe_cluster.model import proof


def optimum(costs, weights, k, fixed=(), sites=None):
    """By brute force, over the clients that have weight and that some site reaches."""
    sites = range(costs.shape[1]) if sites is None else sites
    kept = (weights > 0) & np.isfinite(costs[:, [*sites, *fixed]]).any(axis=1)
    choices = itertools.combinations([site for site in sites if site not in fixed], k - len(fixed))
    return min((weights[kept] @ costs[kept][:, [*fixed, *own]].min(axis=1), [*fixed, *own]) for own in choices)


def relaxed_optimum(problem):
    """That of the linear programme, which is the most that any bids prove."""
    space = problem.space
    costs = space.clients[:, space.eligible]
    kept = (space.weights > 0) & np.isfinite(costs).any(axis=1)
    (n, m), costs, unit = costs[kept].shape, costs[kept] * space.weights[kept, None], space.largest or 1
    served = np.block([[np.eye(n).repeat(m, 1), np.zeros((n, m))], [np.zeros(n * m), np.ones(m)]])
    only_if_open = np.hstack([np.eye(n * m), -np.tile(np.eye(m), (n, 1))])
    ranges = [(0, int(cost < np.inf)) for cost in costs.flat] + [(int(j in problem.fixed), 1) for j in space.candidates]
    prices, totals = np.append(np.nan_to_num(costs, posinf=0) / unit, np.zeros(m)), [*[1] * n, problem.n_clusters]
    return linprog(prices, only_if_open, np.zeros(n * m), served, totals, ranges).fun * unit


def ascended(solution, objective=None):
    """The gap as a problem that is too large to enumerate gets it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proof, "ENUMERATION", 0)
        return proven_gap(solution.problem.solution(solution.centres), objective)


def solved(problem):
    return load_search("kmedoids.yaml", Medoids).run(problem, seed=0).solution


@st.composite
def matrices(draw):
    """Small problems with whole or other costs, weights, fixed and barred sites, and unreachable pairs."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    costs = rng.random((draw(st.integers(5, 40)), 11)) ** 2 * draw(st.sampled_from([1e-6, 1, 9, 1e7]))
    costs = costs.round() if draw(st.booleans()) else costs
    costs[rng.random(costs.shape) < draw(st.sampled_from([0, 0.25]))] = np.inf
    costs[0] = np.inf if draw(st.booleans()) else costs[0]
    weights = np.append(rng.integers(0, 4, len(costs) - 1), 1) * draw(st.sampled_from([1, 0.3]))
    k, fixed = draw(st.integers(2, 5)), (7, 2)[: draw(st.integers(0, 2))]
    problem = Medoids(costs, k, metric="precomputed", weights=weights, fixed=fixed, eligible=np.arange(11) > 0)
    return problem, *optimum(costs, weights, k, fixed, range(1, 11)), rng


@settings(max_examples=40, derandomize=True, deadline=None)
@given(matrices())
def test_no_bids_prove_more_than_the_optimum(drawn):
    problem, least, centres, rng = drawn
    bids = np.minimum(problem.solution(centres).distances, problem.space.largest)
    for noise in (0, 0.1, 1):
        assert proof.bound_of(problem, bids * rng.lognormal(0, noise, len(bids)), new_run(problem)) <= least


@settings(max_examples=25, derandomize=True, deadline=None)
@given(matrices())
def test_a_gap_holds_the_optimum(drawn):
    problem, least, centres, rng = drawn
    best, other = (
        problem.solution(centres),
        problem.solution(rng.choice([1, 3, 4, 5, 6], len(centres) - problem.n_fixed, False)),
    )
    if least == np.inf:
        assert proven_gap(best) is None
        return
    assert proven_gap(best).optimal
    assert 0.95 * relaxed_optimum(problem) <= ascended(best).bound <= least
    for gap in filter(None, [proven_gap(other), ascended(other)]):
        assert gap.bound <= least <= gap.cost * (1 + 1e-12)
        assert gap.cost == other.cost


@settings(max_examples=15, derandomize=True, deadline=None)
@given(instances(), st.data())
def test_a_bound_holds_under_any_metric_and_transform(instance, data):
    transform, start = data.draw(transforms(instance)), instance.start()
    instance = instance._replace(costs=transform(instance.costs))
    if gap := ascended(start, summing(transform)):
        assert gap.cost == pytest.approx(instance.cost(start.centres), abs=instance.rounding)
        assert gap.bound <= instance.best_swap(start.centres) + 1e-6 * instance.rounding
    assert gap or instance.problem.space.speed != "compiled"

    problem, weights, bids = instance.problem, instance.weights, instance.costs[:, start.centres].min(axis=1)
    earnings = weights @ np.maximum(bids[:, None] - instance.costs, 0)
    richest = np.sort(np.delete(earnings, problem.fixed))[::-1][: problem.n_clusters - problem.n_fixed]
    expected = max(weights @ bids - earnings[list(problem.fixed)].sum() - richest.sum(), 0)
    found = proof.bound_of(problem, bids, new_run(problem, summing(transform)))
    assert found == pytest.approx(expected, abs=instance.rounding)


@pytest.mark.parametrize(("weight", "cost", "whole"), [(1, 1, True), (1, 1.01, False), (1.01, 1, False)])
def test_a_bound_is_rounded_up_only_if_every_cost_is_whole(weight, cost, whole):
    costs = np.array([[0, 3, 3], [3, 0, 3], [3, 3, 0], [cost, 2, 2]], float)
    problem = Medoids(costs, 1, metric="precomputed", weights=[1, 1, 1, weight])
    bound = proof.bound_of(problem, np.array([1.25, 1.25, 1.25, 0]), new_run(problem))
    assert bound == (4 if whole else pytest.approx(3.51))


@pytest.mark.parametrize("k", [1, 6])
def test_an_optimum_with_real_costs_is_proved_without_enumeration(k):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 2)) + rng.normal(0, 9, (6, 2)).repeat(50, 0)
    assert ascended(solved(Medoids(rows, k, weights=rng.random(300)))).wording == "optimal"


class Charged(SumOfDistances):
    def evaluate(self, solution, run):
        return super().evaluate(solution, run) - solution.centres.sum()


def test_there_is_no_gap_where_the_bound_would_not_hold():
    rows = np.random.default_rng(0).random((40, 2))
    for problem in (Means(rows, 3), Medoids(rows, 3, outliers=4), Medoids(rows, 3, size_max=15)):
        assert proven_gap(problem.solution_at(np.arange(3))) is None
    for objective in (QC(), Charged()):
        assert lower_bound(Medoids(rows, 3).solution(range(3)), objective) is None


def test_a_large_problem_gets_a_bound_only_if_asked_and_holds_no_matrix():
    rows = np.random.default_rng(0).random((30_000, 2))
    assert proven_gap(Medoids(rows, 3).solution(range(3))) is None
    solution = solved(Medoids(rows[:4000], 5))
    tracemalloc.start()
    bound, peak = lower_bound(solution), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.99 * solution.cost < bound <= solution.cost
    assert peak < 4000**2


def test_the_estimator_has_a_bound_if_asked():
    rows = np.random.default_rng(0).random((14, 2))
    model = VNSKMedoids(3, bound=True, max_iter=0, init="random", random_state=0).fit(rows)
    assert model.lower_bound_ == pytest.approx(optimum(cdist(rows, rows), np.ones(14), 3)[0])
    assert model.lower_bound_ < model.inertia_
    with pytest.warns(UserWarning, match="no lower bound, since the problem has limits"):
        assert model.set_params(outliers=2).fit(rows).lower_bound_ is None
    assert not hasattr(model.set_params(bound=False).fit(rows), "lower_bound_")
    with pytest.raises(InputError, match="2,000,000 × 2,000,000 pairs"):
        VNSKMedoids(3, bound=True).fit(np.zeros((2_000_000, 1)))


@pytest.mark.parametrize(("n_rows", "k"), [(12, 3), (150, 12), (150, 150)])
def test_a_search_with_a_time_budget_ends_once_it_has_proved_its_optimum(n_rows, k):
    rows = np.random.default_rng(1).random((n_rows, 2))
    search = attrs.evolve(load_search("kmedoids.yaml", Medoids), stop=[Seconds(600), Iterations(5000)])
    result = search.run(Medoids(rows, k), seed=0)
    assert result.iterations < 5000
    assert proven_gap(result.solution, seconds=0 if n_rows > 12 else 1).optimal
    assert attrs.evolve(search, stop=Iterations(50)).run(Medoids(rows, k), seed=0).iterations == 50


def test_run_shows_the_gap_and_stores_it(vnsframe, tmp_path):
    printed = vnsframe("run kmedoids.yaml --set problem.data=iris --set problem.n_clusters=3 --out out").out
    assert "The result is optimal." in printed
    stored = json.loads((tmp_path / "out/result.json").read_text())
    assert (stored["optimal"], stored["lower_bound"]) == (True, pytest.approx(stored["objective"]))
