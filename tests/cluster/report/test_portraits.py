import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from vnsframe.output import percent
from vnsframe_cluster import cluster
from vnsframe_cluster.data import TableOptions, load
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.report.columns import column_profiles
from vnsframe_cluster.report.grouping import Groups
from vnsframe_cluster.report.portraits import portraits

NUMBER = r"(-?[0-9][0-9,]*(?:\.[0-9]+)?(?:e[-+][0-9]+)?)"


def descriptions(frame, labels, weights=None, metric="gower", **options):
    dataset, k = load(frame, TableOptions(**options), as_metric(metric)), max(labels) + 1
    groups = Groups(np.array(labels), k, weights)
    rows = groups.lowest_rows(np.zeros(len(labels)))
    return [own.description for own in portraits(column_profiles(dataset, groups), rows, None)]


def number(text):
    return pytest.approx(float(text.replace(",", "")), rel=6e-4, abs=1e-12)


@given(st.integers(0, 999), st.integers(2, 6), st.booleans(), st.sampled_from([0, 1e7]))
def test_every_claim_of_a_description_holds_in_the_data(seed, k, weighted, offset):
    rng = np.random.default_rng(seed)
    labels = np.append(np.arange(k), rng.integers(-1, k, 150))
    shifted = rng.normal(size=(len(labels), 3)) * rng.uniform(0.05, 1, 3) + rng.normal(size=(k + 1, 3))[labels] + offset
    frame = pd.DataFrame(shifted, columns=["a", "b", "c"])
    for name in ("kind", "sort"):
        frame[name] = np.array(list("pqrstuvw"))[np.where(rng.random(len(labels)) < 0.8, labels, 6)]
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    weights = rng.uniform(0.1, 3, len(labels)) if weighted else np.ones(len(labels))

    def mean(values, rows):
        return np.average(values[rows := rows & values.notna()], weights=weights[rows])

    for own, text in enumerate(descriptions(frame, labels, weights if weighted else None, columns="a,b,kind")):
        inside, outside = labels == own, (labels != own) & (labels >= 0)
        compared = re.findall(rf"(?i)(higher|lower) (\w) \((weighted )?mean {NUMBER}, others {NUMBER}\)", text)
        for word, name, said_weighted, ours, theirs in compared:
            assert (mean(frame[name], inside), mean(frame[name], outside)) == (number(ours), number(theirs))
            assert (word.lower() == "higher") == (float(ours.replace(",", "")) > float(theirs.replace(",", "")))
            assert bool(said_weighted) == weighted and ours != theirs
        ranges = re.findall(rf"(\w) runs from {NUMBER} to {NUMBER}", text)
        for name, least, most in ranges:
            assert (frame[name][inside].min(), frame[name][inside].max()) == (number(least), number(most))
        shares = re.findall(r"(\w+) is (\w) in (\S+) of its (?:rows|weight) where it is known \(others (\S+)\)", text)
        for name, category, *said in shares:
            hits = (frame[name] == category).astype(float).where(frame[name].notna())
            assert said == [percent(round(mean(hits, rows), 12)) for rows in (inside, outside)]
        assert len(compared + shares) == text.count("(") > 0
        assert not re.search(r"\b(c|sort)\b", text.partition("Also")[0])


def test_values_keep_their_units_and_dates_and_ranks_are_spoken_of_as_such(tmp_path):
    rows = ["$1200,10%,5 kg,2020-01-01", "$1400,20%,7 kg,2020-01-03", "$10,80%,50 kg,2023-05-05"]
    (file := tmp_path / "units.csv").write_text("\n".join(["price,rate,mass,sold", *rows]))
    first, _ = descriptions(file, [0, 0, 1], columns="price,rate,mass")
    for claim in ("price (mean $1,300, others $10)", "rate (mean 15%, others 80%)", "mass (mean 6 kg, others 50 kg)"):
        assert claim in first
    assert descriptions(file, [0, 0, 1], columns="sold")[0] == "Earlier sold (mean 2020-01-02, others 2023-05-05)."
    sizes = pd.DataFrame({"size": pd.Categorical(list("SSLM"), list("SML"), ordered=True)})
    assert descriptions(sizes, [0, 0, 0, 1])[0] == "size is S in 67% of its rows (others 0%)."


