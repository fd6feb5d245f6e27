import math

import pytest

from tests.framework.toys import At, Height, Jitter, Line, trajectory
from vnsframe import (
    VNS,
    Always,
    Annealing,
    Better,
    BetterOrEqual,
    GreatDeluge,
    Iterations,
    LateAcceptance,
    Outcome,
    RecordToRecord,
    Skewed,
    Threshold,
)


@pytest.mark.parametrize(
    ("rule", "candidates", "currents"),
    [
        (Better(), [101, 100, 90, 95], [100, 100, 90, 90]),
        (Always(), [101, 500, 90, 95], [101, 500, 90, 95]),
        (Skewed(0.05), [101, 104, 130, 99], [100, 100, 100, 99]),
        (Skewed(0.2), [101, 111, 140, 111], [101, 111, 111, 111]),
        (RecordToRecord(0.1), [109, 111, 50, 56, 55], [109, 109, 50, 50, 55]),
        (Threshold(0.1), [110, 119, 115, 118], [110, 110, 115, 115]),
        (Threshold(0.1, iterations=1), [110, 110.5, 109], [110, 110, 109]),
        (GreatDeluge(0.2), [120, 80, 101, 90, 96], [120, 80, 101, 90, 90]),
        (LateAcceptance(2), [90, 80, 99, 95, 85, 96], [90, 80, 99, 95, 85, 96]),
        (LateAcceptance(1), [90, 95, 99, 80, 96], [90, 95, 95, 80, 80]),
        (Annealing(0.0), [101, 100, 90, 91], [100, 100, 90, 90]),
    ],
    ids=str,
)
def test_a_rule_follows_its_scripted_trajectory(rule, candidates, currents):
    assert [current for *_, current in trajectory(candidates, acceptance=rule)] == currents


def test_only_better_or_equal_crosses_a_plateau():
    assert trajectory([-100], acceptance=Better())[0][0] is Outcome.REJECTED
    assert trajectory([-100], acceptance=BetterOrEqual())[0][0] is Outcome.ACCEPTED


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_annealing_begins_at_its_probability_on_any_scale_and_cools(scale):
    rule, seeds = Annealing(worse=0.1, probability=0.3, end=0.25), range(500)

    def share(candidates):
        runs = [trajectory([c * scale for c in candidates], start=100 * scale, seed=s, acceptance=rule) for s in seeds]
        return sum(run[-1][0] is Outcome.ACCEPTED for run in runs) / len(seeds)

    assert share([110]) == pytest.approx(0.3, abs=0.06)
    assert share([1e9, 110]) == pytest.approx(0.3**2, abs=0.04)


RULES = [Better(), Skewed(), Annealing(), Threshold(), RecordToRecord(), GreatDeluge(), LateAcceptance()]


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_rule_leaves_an_infinite_start_and_does_not_return_to_infinity(rule):
    steps = trajectory([math.inf, 5, math.inf, 4], start=math.inf, acceptance=rule)
    assert [current for *_, current in steps] == [math.inf, 5, 5, 4]


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_search_object_behaves_the_same_in_every_run(rule):
    search = VNS(initial=At(), shake=Jitter(), objective=Height(), acceptance=rule, stop=Iterations(50))

    def currents():
        seen = []
        search.run(Line(), seed=1, callbacks=[lambda outcome, run: seen.append(run.current.value)])
        return seen

    assert currents() == currents() == currents()


@pytest.mark.parametrize("start", [0.0, 1e-17])
@pytest.mark.parametrize("rule", [Annealing(), Annealing(0.01), Threshold(), RecordToRecord(), GreatDeluge()], ids=str)
def test_a_rule_goes_uphill_from_a_start_of_zero(rule, start):
    assert any(current > 0.5 for *_, current in trajectory([3, 1, 2, 1, 1, 1] * 5, start=start, acceptance=rule))


def test_annealing_is_the_same_whatever_is_added_to_the_objective():
    def outcomes(base):
        return [step[0] for step in trajectory([base + n % 7 for n in range(50)], start=base, acceptance=Annealing())]

    assert outcomes(0) == outcomes(2) == outcomes(10**6)


@pytest.mark.parametrize("rule", [Threshold, RecordToRecord, GreatDeluge, Skewed])
def test_a_tolerance_may_be_given_in_the_objectives_unit(rule):
    assert [trajectory([value], start=0.0, acceptance=rule(amount=20))[0][2] for value in (19, 21)] == [19, 0]


def test_annealing_may_be_given_its_temperature():
    runs = [trajectory([3], start=0.0, seed=seed, acceptance=Annealing(temperature=2)) for seed in range(500)]
    assert sum(run[0][2] == 3 for run in runs) / 500 == pytest.approx(math.exp(-1.5), abs=0.05)
