import numpy as np
import pytest

from vnsframe import InputError

HEAD, BODY = "name,x,y\n", "Al,1.5,20\nBo,2.5,1300\nCy,3,40\nDi,9,8\nEd,4,32\n"
VALUES = [[1.5, 20], [2.5, 1300], [3, 40], [9, 8], [4, 32]]
TOTAL, MEAN = "Total,20,1400\n", "Average,4,280\n"


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", TOTAL + ",,\nSource: ONS,,\n"),
        ("", TOTAL + "Provisional,,\n"),
        ("", TOTAL + "\nSource: ONS\n"),
        ("", TOTAL + MEAN),
        ("", TOTAL + "Average,3.1,17\nMax,9,1300\n"),
        ("", MEAN + TOTAL),
        ("", MEAN),
        ("", "Grand Total,7,12\n"),
        ("", "Total,31,1700\n"),
        ("", ",,\n" + TOTAL),
        ("", ",20,1400\n,,\nSource: ONS,,\n"),
        (TOTAL, ""),
        (TOTAL, MEAN),
        ("World,20,1400\n", ""),
        ("", "\nSource: ONS, table 4\nCrown copyright\n"),
        ("", "\nSource: ONS, London, 2024\n"),
        ("", "\nFigures are provisional\n"),
        ("", ",,\nFigures are provisional,,\n"),
        ("", "(5 rows)\n"),
        ("----,-,---\n", "\n(5 rows affected)\n"),
        ("-----+---+---\n", "(5 rows)\n\n"),
    ],
)
@pytest.mark.parametrize("sep", ",|\t")
def test_summaries_and_notes_around_the_rows_are_left_out_and_reported(read, above, below, sep):
    dataset = read((HEAD + above + BODY + below).replace(",", sep))
    assert (dataset.values.tolist(), dataset.schema.names) == (VALUES, ["x", "y"])
    assert any(note.startswith(("Left out row", "Skipped")) for note in dataset.table.notes)
    assert "header in row 1" in dataset.table.format


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("Total,7,12\n", ""),
        ("", "Total,7,12\nFlo,,\n"),
        ("", "Max,9,1300\n"),
        ("", "Mean,4,12\n"),
        ("", "New York,,\n"),
        ("", "Note: late,7,12\n"),
        ("", "\nNew York,7,12\n"),
        ("", '"Flo\n\nSource: ONS",7,12\n'),
    ],
)
def test_rows_that_only_look_like_summaries_or_notes_are_kept(read, above, below):
    text = HEAD + above + BODY + below
    assert len(read(text).values) == text.count(",") // 2 - 1


def test_a_person_called_max_stays_above_a_total(read):
    assert read(f"{HEAD}{BODY}Max,5,100\nTotal,25,1500\n").values.tolist() == [*VALUES, [5, 100]]


@pytest.mark.parametrize("last", ["Flo", "New York", "\nFlo,7", "\n7", "(5 rows)\nFlo,7,12"])
def test_a_row_cut_short_is_no_footer(read, last):
    with pytest.raises(InputError, match=r"Line \d has \d cell"):
        read(HEAD + BODY + last)


@pytest.mark.parametrize("ratings", ["Poor Good Average", "Poor Good Average Average Poor Good Average"])
def test_a_rating_of_average_is_no_summary(read, ratings):
    scores = {"Poor": 1, "Average": 3, "Good": 5}
    text = "rating,score\n" + "".join(f"{rating},{scores[rating]}\n" for rating in ratings.split())
    assert len(read(text).values) == len(ratings.split())


NORTH, SOUTH, WEST = "Al,1.5,20\nBo,2.5,1300\n", "Cy,3,40\nDi,9,8\n", "Ed,4,32\n"
SUMS = "4,1320\n", "12,48\n", "4,32\n"
SLIPPED = "4,1320\n", "14,84\n", "4,32\n"


def grouped(labels, sums=SUMS, above=False):
    groups = zip([NORTH, SOUTH, WEST], labels.split("|"), sums, strict=True)
    return "".join(f"{label},{own}{rows}" if above else f"{rows}{label},{own}" for rows, label, own in groups)


@pytest.mark.parametrize(
    "labels", ["Subtotal|Subtotal|Subtotal", "Total North|Total South|Total West", "Summe|Summe|Summe", "N|S|W", "||"]
)
@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("last", ["", TOTAL, "Grand Total,20,1400\n\nSource: ONS\n"])
def test_subtotals_are_left_out_and_reported(read, labels, above, last):
    dataset = read(HEAD + grouped(labels, above=above) + last)
    assert dataset.values.tolist() == VALUES
    assert any(f"subtotals or totals: row {'2, 5, 8' if above else '4, 7, 9'}" in note for note in dataset.notes)


def test_subtotals_of_subtotals_are_left_out_though_rates_do_not_add_up(read):
    rows = f"{NORTH}Total a,4,7\n{SOUTH}Total b,12,7\nTotal ab,16,7\n{WEST}Total c,4,7\nTotal,20,7\n"
    assert read(HEAD + rows).values.tolist() == VALUES


def test_the_subtotals_of_a_pivot_table_of_means_are_known_by_their_names(read):
    rows = "N,a,1\n,b,3\nN Total,,2\nS,a,5\n,b,9\nS Total,,7\nGrand Total,,4.5\n"
    assert read("region,shop,x\n" + rows).values.ravel().tolist() == [1, 3, 5, 9]


def test_a_subtotal_that_does_not_add_up_is_known_by_the_label_of_those_that_do(read):
    assert read(HEAD + grouped("Total|Total|Total", SLIPPED)).values.tolist() == VALUES


def test_a_firm_called_total_stays_among_subtotals(read):
    rows = grouped("Total N|Total S|Total W").replace("Di", "Total Wine")
    assert read(HEAD + rows).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (grouped("Total N|Total S|Total W", SLIPPED), "row 7.*subtotal in row 4, but does not add"),
        ("a,11.5,207\nb,2.25,1304\nN,13.75,1511\nc,31,42\nd,9.5,81\nS,40.5,123\ne,1,2\n", "Rows 4 and 7 are the sums"),
    ],
)
def test_subtotals_that_are_in_doubt_stop(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(HEAD + rows)


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_small_counts_that_add_up_by_chance_are_kept(read, columns):
    rng = np.random.default_rng(columns)
    for rows in rng.integers(9, 30, 40):
        cells = rng.integers(0, 5, (rows, columns))
        text = "".join(f"shop {row},{','.join(map(str, own))}\n" for row, own in enumerate(cells))
        assert len(read(text, header=False).values) == rows


@pytest.mark.parametrize(("rows", "columns"), [(30, 12), (60, 2), (600, 1), (600, 12)])
@pytest.mark.parametrize("top", [5, 500])
def test_categories_called_total_and_subtotal_are_kept(read, rows, columns, top):
    rng = np.random.default_rng(rows)
    for _ in range(5):
        extents = rng.choice(["Total", "Subtotal", "Partial", "Biopsy"], rows)
        cells = rng.integers(1, top + 1, (rows, columns))
        text = "".join(f"p{row},{extents[row]},{','.join(map(str, own))}\n" for row, own in enumerate(cells))
        assert len(read(text, header=False).values) == rows
