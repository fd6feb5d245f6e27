import inspect
import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import typer.main

from vnsframe import InputError, Registry
from vnsframe.cli.app import build_app
from vnsframe_cluster import cluster

GROUPS = [2] * 10 + [0] * 30 + [1] * 20


@pytest.fixture
def frame(customers):
    """Shuffled, on an index that is not its positions."""
    return customers.assign(group=GROUPS).set_axis(range(100, 160)).sample(frac=1, random_state=0)


def test_labels_and_tables_are_on_the_index_of_the_frame(frame):
    groups, before = frame.pop("group"), frame.copy()
    answer = cluster(frame, range(2, 7), ignore="id")
    assert (answer.k, answer.verdict, answer.gap.optimal) == (3, "clear groups", True)
    pd.testing.assert_series_equal(answer.labels, groups.rename("cluster"))
    pd.testing.assert_frame_equal(frame, before)
    frame["cluster"] = labels = answer.labels
    labels[:] = 9
    assert answer.rows.columns.tolist() == [*before, "cluster", "distance", "flag"]
    assert answer.rows.cluster.equals(groups) and answer.rows.distance.sum() == pytest.approx(answer.cost)
    assert answer.clusters["size"].tolist() == [30, 20, 10] and answer.trials.index.tolist() == [2, 3, 4, 5, 6]
    typical = before.loc[answer.clusters.typical_row]
    assert typical.to_numpy().tolist() == answer.centres.to_numpy().tolist()


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("-k 2..5 --criterion knee --method means", {"k": [5, 4, 3, 2], "criterion": "knee", "method": "means"}),
        ("-k 4 --metric gower --column-weight age=2", {"k": 4, "metric": "gower", "column_weights": {"age": 2}}),
        ("-k 3 --balance 0 --seed 3", {"k": np.int64(3), "balanced": True, "seed": 3}),
        ("-k 3 --open 0001 --weight age", {"k": 3, "open_sites": "0001", "weight": "age"}),
    ],
)
def test_the_call_gives_what_the_command_does(vnsframe, customers, line, options):
    printed = vnsframe.json(f"cluster customers.csv {line}")
    for data in (customers.drop(columns="id").set_axis(customers.id), "customers.csv"):
        answer = cluster(data, **options)
        assert (answer.labels.tolist(), answer.cost) == (printed["solution"]["labels"], printed["solution"]["cost"])
        assert answer.clusters.description.tolist() == printed["clusters"]["description"]


def test_every_option_of_the_command_is_a_parameter_of_the_call():
    options = {option.name for option in typer.main.get_command(build_app(Registry.load())).commands["cluster"].params}
    renamed = {"file", "balance", "source", "seconds", "jobs", "json"}
    assert options - set(inspect.signature(cluster).parameters) == renamed


@pytest.mark.parametrize("convert", [np.asarray, pl.DataFrame, lambda frame: frame.to_numpy().tolist()])
@pytest.mark.parametrize("method", ["means", "medoids"])
def test_arrays_lists_and_other_frames_are_numbered_from_zero(customers, convert, method):
    answer = cluster(convert(customers[["age", "spend"]]), 3, method=method, scale="none")
    assert answer.labels.to_dict() == dict(enumerate(GROUPS)) and answer.rows.shape == (60, 5)
    assert (answer.centres.iloc[:, 0] / 5).round().tolist() == [9, 14, 4]


def test_a_long_table_is_labelled_by_origin_and_sites_may_be_a_frame():
    trips = pd.DataFrame({"from": list("aabbc"), "to": list("NSNSS"), "minutes": [1, 5, 1, 3, 1]})
    assert cluster(trips, 2, long=True).rows.site.to_dict() == {"a": "N", "b": "N", "c": "S"}
    depots = pd.DataFrame({"x": [0.5, 5, 9.5], "room": [1, 9, 9]}, ["West", "Middle", "East"])
    answer = cluster(pd.DataFrame({"x": [0.5, 1, 10]}), 3, sites=depots, capacity="room")
    assert answer.rows.site.tolist() == ["West", "Middle", "East"] and answer.centres.room.tolist() == [1, 9, 9]


