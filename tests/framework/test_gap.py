import pytest

from vnsframe import Gap


@pytest.mark.parametrize(
    ("cost", "bound", "words"),
    [
        (100, 100, "optimal"),
        (0, 0, "optimal"),
        (100 + 1e-9, 100, "optimal"),
        (100.00001, 100, "at most 0.001% above the best possible"),
        (1003, 1000, "at most 0.3% above the best possible"),
        (100.301, 100, "at most 0.31% above the best possible"),
        (3100, 100, "at most 3,000% above the best possible"),
        (-100, -101, "at most 1% above the best possible"),
        (2.51, 0, "at most 2.6 above the best possible"),
    ],
)
def test_the_words_never_claim_more_than_the_bound(cost, bound, words):
    assert Gap(cost, bound).wording == words
