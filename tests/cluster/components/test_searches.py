"""What holds for every searcher, neighbourhood, objective and start."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from scipy.spatial.distance import cdist

import vnsframe_cluster as cluster
from tests.cluster.instances import (
    METRICS,
    VECTOR_METRICS,
    assert_draft_holds,
    instances,
    means_problems,
    new_run,
    summing,
    transforms,
)
from vnsframe import VNS, Iterations
from vnsframe.components.descent import BestImprovement, FirstImprovement
from vnsframe.recipes.recipe import load_search
from vnsframe.testing import check_component
from vnsframe_cluster import All, Knn, Means, Medoids, SumOfDistances, SumOfSquares

SEARCHERS = [
    cluster.Pam(),
    cluster.Pam("best"),
    cluster.Clarans(),
    cluster.KMedoids(),
    cluster.KMeans(),
    cluster.Settle(),
]
NEIGHBOURHOODS = [
    All(),
    Knn(3),
    Knn(2, growth=2),
    Knn(radius=2.0, growth=2),
    Knn(4, scope="neighbours"),
    cluster.Pool(),
]
OBJECTIVES = [cluster.QC(), SumOfDistances(), SumOfSquares(), cluster.DaviesBouldin(), cluster.MedoidSilhouette()]
INNER = VNS(initial=cluster.KMeansPlusPlus(), shake=cluster.Jump(), stop=Iterations(3))
STARTS = [
    cluster.Random(),
    cluster.KMeansPlusPlus(),
    cluster.Build(),
    cluster.Given([0]),
]
STAGED = [cluster.Sample(INNER, 10), cluster.Decompose(INNER, 2, rounds=2), cluster.Exhaustive(1e6), cluster.Reach(1e5)]
SHAKES = [cluster.Swap(), cluster.Jump(), cluster.Probe(), cluster.Kick(), cluster.Relax(steps=12)]


def named(components):
    return pytest.mark.parametrize("component", components, ids=lambda component: component.name)


def suitable(data, searcher, neighbourhood):
    metrics = VECTOR_METRICS if searcher.name == "kmeans" else METRICS
    instance = data.draw(instances(metrics, separate_sites=getattr(neighbourhood, "scope", "data") == "data"))
    assume(instance.problem.space.relates_sites)
    return instance


def assert_valid(instance, solution):
    centres = solution.centres
    assert len(set(centres)) == instance.problem.n_clusters
    assert set(instance.problem.fixed) <= set(centres) <= set(range(instance.costs.shape[1]))
    nearest = instance.costs[:, centres].min(axis=1)
    close = {"atol": 1e-7 * instance.costs.max() + 1e-12}
    np.testing.assert_allclose(instance.costs[np.arange(len(nearest)), centres[solution.labels]], nearest, **close)
    np.testing.assert_allclose(solution.distances, nearest, **close)
    assert_draft_holds(instance, solution.edit())


@named(SEARCHERS)
@given(data=st.data(), neighbourhood=st.sampled_from(NEIGHBOURHOODS), objective=st.sampled_from(OBJECTIVES))
def test_a_run_is_valid_repeatable_and_no_worse_than_its_start(component, data, neighbourhood, objective):
    instance = suitable(data, component, neighbourhood)
    search = VNS(
        initial=cluster.Random(),
        neighbourhood=neighbourhood,
        local_search=component,
        objective=objective,
        stop=Iterations(4),
    )
    seen = []
    first = search.run(instance.problem, seed=1, callbacks=[lambda _, run: seen.append(run.current.value)])
    second = search.run(instance.problem, seed=1)
    assert first.history[-1].value == min(seen, default=first.history[0].value) <= first.history[0].value
    start = cluster.Random().build(new_run(instance.problem, seed=1))
    assert first.objective <= first.initial_objective == objective.exact(start, new_run(instance.problem))
    np.testing.assert_array_equal(first.solution.centres, second.solution.centres)
    assert_valid(instance, first.solution)


@pytest.mark.parametrize("neighbourhood", NEIGHBOURHOODS, ids=repr)
@named(SEARCHERS)
@given(data=st.data())
def test_a_searcher_keeps_to_its_region_and_leaves_its_start_alone(component, neighbourhood, data):
    instance = suitable(data, component, neighbourhood)
    start = instance.start()
    before = start.edit()
    nearest, losses = before.nearest, before.losses
    region = neighbourhood.region(start, 1, new_run(instance.problem))
    found = component.search(start, neighbourhood, 1, new_run(instance.problem))
    assert set(found.centres) <= {*region.sites, *start.centres}
    assert region.clients is not None or found.cost <= start.cost + instance.rounding
    np.testing.assert_array_equal(start.edit().nearest, nearest)
    np.testing.assert_array_equal(start.edit().losses, losses)
    assert_valid(instance, found)


@named([cluster.Pam(), cluster.Pam("best"), FirstImprovement(), BestImprovement()])
@given(data=st.data(), instance=instances())
def test_no_single_swap_improves_an_unrestricted_descent_under_any_transform(component, data, instance):
    transform = data.draw(transforms(instance))
    found = component.search(instance.start(), All(), 1, new_run(instance.problem, summing(transform)))
    charged = instance._replace(costs=transform(instance.costs))
    assert charged.best_swap(found.centres) >= charged.cost(found.centres) - 3 * charged.rounding


def test_classical_pam_follows_the_brute_force_descent():
    rows = np.random.default_rng(0).normal(size=(60, 3))
    costs, centres = cdist(rows, rows), [0, 1, 2, 3]
    found = cluster.Pam("best").search(start := Medoids(rows, 4).solution(centres), All(), 1, new_run(start.problem))
    while True:
        swaps = [[*centres[:slot], site, *centres[slot + 1 :]] for slot in range(4) for site in range(60)]
        best = min([centres, *swaps], key=lambda centres: costs[:, centres].min(axis=1).sum())
        if best == centres:
            break
        centres = best
    assert found.centres.tolist() == centres


def test_build_follows_the_greedy_rule():
    rows = np.random.default_rng(1).normal(size=(400, 3))
    costs, centres = cdist(rows, rows), []
    for _ in range(8):
        nearest = costs[:, centres].min(axis=1, initial=np.inf)
        centres.append(np.minimum(costs, nearest[:, None]).sum(axis=0).argmin())
    assert cluster.Build().build(new_run(Medoids(rows, 8))).centres.tolist() == centres


@named(STARTS)
@given(instance=instances())
def test_a_start_is_valid(component, instance):
    assert_valid(instance, component.build(new_run(instance.problem)))


@named(STAGED)
@given(instance=instances())
def test_each_stage_is_valid_and_the_result_is_no_worse_than_the_start(component, instance):
    start = instance.start()
    for stage in component.stages(start, None, 1, new_run(instance.problem)):
        assert_valid(instance, stage)
    assert component.search(start, None, 1, new_run(instance.problem)).cost <= start.cost + instance.rounding


@named(SHAKES)
@given(instance=instances(), k=st.integers(1, 2))
def test_a_shaken_solution_is_valid(component, instance, k):
    assert_valid(instance, component.draw(instance.start(), k, new_run(instance.problem)))


@given(instances(), st.integers(1, 5))
def test_decomposition_never_loses_and_ignores_the_number_of_threads(instance, centres):
    each = VNS(shake=cluster.Jump(), neighbourhood=All(), local_search=cluster.Settle(), stop=Iterations(3))
    search = VNS(local_search=cluster.Decompose(each, centres), objective=SumOfDistances(), stop=Iterations(1))
    start = instance.start()
    [found] = search.local_search.stages(start, None, 1, new_run(instance.problem))
    assert found.cost <= start.cost + instance.rounding
    assert_valid(instance, found)
    alone, together = (search.run(instance.problem, seed=0, start=start, threads=threads) for threads in (1, 2))
    np.testing.assert_array_equal(alone.solution.centres, together.solution.centres)


@given(instances())
def test_the_default_recipe_finds_the_optimum_of_small_problems(instance):
    problem, n_sites = instance.problem, instance.costs.shape[1]
    assume(n_sites <= 33 and problem.n_clusters <= 3)
    found = load_search("kmedoids.yaml", Medoids).run(problem, seed=0).solution
    choices = [c for c in itertools.combinations(range(n_sites), problem.n_clusters) if set(problem.fixed) <= set(c)]
    assert found.cost == pytest.approx(min(instance.cost(list(centres)) for centres in choices), abs=instance.rounding)


def assert_valid_means(solution):
    problem = solution.problem
    squares = cdist(problem.data, solution.centres, "sqeuclidean")
    np.testing.assert_allclose(squares[np.arange(len(squares)), solution.labels], squares.min(axis=1), atol=1e-12)
    assert solution.cost == pytest.approx(problem.weights @ squares.min(axis=1))
    assert solution.edit().cost == pytest.approx(solution.cost, rel=1e-5, abs=1e-8 * np.ptp(problem.data) ** 2)


@named([cluster.KMeans(), cluster.Hartigan(tolerance=0)])
@given(problem=means_problems(), start=st.sampled_from([*STARTS, cluster.Merge()]))
def test_a_descent_of_free_centres_ends_on_the_means(component, problem, start):
    start = start.build(new_run(problem))
    found = component.search(start, All(), 1, new_run(problem))
    assert_valid_means(start)
    assert_valid_means(found)
    assert found.cost <= start.cost * (1 + 1e-6) + 1e-12
    labels = found.edit().labels
    for slot in np.unique(labels[problem.weights > 0]):
        mean = np.average(problem.data[labels == slot], 0, problem.weights[labels == slot])
        np.testing.assert_allclose(found.centres[slot], mean, atol=1e-6)


def test_hartigan_makes_a_move_that_lloyd_cannot():
    problem = Means([[0.0], [2.0], [3.2]], 2)
    stuck = cluster.KMeans().search(problem.solution([[1.0], [3.2]]), All(), 1, new_run(problem))
    assert stuck.cost == pytest.approx(2)
    assert cluster.Hartigan().search(stuck, All(), 1, new_run(problem)).cost == pytest.approx(0.72)


def test_lloyds_steps_equal_scikit_learns():
    from sklearn.cluster import KMeans

    rows = np.random.default_rng(0).normal(size=(500, 4))
    problem = Means(rows, 7)
    found = cluster.KMeans().search(problem.solution(rows[:7]), All(), 1, new_run(problem))
    np.testing.assert_allclose(found.centres, KMeans(7, init=rows[:7], tol=0).fit(rows).cluster_centers_, atol=1e-9)


@given(means_problems(), st.sampled_from([cluster.Jump(), cluster.Swap()]), st.sampled_from(NEIGHBOURHOODS[:5]))
def test_a_run_with_free_centres_is_valid(problem, shake, neighbourhood):
    inner = VNS(shake=shake, neighbourhood=neighbourhood, local_search=cluster.Hartigan(), stop=Iterations(5))
    search = VNS(
        initial=cluster.Random(), local_search=cluster.Decompose(inner, 4), objective=SumOfSquares(), stop=Iterations(2)
    )
    result = search.run(problem, seed=0)
    assert result.objective <= result.initial_objective
    assert_valid_means(result.solution)
    assert_valid_means(inner.search(result.solution, None, 1, new_run(problem, SumOfSquares())))


@named(
    [
        *SEARCHERS,
        *NEIGHBOURHOODS,
        *OBJECTIVES,
        *STARTS,
        *SHAKES,
        *STAGED,
        cluster.Escalate(),
        cluster.Wander(),
        cluster.Converged(),
    ]
)
def test_each_component_keeps_the_contract_of_its_kind(component):
    problem = Medoids("blobs-45", 4)
    check_component(
        component, problem=problem, initial=cluster.Random(), objective=SumOfDistances(), neighbourhood=Knn(4)
    )


@named([cluster.KMeans(), cluster.Hartigan(), cluster.Merge(), cluster.Jump(), All()])
def test_each_component_for_free_centres_keeps_the_contract_of_its_kind(component):
    check_component(
        component, problem=Means("blobs-45", 4), initial=cluster.Random(), objective=SumOfSquares(), neighbourhood=All()
    )
