import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_cluster import Means, Medoids
from vnsframe_cluster.data import loading
from vnsframe_cluster.data.loading import load_like
from vnsframe_cluster.data.readers import typed


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


DAY = datetime.date(2024, 1, 31)
SALES = [["Sales"], [], ["code", "day", "x", "y"], ["A7", DAY, 1.234, 2], ["B1", DAY, 3, "4,5"], ["C", DAY, 5, 6]]


def test_the_first_sheet_with_a_table_is_read_and_the_others_are_named(read):
    dataset = read(workbook(Notes=[["Read me"]], Sales=[*SALES, ["Total", None, 9.234, 12.5]], Old=SALES))
    assert dataset.values.tolist() == [[1.234, 2], [3, 4.5], [5, 6]]
    assert dataset.table.columns[1].to_pylist() == ["2024-01-31"] * 3
    assert "Sheets not read: 'Notes', 'Old'. Choose one with `sheet`." in dataset.table.notes


@pytest.mark.parametrize("sheet", ["second", 2, "2"])
def test_a_sheet_is_chosen_by_name_or_position(read, sheet):
    assert read(workbook(First=SALES, Second=[["x"], [7], [9]]), sheet=sheet).values.tolist() == [[7], [9]]


def test_a_blank_row_of_a_sheet_is_no_row_and_serial_dates_are_no_feature(read):
    rows = [["Order date", "x"], [45300, 1], [], [45310, 2], [45290, 4]]
    assert read(workbook(Sales=rows)).values.tolist() == [[1], [2], [4]]


def test_durations_in_a_sheet_are_seconds(read):
    rows = [["took"], *([datetime.timedelta(hours=hours)] for hours in (4, 50.5))]
    assert read(workbook(Times=rows)).values.tolist() == [[14_400], [181_800]]


def test_faults_in_a_workbook_are_named(read):
    with pytest.raises(InputError, match=r"no sheet 'Other'\. The sheets are Sales"):
        read(workbook(Sales=SALES), sheet="Other")
    with pytest.raises(InputError, match="row 7, column 'x': 'tbc'"):
        read(workbook(Sales=[*SALES, ["D", DAY, "tbc", 1]]))
    with pytest.raises(InputError, match="not a readable workbook"):
        read(workbook(Sales=SALES)[:200])


def test_a_sheet_that_spans_too_many_cells_is_refused(read):
    book = openpyxl.Workbook()
    book.active["XFD1048576"] = 1
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="spans 17,179,869,184 cells"):
        read(stream.getvalue())


def test_parquet_keeps_its_numbers_and_carries_other_types(read):
    frame = pd.DataFrame({"x": [0.1, None], "n": [3, 9], "day": pd.Timestamp(DAY), "tags": [[1], [2, 3]], "kind": "a"})
    dataset = read(frame.astype({"kind": "category"}).set_axis([5, 3]).to_parquet())
    np.testing.assert_array_equal(dataset.values[:, :2], [[0.1, 3], [np.nan, 9]])
    assert dataset.schema.names == ["x", "n"]


def test_every_column_of_an_array_is_used(read):
    array = np.column_stack([np.arange(30), np.ones(30)]).astype(np.int32)
    np.testing.assert_array_equal(read(npy(array)).values, array)
    assert read(npy(array), ignore=[1]).values.shape == (30, 1)
    assert read(npy(np.arange(3.0))).values.shape == (3, 1)


def test_a_pickled_array_is_refused(read):
    with pytest.raises(InputError, match="cannot be read"):
        read(npy(np.array([{}])))


TSP = "NAME : t\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n1 1e3 0\n 2  9e5 1\n3 5 2\nEOF\n"


def test_tsplib_coordinates_are_never_scaled(read):
    assert read(TSP, scale="auto").values.tolist() == [[1000, 0], [900_000, 1], [5, 2]]


def test_a_truncated_benchmark_file_is_refused(read):
    with pytest.raises(InputError, match="declares 3 points"):
        read(TSP.replace("3 5 2\n", ""))
    with pytest.raises(InputError, match="declares 3 edges"):
        read("4 3 2\n1 2 5\n2 3 1\n", name="pmed1.txt")


def test_or_library_costs_are_shortest_paths_in_which_the_last_duplicate_counts(read):
    dataset = read(" 4 3 2 \n 1 2 1 \n 2 3 0 \n 2 1 5 \n")
    assert dataset.values.tolist() == [[0, 5, 5, np.inf], [5, 0, 0, np.inf], [5, 0, 0, np.inf], [np.inf] * 3 + [0]]
    assert (dataset.is_matrix, dataset.n_clusters) == (True, 2)


def test_a_matrix_keeps_the_names_of_its_sites(read):
    dataset = read("id,demand,Store ID,B\n7,5,1,inf\n9,6,300,4\n", "precomputed", weight="demand", scale="auto")
    assert dataset.values.tolist() == [[1, np.inf], [300, 4]]
    assert (dataset.is_matrix, dataset.schema.names, dataset.weights.tolist()) == (True, ["Store ID", "B"], [5, 6])


