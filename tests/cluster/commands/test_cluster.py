import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_cluster import cluster

GROUPS = [2] * 10 + [0] * 30 + [1] * 20


@pytest.mark.parametrize("options", ["", "--method means", "--metric gower", "--recipe kmeans.yaml"])
def test_clusters_are_numbered_by_falling_size(vnsframe, customers, options):
    solution = vnsframe.json(f"cluster customers.csv -k 3 {options}")["solution"]
    assert (solution["labels"], solution["sizes"]) == (GROUPS, [30, 20, 10])
    assert [round(centre[0] / 5) * 5 for centre in solution["centres"]] == [45, 70, 20]
    assert ("medoid_indices" in solution) == ("means" not in options)
    assert [GROUPS[row] for row in solution.get("medoid_indices", [10, 40, 0])] == [0, 1, 2]


def test_the_summary_says_what_was_done_and_nothing_is_written(vnsframe, customers):
    text = vnsframe("cluster customers.csv -k 3").out
    for part in ["60 rows", "age, spend", "(an identifier, by its name): id", "(text): plan", "Standardised"]:
        assert part in text
    assert [path.name for path in Path().iterdir()] == ["customers.csv"]


def test_the_files_hold_the_rows_as_typed_and_the_whole_medoids(vnsframe, customers):
    document = vnsframe.json("cluster customers.csv -k 3 --out result")
    lines = Path("result/rows.csv").read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == Path("customers.csv").read_text().splitlines()
    rows, centres = (pd.read_csv(f"result/{name}.csv", dtype={"id": str}) for name in ("rows", "centres"))
    assert rows.cluster.tolist() == GROUPS
    assert rows.distance.sum() == pytest.approx(document["solution"]["cost"])
    medoids = customers.iloc[document["solution"]["medoid_indices"]].reset_index(drop=True)
    pd.testing.assert_frame_equal(centres[medoids.columns], medoids)
    assert "already holds" in vnsframe.error("cluster customers.csv -k 2 --out result")


def test_means_are_saved_in_the_units_and_dialect_of_the_file(vnsframe, customers):
    customers.to_csv("german.csv", sep=";", decimal=",", index=False)
    vnsframe("cluster german.csv -k 3 --method means --out result")
    centres = pd.read_csv("result/centres.csv", sep=";", decimal=",")
    np.testing.assert_allclose(centres[["age", "spend"]], customers.groupby(np.array(GROUPS))[["age", "spend"]].mean())


def test_text_stays_text_in_spreadsheets_the_page_and_the_terminal(vnsframe):
    Path("odd.csv").write_text(
        'name,=x,$<b>y$ 東京,cluster\n=1+1,-1,2,a\n"<script>é, ""q""</script>",9,3,a\n[bold]\x1b[2J,20,7,@b\n', "utf-8"
    )
    text = vnsframe("cluster odd.csv -k 3 --encoding utf-8 --out result")
    assert "[bold]" in text.out and "\x1b" not in text.out and not text.err.count("Glyph")
    rows = pd.read_csv("result/rows.csv", dtype=str)
    assert rows.columns.tolist() == ["name", "'=x", "$<b>y$ 東京", "cluster", "cluster_2", "distance", "flag"]
    assert rows.iloc[:2, :2].to_numpy().tolist() == [["'=1+1", "-1"], ['<script>é, "q"</script>', "9"]]
    assert ",=" not in Path("result/centres.csv").read_text("utf-8").replace('"', "")
    page = Path("result/report.html").read_text("utf-8")
    assert (
        "&lt;script&gt;" in page
        and "<script" not in page
        and "<b>" not in page
        and "http" not in page.replace("http-equiv", "")
    )


@pytest.mark.parametrize("options", ["-k 4 --ignore age", "-k 2..6", "-k 5 --method means", "-k 4 --open 1,2"])
def test_the_saved_recipe_repeats_the_run(vnsframe, customers, options):
    first = vnsframe.json(f"cluster customers.csv {options} --out result")
    again = vnsframe.json("run result/recipe.yaml")
    assert (again["objective"], again["iterations"]) == (first["objective"], first["iterations"])


