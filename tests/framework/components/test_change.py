from collections import Counter

import pytest

from tests.framework.toys import At, Height, Line, Script, trajectory
from vnsframe import (
    VNS,
    Adaptive,
    Always,
    Cyclic,
    Iterations,
    Pipe,
    Sequential,
)


@pytest.mark.parametrize(
    ("change", "sizes"),
    [
        (Sequential(), [1, 2, 1, 2, 3, 1, 2]),
        (Sequential("stay"), [1, 2, 1, 2, 3, 3, 3]),
        (Sequential("stop"), [1, 2, 1, 2, 3]),
        (Pipe(), [1, 2, 2, 3, 1, 2, 3]),
        (Pipe("stop"), [1, 2, 2, 3, 1]),
        (Cyclic(), [1, 2, 3, 1, 2, 3, 1]),
        (Cyclic("stop"), [1, 2, 3, 1, 2]),
    ],
    ids=str,
)
def test_k_follows_the_rule_through_a_failure_a_success_and_more_failures(change, sizes):
    assert [k for _, k, _ in trajectory([200, 50, 200, 200, 200, 200, 200], change=change)] == sizes


def test_k_is_not_reset_by_mere_acceptance():
    assert [k for _, k, _ in trajectory([200, 300, 250, 1], acceptance=Always())] == [1, 2, 3, 1]


def test_adaptive_change_favours_the_size_that_succeeds_and_keeps_trying_the_others():
    class SecondHelps(Script):
        def draw(self, solution, k, run):
            return solution - (k == 2)

    search = VNS(initial=At(1e6), shake=SecondHelps(()), objective=Height(), change=Adaptive(), stop=Iterations(2000))
    tries = [tally.tries for tally in search.run(Line(), seed=0).tallies.values()]
    assert tries[1] > 1700
    assert min(tries) > 20


def test_an_adaptive_descent_ends_when_every_size_has_failed():
    sizes = Counter(k for _, k, _ in trajectory([200] * 100, change=Adaptive(when_stuck="stop")))
    assert set(sizes) == {1, 2, 3}
    assert min(sizes.values()) == 1
