"""Dynamic time warping, and what a user's function may declare."""

import itertools
import threading
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import cdist

from vnsframe import InputError
from vnsframe_cluster import Function, Medoids, Metric, VNSKMedoids
from vnsframe_cluster.components.halving import central_sites
from vnsframe_cluster.engine import supplied_layout
from vnsframe_cluster.metrics.warping import Dtw
from vnsframe_cluster.model import series as series_module


def warped(a, b, window=None):
    """By the recurrence itself."""
    least = np.full((len(a) + 1, len(b) + 1), np.inf)
    least[0, 0] = 0
    for i, j in itertools.product(range(len(a)), range(len(b))):
        if window is None or -window - max(len(a) - len(b), 0) < j - i < window + max(len(b) - len(a), 0):
            least[i + 1, j + 1] = np.sum((a[i] - b[j]) ** 2) + min(least[i, j], least[i, j + 1], least[i + 1, j])
    return least[-1, -1] ** 0.5


def walks(ragged, shape=()):
    rng = np.random.default_rng(0)
    return [rng.normal(size=(rng.integers(3, 12) if ragged else 8, *shape)).cumsum(axis=0) for _ in range(14)]


def cost(series):
    return VNSKMedoids(2, metric="dtw", random_state=0).fit(series).inertia_


@pytest.mark.parametrize("window", [None, 1, 3])
@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize("shape", [(), (2,)])
def test_dtw_follows_its_recurrence_and_finds_the_best_medoids(window, ragged, shape):
    series = walks(ragged, shape)
    costs = np.array([[warped(a, b, window) for b in series] for a in series])
    model = VNSKMedoids(2, metric="dtw", metric_params={"window": window}, random_state=0).fit(series)
    np.testing.assert_allclose(model.transform(series), costs[:, model.medoid_indices_])
    assert model.inertia_ == pytest.approx(
        min(costs[:, c].min(axis=1).sum() for c in itertools.combinations(range(14), 2))
    )


def test_series_may_be_padded_strided_whole_numbers_or_a_file(vnsframe):
    series = [np.rint(walk * 10) for walk in walks(ragged=True)]
    padded = pd.DataFrame(map(pd.Series, series)).add_prefix("t")
    forms = [padded, padded.to_numpy(), [s.astype(int).tolist() for s in series], [s.repeat(2)[::2] for s in series]]
    assert [cost(form) for form in forms] == [cost(series)] * 4
    padded.to_csv("series.csv", index=False)
    found = vnsframe.json("cluster series.csv -k 2 --metric dtw --out result")["solution"]
    assert found["cost"] == pytest.approx(cost(series))
    assert vnsframe.json("assign series.csv --using result")["labels"] == found["labels"]


@pytest.mark.parametrize("bad", [[1, np.nan, 2], [np.nan], [], [1, np.inf], ["a"], [[1, 2], [3, 4]]], ids=str)
def test_what_is_no_series_is_refused(bad):
    with pytest.raises(InputError, match=r"Series 3 |same number of values"):
        cost([*walks(ragged=True)[:3], bad])