def test_rows_with_gaps_keep_their_place(vnsframe):
    Path("gaps.csv").write_text("name,x,y\na,1,1\nb,?,1.5\nc,,\nd,9,9\ne,1,2\nf,9,NA\n")
    assert vnsframe.json("cluster gaps.csv -k 2 --out result")["solution"]["labels"] == [0, 0, -1, 1, 0, 1]
    assert Path("result/rows.csv").read_text().splitlines()[3] == "c,,,-1,,empty"
    assert "row 3, column 'x'; row 7, column 'y'" in vnsframe.error("cluster gaps.csv -k 2 --method means")


def test_standard_input_is_read_once(vnsframe, customers, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("customers.csv").read_bytes())))
    assert vnsframe.json("cluster - -k 2..5 --open 0000")["solution"]["labels"] == GROUPS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "-k 5"),
        ("-k 0", "from 1"),
        ("-k 9..2", "rising range"),
        ("-k 61", "from 1 to 60"),
        ("-k 2..61", "from 1 to 60"),
        ("-k 2 --method modes", "medoids or means"),
        ("-k 2 --metric manhatan", "manhattan"),
        ("-k 2 --method means --metric manhattan", "use medoids"),
        ("-k 2 --header maybe", "yes, no or a row"),
        ("-k 2 --set stop.iteration=3", "iterations"),
        ("-k 1 --open 1,2", "includes the 2 sites"),
        ("-k 2 --open Atlantis", "no site 'Atlantis'"),
    ],
)
def test_a_wrong_option_gives_one_clear_line(vnsframe, customers, options, message):
    error = vnsframe.error(f"cluster customers.csv {options} --out result")
    assert message in error and error.count("\n") == 1
    assert not Path("result").exists()


def test_the_commands_import_nothing_heavy():
    code = "import sys, vnsframe_cluster.commands; print({'numpy', 'pyarrow', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_recipe_reads_a_file_with_the_same_keys(vnsframe, customers):
    line = "run kmedoids.yaml --set problem.data=customers.csv --set problem.n_clusters=3 --set problem.ignore=spend"
    cost = vnsframe.json("cluster customers.csv -k 3 --columns age")["solution"]["cost"]
    assert vnsframe.json(line)["solution"]["cost"] == pytest.approx(cost)


@pytest.mark.parametrize("options", ["--method means", "--metric haversine", "--metric cosine", "--metric gower"])
def test_an_empty_row_is_unassigned_in_a_sweep_its_files_and_assign(vnsframe, options):
    places = [f"p{row},{row // 5 * 20 + row % 5 + 0.5},{row // 5 * -9 + row % 3 + 40.5}" for row in range(15)]
    Path("places.csv").write_text("\n".join(["name,lat,lon", *places[:2], "nowhere,,", *places[2:]]))
    printed = vnsframe(f"cluster places.csv -k 2..4 {options} --out result").out
    labels = pd.read_csv("result/rows.csv").cluster.tolist()
    assert [row for row, label in enumerate(labels) if label < 0] == [2]
    assert vnsframe.json("assign places.csv --using result")["labels"] == labels
    assert "are missing" not in printed
    assert "1 row(s) have no values" in Path("result/report.html").read_text(encoding="utf-8")


def test_a_recipe_without_a_seed_gets_the_default_one(vnsframe, customers):
    assert vnsframe.json("cluster customers.csv -k 3 --recipe kmedoids.yaml")["seed"] == 0
    Path("own.yaml").write_text(json.dumps(vnsframe.json("cluster customers.csv -k 3 --seed 7")["recipe"]))
    assert vnsframe.json("cluster customers.csv -k 3 --recipe own.yaml")["seed"] == 7


def test_a_result_clustered_again_does_not_use_its_own_clusters(vnsframe, customers):
    vnsframe("cluster customers.csv -k 3 --metric manhattan --out result")
    again = vnsframe.json("cluster result/rows.csv --start result")
    assert again["data"]["columns"] == ["age", "spend"]
    assert again["model"]["schema"]["metric"] == "manhattan"


