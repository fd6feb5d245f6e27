import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from vnsframe import InputError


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
    assert "Sheets not read: 'Notes', 'Old'. Choose one with --sheet." in dataset.table.notes


@pytest.mark.parametrize("sheet", ["second", 2, "2"])
def test_a_sheet_is_chosen_by_name_or_position(read, sheet):
    assert read(workbook(First=SALES, Second=[["x"], [7], [9]]), sheet=sheet).values.tolist() == [[7], [9]]


def test_a_blank_row_of_a_sheet_is_no_row_and_serial_dates_are_no_feature(read):
    rows = [["Order date", "x"], [45300, 1], [], [45310, 2], [45290, 4]]
    assert read(workbook(Sales=rows)).values.tolist() == [[1], [2], [4]]


def test_faults_in_a_workbook_are_named(read):
    with pytest.raises(InputError, match=r"no sheet 'Other'\. The sheets are Sales"):
        read(workbook(Sales=SALES), sheet="Other")
    with pytest.raises(InputError, match="row 7, column 'x': 'tbc'"):
        read(workbook(Sales=[*SALES, ["D", DAY, "tbc", 1]]))
    with pytest.raises(InputError, match="not a readable workbook"):
        read(workbook(Sales=SALES)[:200])


def test_parquet_keeps_its_numbers_and_carries_other_types(read):
    frame = pd.DataFrame({"x": [0.1, None], "n": [3, 9], "day": pd.Timestamp(DAY), "tags": [[1], [2]], "kind": "a"})
    dataset = read(frame.astype({"kind": "category"}).set_axis([5, 3]).to_parquet())
    np.testing.assert_array_equal(dataset.values[:, :2], [[0.1, 3], [np.nan, 9]])
    assert dataset.schema.names == ["x", "n"]


def test_arff_columns_are_typed_by_their_values(read):
    text = "% c\n@RELATION r\n@attribute 'a b' {1,2,30}\n@attribute c string\n@data\n1, 'x, y'\n% c\n?,z\n30,z\n"
    dataset = read(text)
    np.testing.assert_array_equal(dataset.values, [[1], [np.nan], [30]])
    assert dataset.schema.names == ["a b"]
    with pytest.raises(InputError, match="row 10, column 'a b'"):
        read(text + "oops,z\n")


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
        read("a,b\n0,1\n,0\n", "precomputed")


LONG = "from,to,minutes,demand\nann,North,4,10\nbob,South,2,3\nann,South,9,10\n"


def test_absent_pairs_of_a_long_table_are_unreachable(read, write):
    dataset = read(LONG, long=True, weight="demand")
    assert dataset.values.tolist() == [[4, 9], [np.inf, 2]]
    assert (dataset.schema.names, dataset.weights.tolist()) == (["North", "South"], [10, 3])
    assert dataset.like(write("from,to,minutes\ncy,South,1\ncy,East,0\n")).values.tolist() == [[np.inf, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [("ann,North,5,10", "same pair"), ("bob,North,5,4", "same origin"), ("cy,North,-1,4", "negative")],
)
def test_a_long_table_that_contradicts_itself_is_refused(read, row, message):
    with pytest.raises(InputError, match=message):
        read(LONG + row, long=True, weight="demand")
