import io

import numpy as np
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_cluster import Medoids
from vnsframe_cluster.data.loading import load_like

WHOLE = [[0, 1, 8, 9], [1, 0, 7, 8], [8, 7, 0, 2], [9, 8, 2, 0]]
DIST = ",A,B,C\nB,1,,\nC,8,7,\nD,9,8,2\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (DIST, "ABCD"),
        (",A,B,C\nB,1,0,0\nC,8,7,0\nD,9,8,2\n", "ABCD"),
        (",B,C,D\nA,1,8,9\nB,,7,8\nC,,,2\n", "ABCD"),
        ("  A B C\nB 1\nC 8 7\nD 9 8 2\n", "ABCD"),
        ("  1 2 3\n2 1\n3 8 7\n4 9 8 2\n", "1234"),
        (",1,2,3\n2,1,,\n3,8,7,\n4,9,8,2\n", "1234"),
        (",,,\n1,,,\n8,7,,\n9,8,2,\n", None),
        ("\t\t\t\n1\t\t\t\n8\t7\t\t\n9\t8\t2\t\n", None),
        ("NA,NA,NA,NA\n1,NA,NA,NA\n8,7,NA,NA\n9,8,2,NA\n", None),
        (",1,8,9\n,,7,8\n,,,2\n,,,\n", None),
    ],
)
def test_a_triangle_without_its_diagonal_gives_every_place(read, write, text, names):
    dataset = read(text, "precomputed")
    assert dataset.values.tolist() == load_like(dataset, write(text)).values.tolist() == WHOLE
    assert names is None or dataset.site_names() == dataset.row_names(np.arange(4)) == list(names)


def test_a_frame_may_be_such_a_triangle():
    frame = pd.read_csv(io.StringIO(DIST), index_col=0)
    assert Medoids(frame, 2, metric="precomputed").dataset.values.tolist() == WHOLE


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (",A,B,C\nB,1,0,7\nC,8,7,0\nD,9,8,2\n", [[1, 0, 7], [8, 7, 0], [9, 8, 2]]),
        (",A,B\nB,1,0\nC,8,7\n", [[1, 0], [8, 7]]),
        (",,\n1,5,3\n4,2,6\n", [[1, 5, 3], [4, 2, 6]]),
    ],
)
def test_clients_that_differ_from_the_sites_are_no_triangle(read, text, values):
    assert read(text, "precomputed").values.tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n8 7\n9 8 2\n", "3 places or of 4"),
        ("1,0,0,0\n8,7,0,0\n9,8,2,0\n5,4,6,3\n", "4 places or of 5"),
        (",demand,A,B,C\nB,5,1,,\nC,5,8,7,\nD,5,9,8,2\n", "without a row for 'A'"),
    ],
)
def test_a_triangle_that_cannot_be_completed_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "precomputed")
