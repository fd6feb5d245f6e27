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
