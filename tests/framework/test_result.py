import sys
import threading

import attrs
import matplotlib.pyplot as plt
import numpy as np

from tests.framework.toys import At, Height, Jitter, Line, RandomOnLine
from vnsframe import VNS, Iterations, Recipe

SEARCH = VNS(initial=RandomOnLine(), shake=Jitter(), objective=Height(), stop=Iterations(30))


def test_a_drawn_seed_repeats_the_run_and_a_generator_has_none():
    first, second = SEARCH.run(Line()), SEARCH.run(Line())
    assert SEARCH.run(Line(), seed=first.seed).solution == first.solution != second.solution
    assert Recipe(Line(), SEARCH, 7).run().seed == 7
    assert SEARCH.run(Line(), seed=np.random.default_rng(0)).seed is None


def test_a_result_has_the_measures_of_its_solution_and_plots_its_history():
    result = SEARCH.run(Line(), seed=0)
    assert result.measures == {"twice": 2 * result.solution}
    axes = result.plot()
    assert list(axes.lines[0].get_ydata()[:-1]) == [record.value for record in result.history]
    assert axes.get_ylabel() == "H(x)" and result.plot(axes) is axes
    plt.close(axes.figure)


def test_the_bar_moves_during_a_long_step_and_then_clears_its_line(monkeypatch):
    written, drawn = [], threading.Event()

    class Notebook:
        def write(self, text):
            written.append(text)

        def flush(self):
            drawn.set()

        def isatty(self):
            return False

    def wait(outcome, run):
        drawn.clear()
        return run.iteration == 15 and drawn.wait(60) and (drawn.clear() or drawn.wait(60))

    monkeypatch.setattr(sys, "stderr", Notebook())
    search = attrs.evolve(SEARCH, initial=At())
    search.run(Line(), seed=0)
    assert not written
    search.run(Line(), seed=0, callbacks=[wait], progress=True)
    *_, last, blank, rest = "".join(written).split("\r")
    assert "iteration 15" in last and 10 <= last.count("█") <= 12
    assert (blank, rest) == (" " * len(last), "")
