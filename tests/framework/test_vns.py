import itertools
import math
import pickle
import threading

import attrs
import numpy as np
import pytest

from tests.framework.toys import At, Halve, Height, Jitter, Line, RandomOnLine, Script, Stride, trajectory
from vnsframe import (
    VNS,
    Always,
    BestImprovement,
    ComponentError,
    Cyclic,
    Initial,
    Iterations,
    MultiStart,
    Outcome,
    RecordToRecord,
    Restart,
    Seconds,
    Stagnation,
    Target,
)

SEARCH = VNS(initial=At(), shake=Jitter(), objective=Height(), stop=Iterations(30))


class Ticking(Line):
    """A clock that advances by a hundredth of a second whenever it is read."""

    ticks = itertools.count()

    def clock(self):
        return next(self.ticks) / 100


def test_outcomes_tell_a_new_best_from_an_improvement_and_from_acceptance():
    outcomes = [outcome for outcome, *_ in trajectory([90, 95, 92, 500], acceptance=RecordToRecord(0.1))]
    assert outcomes == [Outcome.BEST, Outcome.ACCEPTED, Outcome.BETTER, Outcome.REJECTED]


def test_the_best_survives_a_searcher_that_only_worsens():
    result = attrs.evolve(SEARCH, local_search=Halve(times=-3), acceptance=Always()).run(Line())
    assert result.solution == result.objective == result.initial_objective == 100


def test_a_nan_objective_is_an_error_that_names_it():
    with pytest.raises(ComponentError, match="'height' returned NaN"):
        trajectory([math.nan])


@pytest.mark.parametrize(
    ("stop", "iterations"),
    [(Iterations(0), 0), (Stagnation(2), 5), (Target(80), 3), ((Iterations(2), Target(80)), 2), (Seconds(0), 0)],
)
def test_the_first_rule_that_is_met_ends_the_run(stop, iterations):
    search = attrs.evolve(SEARCH, shake=Script((90, 95, 80, 85, 85, 85)), stop=stop)
    assert search.run(Line()).iterations == iterations


def test_a_time_limit_starts_afresh_in_every_run():
    search = attrs.evolve(SEARCH, stop=Seconds(1))
    assert len({search.run(Ticking(), seed=0).iterations for _ in range(3)} - {0}) == 1


def test_a_nested_search_ends_at_its_parents_deadline_and_reports_to_it():
    result = attrs.evolve(SEARCH, local_search=VNS(shake=Jitter()), stop=Seconds(1)).run(Ticking(), seed=0)
    assert result.iterations == 0
    assert len(result.history) > 3


def test_every_callback_sees_the_iteration_at_which_one_stops_the_run():
    seen = []
    callbacks = [lambda outcome, run: run.iteration == 3, lambda outcome, run: seen.append(run.iteration)]
    assert attrs.evolve(SEARCH, stop=()).run(Line(), callbacks=callbacks).iterations == 3
    assert seen == [1, 2, 3]


def test_tallies_keep_namesakes_and_levels_apart():
    inner = VNS(shake=Jitter(count=1), stop=Iterations(2))
    result = attrs.evolve(SEARCH, shake=[Jitter(1, 1), Jitter(9, 1)], local_search=inner, change=Cyclic()).run(Line())
    tries = {name: tally.tries for (name, _), tally in result.tallies.items()}
    assert tries == {"jitter": 15, "jitter #2": 15, "jitter (level 2)": 62}


def test_a_search_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(SEARCH)).run(Line(), seed=3).solution == SEARCH.run(Line(), seed=3).solution


def test_a_restart_builds_with_the_searchs_own_initial():
    search = attrs.evolve(SEARCH, initial=RandomOnLine(), shake=Restart(), stop=Iterations(300))
    assert 50 <= search.run(Line(), seed=0).objective < 52
    assert attrs.evolve(search, shake=Restart(At(7))).run(Line()).objective == 7


def test_multi_start_gives_one_result_on_any_number_of_threads():
    copies = MultiStart(VNS(initial=RandomOnLine(), shake=Jitter(0.1), stop=Iterations(200)), starts=5)
    search = attrs.evolve(SEARCH, shake=(), local_search=copies, stop=Iterations(3))
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    results = [search.run(Line(), seed=4, threads=threads) for threads in (1, 2, 5)]
    assert len({tuple(record[1:] for record in result.history) for result in results}) == 1
    assert results[0].objective < 100
    assert sum(tally.tries for tally in results[2].tallies.values()) == 3 * 5 * 200
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


def test_multi_start_runs_its_copies_at_the_same_time():
    barrier = threading.Barrier(2, timeout=10)

    class Meet(Initial):
        def build(self, run):
            return float(barrier.wait())

    copies = MultiStart(VNS(initial=Meet(), stop=Iterations(0)), starts=2)
    assert attrs.evolve(SEARCH, shake=(), local_search=copies, stop=Iterations(1)).run(Line(), threads=2).objective == 0


def test_copies_inherit_the_neighbourhood_and_the_solution():
    copies = MultiStart(VNS(local_search=BestImprovement(1), stop=Iterations(2)), starts=2)
    search = VNS(initial=At(), neighbourhood=Stride(), local_search=copies, objective=Height(), stop=Iterations(1))
    assert search.run(Line()).solution == 96
