"""The caches and prices of drafts, against recomputation from a plain matrix."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from tests.cluster.instances import (
    VECTOR_METRICS,
    assert_draft_holds,
    instances,
    means_problems,
    new_run,
    summing,
    transforms,
)
from vnsframe import InputError, Run
from vnsframe_cluster import Means, Medoids, Random, SumOfSquares
from vnsframe_cluster.engine import blocks
from vnsframe_cluster.model import solutions


def drafted(data, instance):
    return instance.start().edit(new_run(instance.problem, summing(data.draw(transforms(instance)))))


def random_move(draft, rng):
    """A swap, an opening or a closing, if the one that is drawn can be made."""
    problem, kind = draft.problem, rng.integers(3)
    free, slots = draft.closed(problem.space.candidates), range(problem.n_fixed, problem.n_clusters)
    if kind == 0 and len(free) and slots:
        draft.swap(rng.choice(slots), rng.choice(free))
    elif kind == 1 and len(free) and problem.n_clusters < len(problem.space.candidates):
        draft.open(rng.choice(free))
    elif kind == 2 and slots and problem.n_clusters > 1:
        draft.close(rng.choice(slots))


@given(st.data(), instances())
def test_caches_equal_a_recomputation_after_any_moves(data, instance):
    draft = drafted(data, instance)
    for _ in range(8):
        assert_draft_holds(instance, draft)
        random_move(draft, instance.rng)
    assert len(set(draft.centres)) == draft.freeze().problem.n_clusters


@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
def test_opening_and_closing_cross_a_group_of_slots(metric):
    draft = Medoids("blobs-200", 30, metric=metric).solution(range(30)).edit()
    for step in [*(lambda site=site: draft.open(site) for site in range(50, 55)), *[lambda: draft.close(3)] * 5]:
        step()
        assert draft.cost == pytest.approx(draft.problem.solution(draft.centres).cost)
    assert draft.centres.tolist() == [0, 1, 2, 50, *range(4, 30)]


@given(st.data(), instances())
def test_every_price_equals_the_recomputed_change(data, instance):
    draft, problem = drafted(data, instance), instance.problem
    costs, centres, sites = draft.transform(instance.costs), draft.centres, draft.closed(problem.space.candidates)[:12]
    rounding = 3e-6 * instance.weights.sum() * costs.max() + 1e-12

    def change(others):
        return instance.weights @ (costs[:, others].min(axis=1) - costs[:, centres].min(axis=1))

    np.testing.assert_allclose(draft.gains(sites), [-change([*centres, site]) for site in sites], atol=rounding)
    slots = range(problem.n_fixed, problem.n_clusters)
    changes = np.array([[change([*np.delete(centres, slot), site]) for site in sites] for slot in slots])
    for slot, expected in zip(slots, changes, strict=True):
        np.testing.assert_allclose(draft.swap_changes(slot, sites), expected, atol=rounding)
    if slots:
        np.testing.assert_allclose(draft.best_swaps(sites)[1], changes.min(axis=0), atol=rounding)


@given(st.data(), instances())
def test_a_solution_outlives_all_that_is_made_from_it_or_discarded_beside_it(data, instance):
    run = new_run(instance.problem, summing(data.draw(transforms(instance))))
    kept = [instance.start()]
    for _ in range(12):
        draft = kept[instance.rng.integers(len(kept))].edit(run)
        for _ in range(2):
            random_move(draft, instance.rng)
            kept = [*kept[instance.rng.integers(2) :][-2:], draft.freeze()]
            draft.try_swaps(draft.problem.space.candidates[:3])
    for solution in kept:
        np.testing.assert_array_equal(solution.edit(run).centres, solution.centres)
        assert_draft_holds(instance, solution.edit(run))


@given(means_problems(), st.integers(0, 99))
def test_free_centres_can_be_swapped_opened_and_closed(problem, seed):
    run = new_run(problem, SumOfSquares(), seed)
    start = Random().build(run)
    draft, centres = start.edit(run), start.centres.copy()
    for _ in range(4):
        random_move(draft, run.rng)
        draft.refine(passes=2)
        assert draft.cost == pytest.approx(draft.freeze().cost, rel=1e-5, abs=1e-6 * np.ptp(problem.data) ** 2)
    np.testing.assert_array_equal(start.edit(run).centres, centres)


@pytest.mark.parametrize("kind", [Medoids, Means])
def test_nothing_public_on_a_solution_can_change_it(kind):
    solution = kind("blobs-60", 3).solution_at(np.arange(3))
    for name in (name for name in dir(solution) if not name.startswith("_")):
        if isinstance(array := getattr(solution, name), np.ndarray):
            assert not array.flags.writeable or array is not getattr(solution, name)
        with pytest.raises(AttributeError):
            setattr(solution, name, None)
    methods = {name for name in dir(solution) if not name.startswith("_") and callable(getattr(solution, name))}
    assert methods == {"best_swaps", "edit", "require_feasible", "swap", "total", "warn_of_duplicates"}
    draft, cost = solution.edit(), solution.edit().cost
    for name in ("centres", "places", "labels", "nearest", "second", "losses", "open_sites", "site_slots"):
        getattr(draft, name)[:] = 0
    solution.swap(0, 9)
    assert solution.edit().cost == cost == pytest.approx(solution.cost)
    assert pickle.loads(pickle.dumps(solution)).cost == copy.deepcopy(solution).cost == solution.cost


@pytest.mark.parametrize(
    "move",
    [
        lambda draft: draft.swap(0, 9),
        lambda draft: draft.swap(3, 9),
        lambda draft: draft.swap(1, 2),
        lambda draft: draft.swap(1, -1),
        lambda draft: draft.swap(1, 59),
        lambda draft: draft.open(1),
        lambda draft: draft.close(0),
        lambda draft: draft.try_swaps([59]),
        lambda draft: draft.try_swaps([9], [0]),
        lambda draft: draft.best_swaps([60]),
        lambda draft: draft.gains([0.5]),
    ],
)
def test_a_move_that_breaks_the_problems_rules_is_refused(move):
    draft = Medoids("blobs-60", 3, fixed=[0], eligible=np.arange(60) < 59).solution([1, 2]).edit()
    with pytest.raises(InputError):
        move(draft)
    assert draft.centres.tolist() == [0, 1, 2]


@given(instances((*VECTOR_METRICS, "canberra", "function")), st.integers(1, 50))
def test_neighbours_are_the_nearest_sites_that_are_not_centres(instance, count):
    solution, space = instance.start(), instance.problem.space
    free = np.setdiff1d(np.arange(instance.costs.shape[1]), solution.centres)
    apart = space.between(np.arange(instance.costs.shape[1]), solution.centres)
    for slot, found in enumerate(solution.edit().near_centres(count)):
        found = found[found >= 0]
        assert len(set(found)) == len(found)
        assert set(found) <= set(free)
        expected = np.sort(apart[free, slot])[:count]
        np.testing.assert_allclose(np.sort(apart[found, slot]), expected, atol=1e-6 * apart.max() + 1e-12)


@given(instances())
def test_labels_that_are_confirmed_from_the_caches_equal_those_found_afresh(instance):
    solution, space = instance.start(), instance.problem.space
    labels, distances = solution.problem.assign(space.clients, solution.centre_values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solutions, "LEAST_WORK_TO_CONFIRM", 0)
        patch.setattr(solutions, "LEAST_CLIENTS_TO_CONFIRM", 0)
        solution.edit()
        np.testing.assert_array_equal(solution.labels, labels)
    np.testing.assert_allclose(solution.distances, distances, rtol=1e-12)


def test_labels_are_exact_where_single_precision_cannot_tell_two_centres_apart(monkeypatch):
    monkeypatch.setattr(solutions, "LEAST_WORK_TO_CONFIRM", 0)
    monkeypatch.setattr(solutions, "LEAST_CLIENTS_TO_CONFIRM", 0)
    rng = np.random.default_rng(0)
    rows = np.column_stack([0.5 + rng.normal(0, 1e-9, 500), rng.random(500)])
    solution = Means(rows, 2).solution([[0.0, 0.5], [1.0, 0.5]])
    solution.edit()
    np.testing.assert_array_equal(solution.labels, rows[:, 0] > 0.5)


@given(instances(VECTOR_METRICS), st.integers(1, 2))
def test_caches_that_are_filled_in_blocks_on_any_threads_are_the_same(instance, threads):
    assume(len(instance.weights) > 64)
    run = Run(instance.problem, SumOfSquares(), instance.rng, threads)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "LEAST_BLOCK", 1)
        assert_draft_holds(instance, instance.start().edit(run))


@given(instances(("euclidean", "canberra")), st.integers(20, 60))
def test_a_sample_has_each_clients_weight_on_average(instance, size):
    draft = instance.start().edit()
    samples = np.array([draft.sample(size, instance.rng) for _ in range(200)])
    assert np.count_nonzero(samples, axis=1).max() <= size
    assert not samples[:, instance.weights == 0].any()
    assert samples.mean(axis=0) @ draft.nearest == pytest.approx(draft.cost, rel=0.05, abs=instance.rounding)
    assert samples.mean(axis=0).sum() == pytest.approx(instance.weights.sum(), rel=0.05)
