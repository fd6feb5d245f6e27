import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.datasets import load_digits, load_iris

from vnsframe_cluster import Medoids
from vnsframe_cluster.data.spreads import Column

N = 120
GROUP = np.arange(N) % 3


def normal(*spreads, means=0.0, names=None):
    rows = np.random.default_rng(0).normal(means, spreads, (N, len(spreads)))
    return pd.DataFrame(rows, columns=names.split(",") if names else [f"v{n}" for n in range(len(spreads))])


def scaled(frame, **options):
    return Medoids(frame, 1, **{"scale": "auto"} | options).dataset


def notes(dataset):
    return " ".join(dataset.table.notes)


def test_money_columns_do_not_drown_the_others(vnsframe):
    frame = normal(9000, 6000, 8000, 2, 1, means=[5e4, 2e4, 3e4, 0, 0], names="income,spend,balance,age,visits")
    frame[["age", "visits"]] += np.array([[25, 30], [45, 3], [70, 15]])[GROUP]
    frame.assign(segment=GROUP).to_csv("money.csv", index=False)
    document = vnsframe.json("cluster money.csv -k 3 --label segment")
    unscaled = vnsframe.json("cluster money.csv -k 3 --label segment --scale none")
    assert document["measures"]["adjusted Rand index"] > 0.5 > 0.1 > unscaled["measures"]["adjusted Rand index"]
    assert document["data"]["scale"] == "standard"
    assert "'income' has" in " ".join(document["data"]["notes"])


@pytest.mark.parametrize("factor", [1e-3, 1 / 453.6, 0.01, 0.1, 1000])
def test_the_unit_of_a_named_column_changes_nothing(factor):
    frame = normal(5, 2, 14, 800, means=[44, 17, 200, 4200], names="bill_length_mm,bill_depth_mm,flipper_mm,mass")
    np.testing.assert_allclose(scaled(frame.assign(mass=frame.mass * factor)).values, scaled(frame).values, atol=1e-9)


def unit_rows(frame):
    return frame.div(np.linalg.norm(frame, axis=1), axis=0)


COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(30 / np.arange(1, 41) ** 1.5, (N, 40))).add_prefix("word")
PIXELS = load_digits(as_frame=True).data[:300]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (PIXELS, "range from 0 to 16"),
        (load_iris(as_frame=True).data, "all lengths"),
        (normal(1, 3, names="Sepal.Width,petalLength"), "all lengths"),
        (normal(1, 3, names="fat_g,sugar_g"), "one unit"),
        (PIXELS.iloc[:, :16] * np.linspace(1, 2, 16), "one kind"),
        (unit_rows(normal(1e-6, 1, 30, 2)), "length 1"),
        (normal(*[1e-8] * 3, *np.linspace(1, 3, 60)), "one kind"),
        (normal(40, 9, 1, names="PC1,PC2,PC3"), "embedding"),
        (normal(40_000, 900, means=[4e5, 5e6], names="X_m,Y_m"), "coordinates"),
        (normal(40_000, 9, names="easting,northing"), "coordinates"),
        (normal(*np.linspace(1, 2, 12), names="jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec"), "one kind"),
        (unit_rows(normal(1, 9, 0.1, names="sand,silt,clay")) ** 2 * 100, "shares"),
        (COUNTS, "counts"),
        (normal(1, 0, names="age,year"), "no two columns"),
    ],
)
def test_columns_that_share_a_scale_keep_it_and_the_notes_say_why(frame, reason):
    dataset = scaled(frame)
    assert dataset.schema.scale == "none"
    assert reason in notes(dataset)


