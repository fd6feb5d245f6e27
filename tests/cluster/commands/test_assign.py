import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    "options", ["", "--method means", "--metric gower", "--metric mahalanobis", "--metric cosine --scale minmax"]
)
def test_any_rows_of_the_file_get_their_cluster_and_distance_again(vnsframe, customers, options):
    vnsframe(f"cluster customers.csv -k 4 {options} --out result")
    customers.iloc[:20:-3, ::-1].to_csv("new.csv", sep=";", decimal=",", index=False)
    assigned, rows = vnsframe.json("assign new.csv --using result"), pd.read_csv("result/rows.csv").iloc[:20:-3]
    assert assigned["labels"] == rows.cluster.tolist()
    np.testing.assert_allclose(assigned["distances"], rows.distance, atol=1e-12)


def test_ties_fall_as_they_did_in_the_run(vnsframe):
    Path("line.csv").write_text("x\n" + "0\n" * 3 + "1\n" + "2\n" * 9 + "3\n" + "4\n" * 5)
    for seed in range(4):
        Path("result.json").write_text(vnsframe(f"cluster line.csv -k 3 --seed {seed} --json").out)
        labels = json.loads(Path("result.json").read_text())["solution"]["labels"]
        assert vnsframe.json("assign line.csv --using result.json")["labels"] == labels


def test_new_rows_are_printed_or_saved_and_may_have_gaps(vnsframe, customers):
    Path("result.json").write_text(vnsframe("cluster customers.csv -k 3 --json").out)
    Path("new.csv").write_text("who,spend,age\nAl,,71\nBo,,\nCy,51000,44\n")
    printed = vnsframe("assign new.csv --using result.json").out
    assert pd.read_csv(io.StringIO(printed)).cluster.tolist() == [1, -1, 0]
    vnsframe("assign new.csv --using result.json --out labelled")
    assert Path("labelled/assigned.csv").read_text() == printed


def test_a_result_that_cannot_be_used_is_named(vnsframe, customers):
    document = vnsframe.json("cluster customers.csv -k 3")
    for text, message in [
        ("{", "damaged"),
        (json.dumps(document | {"format": 99}), "format 99"),
        (json.dumps(document | {"model": document["model"] | {"centres": [[1]]}}), "damaged"),
    ]:
        Path("result.json").write_text(text)
        assert message in vnsframe.error("assign customers.csv --using result.json")


@pytest.mark.parametrize("options", ["", "--method means", "--metric gower"])
def test_an_earlier_result_starts_a_run_on_other_rows(vnsframe, customers, options):
    Path("first.json").write_text(vnsframe(f"cluster customers.csv -k 3 {options} --json").out)
    customers.iloc[:1:-1, ::-1].to_csv("later.csv", index=False)
    later = vnsframe.json(f"cluster later.csv --start first.json {options} --set stop.iterations=0")
    first = json.loads(Path("first.json").read_text())
    assert later["solution"]["labels"] == first["solution"]["labels"][:1:-1]
    assert later["recipe"]["initial"]["type"] == "given"
    assert vnsframe.json(f"cluster later.csv -k 5 --start first.json {options}")["k"] == 5