@pytest.mark.parametrize("labels", [None, [10, 20, 35, 70], [0, 1, 2, 3], list("abcd")])
def test_a_matrix_is_read_with_or_without_labels(read, labels):
    costs = np.abs(np.arange(4) - np.arange(4)[:, None])
    text = pd.DataFrame(costs, labels, labels).to_csv(header=bool(labels), index=bool(labels))
    np.testing.assert_array_equal(read(text, "precomputed").values, costs)


def test_a_gap_in_a_matrix_is_refused(read):
    with pytest.raises(InputError, match="row 3, column 'a': an empty cell is not a cost"):
        read("a,b,c\n0,1,2\n,0,3\n2,3,0\n", "precomputed")


LONG = "from,to,minutes,demand\nann,North,4,10\nbob,South,2,3\nann,South,9,10\n"


def test_absent_pairs_of_a_long_table_are_unreachable(read, write):
    dataset = read(LONG, long=True, weight="demand")
    assert dataset.values.tolist() == [[4, 9], [np.inf, 2]]
    assert (dataset.schema.names, dataset.weights.tolist()) == (["North", "South"], [10, 3])
    assert load_like(dataset, write("from,to,minutes\ncy,South,1\ncy,East,0\n")).values.tolist() == [[np.inf, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [("ann,North,5,10", "same pair"), ("bob,North,5,4", "same origin"), ("cy,North,-1,4", "negative")],
)
def test_a_long_table_that_contradicts_itself_is_refused(read, row, message):
    with pytest.raises(InputError, match=message):
        read(LONG + row, long=True, weight="demand")


def test_a_sheet_of_notes_is_passed_over_or_else_named_in_the_error(read):
    notes = [["code", "level"], ["x", 1], ["y", 2], ["z", 3], ["u", "see text"]]
    assert read(workbook(About=notes, Data=SALES)).schema.names == ["x", "y"]
    with pytest.raises(InputError, match=r"This is sheet 'Study'.*'Data'.*`sheet`"):
        read(workbook(Study=notes, Data=SALES))


MERGED = [["Sales"], ["shop", "x", "y"], ["a", 1, 2], ["b", None, 3], ["c", 7, None], ["d", 8, 9]]


def merged_xlsx():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Sales=MERGED)))
    for cells in ("A1:C1", "B3:B4", "B5:C5"):
        book.active.merge_cells(cells)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def merged_ods():
    spans = {"Sales": 'number-columns-spanned="3"', 1: 'number-rows-spanned="2"', 7: 'number-columns-spanned="2"'}

    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        span = f"table:{spans[value]}" if value in spans else ""
        return f"<table:table-cell {span} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in MERGED)
    spaces = " ".join(
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"' for own in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="Sales">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )
    return stream.getvalue()


@pytest.mark.parametrize("content", [merged_xlsx, merged_ods])
def test_merged_cells_have_the_merged_value_and_a_merged_title_is_no_header(read, content):
    dataset = read(content())
    assert (dataset.schema.names, dataset.values.tolist()) == (["x", "y"], [[1, 2], [1, 3], [7, 7], [8, 9]])


ARFF = "% c\n@RELATION r\n@attribute 'a b' REAL % c\n@attribute s string\n@attribute\tcolour{9, 1,'?'}\n@data\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'x, y',9\n% c\n?,z,1\n0,z,'?'\n2,z,9\n",
        "1.5  \"x, y\"\t9\n? z 1 % c\n0 , 'z' , '?'\n\n2 z 9",
        "{0 1.5, 1 'x, y'}\n{0 ?, 1 z, 2 1}\n{1 z, 2 '?'}\n2,z,9\n",
    ],
)
def test_arff_is_read_by_its_declarations(read, rows):
    np.testing.assert_array_equal(read(ARFF + rows).values, [[1.5], [np.nan], [0], [2]])
    mixed = read(ARFF + rows, "gower")
    assert [feature.categories for feature in mixed.schema.features] == [None, ("x, y", "z"), ("9", "1", "?")]


def test_arff_gives_dates_and_weights_and_its_nominal_numbers_can_be_asked_for(read):
    text = '@relation r\n@attribute d date "MM/dd/yyyy"\n@attribute n {1,30}\n@data\n01/02/1970,1\n01/05/1970,30,{5}\n'
    dataset = read(text, columns="d,n")
    assert (dataset.values.tolist(), dataset.weights.tolist()) == ([[1, 1], [4, 30]], [1, 5])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("oops,z,9", "row 7, column 'a b'"),
        ("1,z,4", "'4' is not among"),
        ("1,x y,9", "Line 7 has 4"),
        ("{3 1}", "sparse"),
    ],
)
def test_an_arff_row_that_breaks_its_declarations_is_named(read, row, message):
    with pytest.raises(InputError, match=message):
        read(ARFF + row)