@pytest.mark.parametrize(
    "frame",
    [
        normal(14, 26, 25, means=50, names="age,income,score"),
        normal(1, 30, names="x1,x2"),
        normal(1, 5000, names="x,y"),
        normal(9000, 20, names="income_usd,fee_usd"),
        normal(1, 3, names="length_m,width_cm"),
        normal(*[9000] * 12, 10, 2, names="a,b,c,d,e,f,g,h,i,j,k,l,age,visits"),
        normal(*[1.4] * 12, 8, means=3, names="a,b,c,d,e,f,g,h,i,j,k,l,tenure"),
        normal(*[0.008] * 3, *[10] * 8),
        PIXELS.assign(income=np.arange(300) * 170),
        COUNTS.assign(income=np.arange(N) * 170),
    ],
)
def test_other_columns_are_standardised(frame):
    dataset = scaled(frame)
    assert dataset.schema.scale == "standard"
    assert "Standardised" in notes(dataset)


@pytest.mark.parametrize("metric", ["braycurtis", "jensenshannon", "jaccard", "gower"])
def test_a_metric_on_raw_values_gets_them(metric):
    frame = normal(300, 1, 2, names="oak,ash,elm").abs() + 1
    dataset = scaled(frame, metric=metric)
    np.testing.assert_array_equal(dataset.values, frame)
    assert "Not scaled" in notes(dataset)


def test_columns_shared_with_separate_sites_are_a_place():
    frame = normal(40_000, 200, names="rechts,hoch")
    scales = [Medoids(frame, 2, scale="auto", sites=sites).dataset.schema.scale for sites in (frame[:9], None)]
    assert scales == ["none", "standard"]


SHARES = np.random.default_rng(0).dirichlet([1] * 5, N)


@pytest.mark.parametrize("scale", ["auto", "standard", "robust", "minmax"])
@pytest.mark.parametrize(
    "constant",
    [SHARES.sum(1), SHARES.sum(1) * 1e20, SHARES.sum(1) - 1, SHARES.astype("f4").sum(1), SHARES.round(6).sum(1)],
)
def test_a_computed_constant_is_not_stretched_into_a_feature(constant, scale):
    assert np.ptp(constant) > 0
    dataset = scaled(normal(1, 900, names="age,spend").assign(total=constant.astype(float)), scale=scale)
    assert np.ptp(dataset.values[:, 2]) < 2e-6
    assert "no help in telling rows apart: total" in notes(dataset)


@pytest.mark.parametrize("values", [1.7e9 + GROUP, 51.5 + SHARES[:, 0] * 1e-5, SHARES[:, 0] * 1e-19])
def test_small_true_differences_are_kept(values):
    assert Column.of("a", values, None).deviation == pytest.approx(values.std(), abs=0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-9, 9) | st.just(np.nan), st.integers(0, 4)), min_size=1, max_size=12))
def test_a_weight_is_that_many_copies(cells):
    values, weights = np.array([*cells, (1, 1)], float).T
    weighted, copies = Column.of("a", values, weights), Column.of("a", values.repeat(weights.astype(int)), None)
    for scale in ("standard", "robust", "minmax"):
        assert weighted.scaled_by(scale) == pytest.approx(copies.scaled_by(scale))


def test_a_row_without_weight_has_no_say_in_the_decision():
    frame = normal(1, 2).assign(people=1)
    frame.loc[0] = [1e6, 0, 0]
    assert scaled(frame, weight="people").schema.scale == "none"


def test_a_column_that_repeats_another_is_named():
    frame = normal(15, 10, means=[80, 170], names="kg,cm")
    assert "'lb' repeats 'kg'" in notes(scaled(frame.assign(lb=(frame.kg * 2.2046).round())))


def test_far_groups_do_not_make_columns_repeats():
    assert "repeats" not in notes(scaled(normal(1, 1).add(1000 * GROUP, axis=0)))


def test_a_problem_scales_by_weights_that_come_as_an_array():
    rng = np.random.default_rng(0)
    frame, counts = pd.DataFrame(rng.lognormal(size=(40, 2)) * [1, 900], columns=["u", "v"]), rng.integers(1, 5, 40)
    weighted = Medoids(frame, 2, scale="standard", weights=counts).space.clients
    np.testing.assert_allclose(weighted.repeat(counts, axis=0).std(axis=0), 1)