@given(st.integers(0, 2**32), st.sampled_from([None, 1, 2, 7, 10**30]), st.sampled_from([(), (1,), (3,)]))
def test_series_of_many_lengths_cost_what_dtaidistance_says(seed, window, shape):
    dtw, rng = pytest.importorskip("dtaidistance.dtw"), np.random.default_rng(seed)
    lengths = rng.integers(1, rng.choice([2, 5, 30]), rng.choice([2, 32, 33, 100])) + rng.choice([0, 10])
    series = np.fromiter((rng.normal(size=(length, *shape)) for length in lengths), object)
    flat = [one.reshape(len(one), -1) for one in series]
    expected = dtw.distance_matrix(flat, window=window and min(window, 99), use_c=True, use_ndim=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(series_module, "CELLS_IN_A_CALL", rng.choice([1, 2**22]))
        costs, few = Dtw(window).pairwise(series, series), Dtw(window).pairwise(series[:2], series)
    np.testing.assert_allclose(costs, expected, rtol=1e-12)
    np.testing.assert_array_equal(costs, costs.T)
    np.testing.assert_array_equal(few, costs[:2])


@pytest.mark.parametrize(
    ("length", "window", "speed"), [(63, None, "vectorised"), (64, None, "interpreted"), (200, 5, "vectorised")]
)
def test_planted_shapes_are_found_in_short_series_and_long(length, window, speed):
    rng, groups = np.random.default_rng(0), np.arange(1500) % 3
    phases = np.linspace(0, np.pi, length) + rng.normal(0, 0.05, (1500, 1))
    series = np.sin(phases * (1 + 2 * groups[:, None])) + rng.normal(0, 0.1, phases.shape)
    space = Medoids(series, 3, metric=Dtw(window)).space
    assert space.speed == speed
    best = sum(space.costs(own := np.flatnonzero(groups == g), own).sum(axis=0).min() for g in range(3))
    assert VNSKMedoids(3, metric=Dtw(window), random_state=0).fit(series).inertia_ == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("metric", [Dtw(), Dtw(speed="interpreted"), "canberra"])
def test_threads_share_the_costs_within_n_jobs_and_change_nothing(metric, monkeypatch):
    rows, seen, pairwise = np.random.default_rng(0).normal(size=(1500, 8)).cumsum(axis=1), set(), Metric.pairwise
    monkeypatch.setattr(supplied_layout, "SHORTEST_SHARE", 1e-12)
    monkeypatch.setattr(Metric, "pairwise", lambda *given: seen.add(threading.get_ident()) or pairwise(*given))
    one = VNSKMedoids(5, metric=metric, random_state=0, max_iter=6, n_jobs=1).fit(rows)
    assert len(seen) == 1
    three = VNSKMedoids(5, metric=metric, random_state=0, max_iter=6, n_jobs=3).fit(rows)
    assert len(seen) > 1
    np.testing.assert_array_equal(one.medoid_indices_, three.medoid_indices_)


def test_a_successor_is_judged_by_the_clients_that_it_would_win_as_well():
    """By its own cluster the best is in the middle. But 19 would take the heavy row from the next centre."""
    rows, weights = np.append(np.arange(20.0), [21, 30])[:, None], np.append(np.ones(20), [100, 1000])
    draft = Medoids(rows, 2, weights=weights).solution([9, 21]).edit()
    assert draft.labels[20] == 1
    assert 19 in central_sites(draft, [0], np.arange(22), np.random.default_rng(0))


def test_a_symmetric_function_is_spared_most_second_calls_and_gives_the_same_result():
    points, calls = np.random.default_rng(0).normal(size=(500, 2)) @ [1, 1j], Counter()

    def fit(symmetric):
        def distance(a, b):
            calls[symmetric] += 1
            return abs(a - b)

        return VNSKMedoids(30, metric=Function(distance, symmetric=symmetric), random_state=0).fit(points.tolist())

    np.testing.assert_array_equal(fit(True).medoid_indices_, fit(False).medoid_indices_)
    assert calls[True] < 0.65 * calls[False]


def test_a_function_may_price_a_block_at_once():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    model = VNSKMedoids(4, metric=Function(cdist, {"metric": "cityblock"}, block=True), random_state=0).fit(rows)
    assert model.inertia_ == pytest.approx(VNSKMedoids(4, metric="manhattan", random_state=0).fit(rows).inertia_)


def test_a_model_of_equally_long_series_takes_others():
    model = VNSKMedoids(2, metric="dtw", random_state=0).fit([[0.0, 0, 1], [0, 1, 1], [9, 9, 8], [9, 8, 8]])
    assert model.predict([[9, 9, 9, 8, 8], [0, 1]]).tolist() == model.labels_[[2, 0]].tolist()


def test_metric_params_reach_a_declared_function():
    metric = Function(lambda a, b, times=1: times * abs(a - b).sum(), symmetric=True)
    assert VNSKMedoids(1, metric=metric, metric_params={"times": 5}).fit([[0.0], [1], [3]]).inertia_ == 15