@pytest.mark.parametrize(
    ("distance", "points", "expected"),
    [
        ("EUC_2D", "1 0 0\n2 3 4", 5),
        ("MAN_2D", "1 0 0\n2 3 4", 7),
        ("MAX_3D", "1 0 0 0\n2 3 4 6", 6),
        ("ATT", "1 0 0\n2 30 10", 10),
        ("GEO", "1 0.00 179.30\n2 0.00 -179.30", 6378.388 * np.pi / 180),
    ],
)
def test_tsplib_points_are_at_their_declared_distance(write, distance, points, expected):
    path = write(f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {distance}\nNODE_COORD_SECTION\n{points}\nEOF\n")
    assert Medoids(path, 1, scale="auto").space.costs(np.array([0]))[1, 0] == pytest.approx(expected)
    assert Medoids(path, 1, columns="x,y").space.metric.name == "euclidean"


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "999 1 2 3 1 999 4 5 2 4 999 6 3 5 6 999"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_explicit_tsplib_distances_are_a_matrix(read, layout, numbers):
    head = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    costs = read(f"{head}EDGE_WEIGHT_SECTION\n{numbers}\nDISPLAY_DATA_SECTION\n1 5 5\nEOF").values
    assert costs.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_a_tsplib_distance_that_cannot_be_used_is_refused(read, write):
    with pytest.raises(InputError, match="XRAY1 is not supported"):
        read(TSP.replace("EUC_2D", "XRAY1"))
    with pytest.raises(InputError, match="declares the metric manhattan"):
        Means(write(TSP.replace("EUC", "MAN")), 1).prepare()


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C,D\nA,0,,,\nB,1,0,,\nC,8,7,0,\nD,9,8,2,0\n",
        ",A,B,C,D\nA,,,,\nB,1,,,\nC,8,7,,\nD,9,8,2,\n",
        ",A,B,C,D\nA,0\nB,1,0\nC,8,7,0\nD,9,8,2,0\n",
        ",A,B,C,D\nA,-,1,8,9\nB,,-,7,8\nC,,,-,2\nD,,,,-\n",
        ",A,B,C,D\nA,-,1,8,9\nB,1,-,7,8\nC,8,7,-,2\nD,9,8,2,-\n",
        "0\n1 0\n8 7 0\n9 8 2 0\n",
        "0,0,0,0\n1,0,0,0\n8,7,0,0\n9,8,2,0\n",
        "ID,101,205,307,412\n101,0,1,8,9\n205,1,0,7,8\n307,8,7,0,2\n412,9,8,2,0\n",
        "zone,101,205,307,412\n101,0,1,8,9\n205,1,0,7,8\n307,8,7,0,2\n412,9,8,2,0\n",
    ],
)
def test_half_a_matrix_or_one_with_numbers_for_names_gives_the_whole(read, text):
    assert read(text, "precomputed").values.tolist() == [[0, 1, 8, 9], [1, 0, 7, 8], [8, 7, 0, 2], [9, 8, 2, 0]]


@pytest.mark.parametrize(
    ("rows", "costs"),
    [
        ("A,B,1 B,A,2 A,C,5 C,A,6", [[0, 1, 5], [2, 0, np.inf], [6, np.inf, 0]]),
        ("A,B,1 A,C,5 B,C,7", [[0, 1, 5], [1, 0, 7], [5, 7, 0]]),
        ("A,B,1 B,D,2", [[1, np.inf], [0, 2]]),
        ("1,1,4 1,2,3 2,1,5", [[4, 3], [5, np.inf]]),
    ],
)
def test_a_place_serves_itself_unless_the_table_says_that_names_are_only_shared(read, write, rows, costs):
    dataset = read(text := "from,to,km\n" + rows.replace(" ", "\n"), long=True)
    assert dataset.values.tolist() == load_like(dataset, write(text)).values.tolist() == costs


@pytest.mark.parametrize(("cost", "own"), [("0", 0), ("inf", np.inf)])
def test_numbers_that_could_be_one_place_or_two_stop_until_a_row_settles_it(read, cost, own):
    with pytest.raises(InputError, match="one place or two"):
        read(text := "client,site,km\n1,2,5\n2,1,4\n3,1,7\n", long=True)
    assert read(f"{text}2,2,{cost}", long=True).values[0].tolist() == [5, own]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("options", [{}, {"scale": "robust"}, {"ignore": [2]}, {"column_weights": {1: 2}}])
def test_a_large_array_reads_as_a_small_one_and_keeps_its_precision_if_left_whole(read, dtype, options, monkeypatch):
    rows = np.random.default_rng(0).normal(size=(50, 12)).astype(dtype)
    rows[3, 4] = np.nan
    small = read(npy(rows), **options)
    for module in (loading, typed):
        monkeypatch.setattr(module, "LARGE_ARRAY", rows.size)
    large = read(npy(rows), **options)
    np.testing.assert_array_equal(large.values, small.values)
    assert large.values.dtype == (np.float64 if options else dtype)
    assert (large.account(), large.originals(np.arange(3))) == (small.account(), small.originals(np.arange(3)))
    rows[7, 1] = np.inf
    with pytest.raises(InputError, match=r"row 8, column 'column_2'.* is infinite"):
        read(npy(rows))
