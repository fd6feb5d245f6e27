from types import SimpleNamespace

import attrs

from vnsframe import VNS, Iterations, Neighbourhood, Objective
from vnsframe_cluster import Converged, Escalate, Medoids, Wander


@attrs.frozen
class Script(Neighbourhood):
    """A solution is its own value, and the draws are given in advance."""

    values: tuple

    def sizes(self, run):
        return 3

    def draw(self, solution, k, run):
        return self.values[run.iteration - 1]


class Value(Objective):
    def evaluate(self, solution, run):
        return solution


class Unlimited(Medoids):
    def violation(self, solution):
        return 0.0


def trajectory(values, **components):
    search = VNS(**{"shake": Script(values), "objective": Value(), "stop": Iterations(len(values)), **components})
    run = search.new_run(Unlimited("blobs-30", 2))
    steps = [(run.k, run.current.value) for _ in search.steps(run, 100.0)]
    return SimpleNamespace(ks=[k for k, _ in steps], currents=[value for _, value in steps])


def test_escalate_takes_the_last_size_only_after_enough_failures():
    found = trajectory((101, 101, 99, 101, 101, 101, 101, 101, 101), change=Escalate(failures=2, per_centre=1))
    assert found.ks == [1, 2, 1, 1, 2, 1, 2, 3, 1]


def test_wander_climbs_only_when_stuck_and_only_near_the_best():
    found = trajectory((104, 104, 104, 106, 105, 90, 91), acceptance=Wander(deviation=0.1, failures=2, per_centre=0))
    assert found.currents == [100, 100, 104, 104, 105, 90, 90]


def test_converged_counts_from_the_last_gain_that_matters():
    found = trajectory((90, 80, 79.9, 79.8, 79.7, 1), stop=Converged(gain=0.01, window=1, per_centre=1))
    assert found.currents == [90, 80, 79.9, 79.8, 79.7]


def test_wander_and_converged_take_negative_values():
    climbing = trajectory((-100, -96, -96, -96, -94), acceptance=Wander(deviation=0.1, failures=2, per_centre=0))
    assert climbing.currents == [-100, -100, -100, -96, -96]
    ending = trajectory((0, -80, -80.1, -80.2, -80.3, -999), stop=Converged(gain=0.01, window=1, per_centre=1))
    assert ending.currents == [0, -80, -80.1, -80.2, -80.3]