def test_a_saved_answer_serves_the_commands_and_new_rows_keep_their_index(vnsframe, frame):
    answer = cluster(frame, 3, columns=["age", "spend"])
    new = pd.DataFrame({"spend": [50_000, 9000, 1e6], "age": [44, 21, 45]}, list("xyz"))
    with pytest.warns(UserWarning, match="far from every cluster"):
        assigned = answer.assign(new)
    assert assigned.cluster.to_dict() == {"x": 0, "y": 2, "z": 0}
    answer.save("out")
    new.to_csv("new.csv", index=False)
    assert vnsframe.json("assign new.csv --using out")["distances"] == assigned.distance.tolist()
    assert pd.read_csv("out/rows.csv").cluster.tolist() == frame.group.tolist()
    finer = cluster(frame, 4, columns=["age", "spend"], start=answer)
    with pytest.raises(InputError, match="already holds"):
        finer.save("out")
    finer.save("out", force=True)
    assert json.loads(Path("out/result.json").read_text())["k"] == 4
    with pytest.raises(InputError, match="is an input"):
        cluster("out/rows.csv", 2).save("out", force=True)


@pytest.mark.parametrize("least", [120, 121])
def test_a_large_array_is_not_repeated_in_the_rows(vnsframe, customers, monkeypatch, least):
    for module in ("loading", "readers.typed"):
        monkeypatch.setattr(f"vnsframe_cluster.data.{module}.LARGE_ARRAY", least)
    answer = cluster(rows := customers[["age", "spend"]].to_numpy(np.float32), 3, scale="none", out="out")
    own = ["position"] if least == rows.size else ["column_1", "column_2"]
    assert pd.read_csv("out/rows.csv").columns.tolist() == [*own, "cluster", "distance", "flag"]
    assert answer.rows.shape == (60, 3 if least == rows.size else 5) and answer.rows.cluster.tolist() == GROUPS
    np.testing.assert_allclose(pd.read_csv("out/centres.csv").column_2, rows[answer.medoid_indices, 1])


def test_means_are_given_as_dates_and_ranks():
    tiers = pd.Categorical(["low"] * 3 + ["high"] * 3, ["low", "high"], ordered=True)
    frame = pd.DataFrame({"day": pd.to_datetime([0, 1, 2, 31, 32, 33], unit="D", origin="2024-01-01"), "tier": tiers})
    centres = cluster(frame, 2, method="means", columns=["day", "tier"]).centres
    assert centres.to_numpy().tolist() == [["2024-01-02", "low"], ["2024-02-02", "high"]]


def test_a_proof_names_the_rows_that_could_not_be_chosen():
    rows = np.array([[16, np.nan], [2, 5], [8, 16], [9, 1], [6, 12], [16, 14]])
    assert "optimal, given that 1 row with missing cells cannot be chosen." in repr(cluster(rows, 2))


def test_the_plots_show_the_answer(customers):
    answer, (figure, axes) = cluster(customers, "2..4", ignore="id"), plt.subplots(4)
    assert sum(len(line.get_xdata()) for line in answer.plot_map(axes[0]).lines) == 60
    assert answer.plot_profiles(axes[1]).get_yticklabels()[-1].get_text() == "plan (not clustered)"
    assert list(answer.plot_trials("cost", axes[2]).lines[1].get_ydata()) == answer.trials.cost.tolist()
    assert answer.plot_history(axes[3]).lines[0].get_ydata()[-1] == pytest.approx(answer.cost, rel=1e-5)
    plt.close(figure)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2.5}, "whole number"),
        ({"k": range(4)}, "whole number from 1"),
        ({"k": (2, 9)}, "two values or a range"),
        ({"k": range(1, 10**12)}, "1,000 values"),
        ({"k": 2, "n_jobs": 0}, "number of threads"),
        ({"k": 2, "weights": pd.Series(1.0, range(59, -1, -1))}, "another index"),
        ({"k": 2, "weight": np.ones(60)}, "give `weights`"),
        ({"k": 2, "sep": ";"}, "how to read a file"),
        ({"k": 2, "data": 5}, "DataFrame, an array of rows or a path"),
    ],
)
def test_a_wrong_argument_is_named_and_leaves_no_folder(customers, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        cluster(**{"data": customers} | options, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