def test_a_table_long_enough_for_threads_is_scaled_and_profiled_exactly(vnsframe):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(50_003, 3)) * [1, 3, 900] + 5, columns=list("abc")).round(3)
    frame.to_csv("long.csv", index=False)
    model = vnsframe.json("cluster long.csv -k 2 --out result")["model"]
    scaled, rows = ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy(), pd.read_csv("result/rows.csv")
    offsets = scaled - np.array(model["centres"])[rows.cluster]
    np.testing.assert_allclose(rows.distance, np.linalg.norm(offsets, axis=1), atol=1e-9)
    assert f">{rows[rows.cluster == 1].b.mean():.4g}<" in Path("result/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n3,5\n", "--sheet 2", "not a workbook"),
        ("a,b\n1,2\n3,5\n", "--sites-sheet depots", "not a workbook"),
        ("n,a,b\np,1,2\nq,,\nr,3,5\n", "--open q", "'q' must stay open, but has no coordinates"),
        ("from,to,km\np,q,1\n", "--long --metric haversine", "its own costs"),
        ('[{"a": 1},\n{"a": 2}]', "", "JSON"),
    ],
)
def test_what_cannot_apply_to_the_file_is_refused(vnsframe, text, options, message):
    Path("file.csv").write_text(text)
    assert message in vnsframe.error(f"cluster file.csv -k 1 {options}")


def test_accounting_negatives_are_numbers_but_footnote_marks_are_not(vnsframe):
    Path("books.csv").write_text('who,a,b\np,"($1,200.50)",3.5-\nq,$20,1\nr,($7),2\n')
    assert sorted(vnsframe.json("cluster books.csv -k 3")["solution"]["centres"]) == [[-1200.5, -3.5], [-7, 2], [20, 1]]
    Path("notes.csv").write_text("a,b\n5,1\n(2),4\n7,9\n")
    assert "'(2)' is not a number" in vnsframe.error("cluster notes.csv -k 1")


def test_a_wide_table_below_a_title_keeps_its_header_and_decimal_commas(vnsframe):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 600)).round(4)).add_prefix("gene")
    Path("wide.csv").write_text("Expression levels\n\n" + frame.to_csv(sep=";", decimal=",", index=False))
    solution = vnsframe.json("cluster wide.csv -k 2")["solution"]
    np.testing.assert_array_equal(solution["centres"], frame.iloc[solution["medoid_indices"]])


@pytest.mark.parametrize("options", ["-k 40", "-k 2 --metric gower", "-k 2 --sites customers.csv"])
def test_no_number_of_earlier_clusterings_adds_a_feature(vnsframe, customers, options):
    customers.assign(distance=customers.age * 2).to_csv("customers.csv", index=False)
    first = vnsframe.json(f"cluster customers.csv {options} --out one")["data"]["columns"]
    Path("two.csv").write_text(vnsframe("assign one/rows.csv --using one").out)
    assert vnsframe.json(f"cluster two.csv {options}")["data"]["columns"] == first
    assert "distance" in first


def test_each_interface_is_told_its_own_option(vnsframe, customers):
    Path("doubt.csv").write_text("1,2,3,4\n0,5,1,9\n4,1,7,2\n")
    assert "Say --header yes or --header no." in vnsframe.error("cluster doubt.csv -k 2")
    assert "use --scale none." in vnsframe("cluster customers.csv -k 2").out
    recipe = "run kmedoids.yaml --set problem.data=doubt.csv --set problem.n_clusters=2"
    assert "Say `header=True` or `header=False`." in vnsframe.error(recipe)
    vnsframe(f"{recipe} --set problem.header=True")
    with pytest.raises(InputError, match="Say `header=True` or `header=False`"):
        cluster("doubt.csv", 2)
    assert "use `scale='none'`." in repr(cluster(customers, 2, ignore="id"))


@pytest.mark.parametrize(
    ("file", "options"), [("a.parquet", ""), ("a.parquet", "--ignore gold"), ("a.csv", "--columns 1,2")]
)
def test_true_and_false_keep_their_words(vnsframe, customers, file, options):
    frame = customers[["age"]].assign(gold=customers.plan == "gold")
    frame.to_parquet("a.parquet"), frame.to_csv("a.csv", index=False)
    result = vnsframe.json(f"cluster {file} -k 3 {options} --out result")
    assert "gold is True in 100% of its rows" in result["clusters"]["description"][0]
    assert "ignore" in options or result["solution"]["centres"][0][1] is True
    assert pd.read_csv("result/rows.csv").gold.equals(frame.gold)
