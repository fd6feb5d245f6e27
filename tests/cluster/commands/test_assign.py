import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def towns(tmp_path):
    """Three groups of 10, 30 and 20 places, of which every fifth is a site."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [10, 30, 20])
    frame = pd.DataFrame(rng.normal(0, 0.4, (60, 2)) + group[:, None] * [2, 3] + [50, 0], columns=["lat", "lon"])
    frame = frame.assign(name=[f"town {row}" for row in range(60)], people=rng.integers(1, 9, 60))
    frame.to_csv(tmp_path / "towns.csv", index=False)
    frame[::5].assign(room=21).to_csv(tmp_path / "sites.csv", index=False)
    return frame


def stored(vnsframe, line):
    """The result, which is also left in first.json. A whole folder takes longer to write."""
    Path("first.json").write_text(text := vnsframe(f"{line} --json").out)
    return json.loads(text)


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


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("n\ta\tb\np\t1.234\t5\nq\t1.300\t6\nr\t9.100\t7\ns\t9.200\t5\n", "--decimal ,"),
        ("a,b\n1,-999\n2,1\n8,9\n9,9\n", "--missing -999"),
        ("1,2\n3,5\n4,4\n30,50\n", "--header yes --sep ,"),
        ("a,b\n1,0\n2,9\n8,1\n9,9\n", "--column-weight b=9"),
        ("a,b\n1,1\n2,9\n8,1\n9,9\n7,2\n", "--metric gower --categorical b --column-weight b=0.5,a=2"),
        ("DIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 179.4\n2 0 -179.4\n3 9 150\n", ""),
    ],
)
def test_the_file_is_read_again_as_it_was_and_its_recipe_repeats_the_run(vnsframe, text, options):
    Path("file.txt").write_text(text)
    solution = vnsframe.json(f"cluster file.txt -k 2 --scale none {options} --out result")["solution"]
    assigned = vnsframe.json("assign file.txt --using result")
    assert (assigned["labels"], set(assigned["flags"])) == (solution["labels"], {""})
    assert sum(assigned["distances"]) == pytest.approx(solution["cost"])
    assert vnsframe.json("run result/recipe.yaml")["solution"]["cost"] == pytest.approx(solution["cost"])


def test_the_sheet_is_kept_where_the_new_file_has_it(vnsframe, customers):
    def save(second):
        with pd.ExcelWriter("book.xlsx") as book:
            customers[:9].to_excel(book, sheet_name="old", index=False)
            second.to_excel(book, sheet_name="new", index=False)

    save(customers)
    labels = stored(vnsframe, "cluster book.xlsx --sheet new -k 3")["solution"]["labels"]
    for file in ("book.xlsx", "customers.csv"):
        assert vnsframe.json(f"assign {file} --using first.json")["labels"] == labels
    save(customers.assign(age="tbc"))
    assert "'tbc' (and 59 more) is not a number" in vnsframe.error("assign book.xlsx --using first.json")


def test_a_code_page_is_kept_for_a_file_too_short_to_show_it(vnsframe):
    Path("old.csv").write_bytes("x,town\n1,Москва\n2,Москва\n8,Я\n9,Я\n".encode("cp1251"))
    stored(vnsframe, "cluster old.csv -k 2 --metric gower")
    for encoding in ("cp1251", "utf-8"):
        Path("new.csv").write_bytes("x,town\n8,Я\n".encode(encoding))
        assert vnsframe.json("assign new.csv --using first.json")["flags"] == [""]


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (["1", "2"], ["1.0", "2.0"]),
        (["01", "02"], [1, 2]),
        (["True", "False"], [True, False]),
        ([True, False], ["TRUE", "FALSE"]),
    ],
)
def test_a_category_is_known_however_another_program_writes_it(vnsframe, trained, new):
    pd.DataFrame({"code": np.repeat(trained, 3), "x": [1, 2, 3, 3, 4, 5]}).to_parquet("old.parquet")
    pd.DataFrame({"code": new, "x": [4, 2]}).to_parquet("new.parquet")
    named = "--categorical code" * (trained[0] is not True)
    labels = stored(vnsframe, f"cluster old.parquet -k 2 --metric gower {named}")["solution"]["labels"]
    assert vnsframe.json("assign new.parquet --using first.json")["labels"] == [labels[0], labels[-1]]


def test_another_unit_is_refused(vnsframe):
    Path("kg.csv").write_text("mass,len\n1 kg,1\n2 kg,2\n50 kg,9\n52 kg,8\n")
    stored(vnsframe, "cluster kg.csv -k 2")
    Path("g.csv").write_text("mass,len\n2000 g,2\n")
    assert "'mass' is in g, but was in kg" in vnsframe.error("assign g.csv --using first.json")


def test_unseen_categories_and_far_rows_are_flagged(vnsframe, customers):
    stored(vnsframe, "cluster customers.csv -k 3 --metric gower")
    Path("new.csv").write_text("age,spend,plan\n45,50000,GOLD\n45,50000,silver\n450,50000,gold\n")
    printed = vnsframe("assign new.csv --using first.json")
    flags = pd.read_csv(io.StringIO(printed.out)).flag.fillna("").tolist()
    assert (flags[0], flags[2]) == ("", "far from every cluster") and "unseen category in plan" in flags[1]
    assert "from row 4" in printed.err


def test_a_start_keeps_the_parameters_that_were_given_and_fits_the_others_anew(vnsframe, customers):
    stored(vnsframe, "cluster customers.csv -k 3 --metric minkowski --set problem.metric_params.p=3")
    assert vnsframe.json("cluster customers.csv --start first.json")["model"]["metric_params"]["p"] == 3
    stored(vnsframe, "cluster customers.csv -k 3 --metric gower")
    assert vnsframe.json("cluster customers.csv --start first.json")["recipe"]["problem"]["metric"]["ranges"] is None


@pytest.mark.parametrize(
    "options",
    [
        "--metric haversine --columns lat,lon",
        "--metric dtw --scale standard",
        "--metric cosine --method means",
        "--weight people --scale robust",
        "--weight people --metric seuclidean",
        "--sites sites.csv --ignore people",
    ],
)
def test_rows_get_their_cluster_again_under_each_kind_of_distance_and_weight(vnsframe, towns, options):
    labels = stored(vnsframe, f"cluster towns.csv -k 3 {options}")["solution"]["labels"]
    towns[::-2].to_csv("new.csv", index=False)
    assert vnsframe.json("assign new.csv --using first.json")["labels"] == labels[::-2]


@pytest.mark.parametrize("options", ["", "--method means", "--metric gower"])
def test_a_row_as_far_out_as_the_outliers_is_flagged(vnsframe, towns, options):
    labels = stored(vnsframe, f"cluster towns.csv -k 3 --outliers 4 {options}")["solution"]["labels"]
    assigned = vnsframe.json("assign towns.csv --using first.json")
    assert ["outlier" in flag for flag in assigned["flags"]] == [label < 0 for label in labels]
    assert all(label in (-1, again) for label, again in zip(labels, assigned["labels"], strict=True))


@pytest.mark.parametrize("limit", ["--size-max 21", "--balance 0", "--capacity room"])
def test_limits_hold_at_separate_sites_and_assign_says_that_it_does_not_keep_them(vnsframe, towns, limit):
    line = f"cluster towns.csv -k 3 --sites sites.csv --ignore people {limit}"
    solution = stored(vnsframe, line)["solution"]
    assert max(solution["sizes"]) <= 21 and set(solution["sites"]) <= set(towns.name[::5])
    printed = vnsframe("assign towns.csv --using first.json --json")
    assert "limits on the loads may not hold" in printed.err
    assert sum(json.loads(printed.out)["distances"]) < solution["cost"]


@pytest.mark.parametrize("method", ["medoids", "means"])
def test_a_start_serves_a_range_of_k_on_both_sides_of_its_own(vnsframe, customers, method):
    stored(vnsframe, f"cluster customers.csv -k 4 --method {method}")
    later = vnsframe.json("cluster customers.csv -k 2..5 --start first.json")
    assert ([trial["k"] for trial in later["trials"]], later["solution"]["sizes"]) == ([2, 3, 4, 5], [30, 20, 10])