def test_only_all_is_a_hundred_per_cent_and_only_none_is_zero():
    kinds = pd.DataFrame({"kind": ["a"] * 999 + ["b"] * 1000 + ["a"]})
    assert descriptions(kinds, [0] * 1000 + [1] * 1000)[0] == "kind is a in >99% of its rows (others <1%)."
    assert descriptions(kinds == "b", [0] * 1000 + [1] * 1000)[0] == "kind is False in >99% of its rows (others <1%)."


def test_a_cluster_in_the_middle_is_told_by_its_range_and_a_random_one_by_nothing():
    line = pd.DataFrame({"x": [0.5, 1, 10, 11.5, 20, 21]})
    assert descriptions(line, [0, 0, 1, 1, 2, 2])[1] == "x runs from 10 to 11.5."
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["x", "y"])
    assert set(descriptions(noise, [0, 1] * 200)) == {"No single clustered column sets it far apart."}


def test_a_column_is_not_named_for_a_few_known_cells_or_for_an_accident():
    frame = pd.DataFrame(
        {"x": [0.5, 1, 2, 9, 8, 7], "rare": [np.nan, np.nan, 9, 1, 2, 1], "luck": [1.5, 2, 1, 2, 3, 2]}
    )
    assert descriptions(frame, [0, 0, 0, 1, 1, 1], columns="x,rare")[0] == "Lower x (mean 1.167, others 8)."


def test_the_profiles_have_the_other_columns_but_no_names_or_identifiers(customers):
    frame = customers.assign(name=[f"n{row}" for row in range(60)], joined=pd.date_range("2020-01-01", periods=60))
    answer = cluster(frame, 3, columns="age")
    profiles, groups = answer.profiles, frame.groupby(answer.labels)
    assert profiles.columns.tolist() == ["age", "spend", "plan", "joined"]
    np.testing.assert_allclose(profiles[["age", "spend"]], groups[["age", "spend"]].mean())
    assert (profiles.plan.tolist(), profiles.joined.tolist()) == (
        groups.plan.first().tolist(),
        groups.joined.mean().tolist(),
    )
    assert "not clustered on: " in (text := answer.clusters.description[0]) and "plan is gold in 100% of" in text


@pytest.mark.parametrize("copies", [250, 251])
def test_other_columns_are_read_as_clustered_ones_would_be_on_both_sides_of_the_sample(tmp_path, copies):
    rows = [
        "0.5,Gold,13/01/2020,1,bad",
        "1,gold ,15/01/2020,1,2020-01-01",
        "2,NA,,?,2020-01-01",
        "9,Tin,01/03/2020,2,2021-01-01",
    ]
    (file := tmp_path / "other.csv").write_text("\n".join(["x,plan,sold,label,slip", *rows * copies]))
    answer = cluster(file, 2, columns="x", label="label")
    assert answer.profiles.columns.tolist() == ["x", "plan", "sold", "label"]
    assert answer.profiles.iloc[0, 1:].tolist() == ["Gold", pd.Timestamp("2020-01-14"), "1"]
    assert "plan is Gold in 100% of its rows where it is known (others 0%)" in answer.clusters.description[0]


def test_typical_rows_of_one_name_are_told_apart():
    text = repr(cluster(pd.DataFrame({"name": list("aabc"), "x": [0.5, 3, 6, 9]}), 4))
    assert re.findall(r"  ([abc](?: \(.*)?)$", text, re.M) == ["a (index 0)", "a (index 1)", "b", "c"]


def test_places_and_costs_are_described_by_their_reach():
    places = pd.DataFrame({"lat": [-17.0, -17, -17], "lon": [179.0, 180, -179]})
    [text] = cluster(places, 1, metric="haversine").clusters.description
    assert text == "Its rows lie up to 106.3 km from 17.0000° S, 180.0000° W (mean 70.89 km)."
    costs = pd.DataFrame({"North": [1.0, 4, 9], "South": [9.0, 9, 2], "Far": [50.0] * 3})
    assert cluster(costs, 3, metric="precomputed").clusters.description[[0, 2]].tolist() == [
        "Its rows reach the site North at a cost of up to 4 (mean 2.5).",
        "It has no rows.",
    ]
