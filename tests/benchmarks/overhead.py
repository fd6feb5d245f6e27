"""The cost of one iteration of the loop with trivial components, beside that of ALNS."""

import time

import numpy as np

from vnsframe import VNS, Iterations, Neighbourhood, Objective, Problem


class Number(Problem):
    pass


class Value(Objective):
    def evaluate(self, solution, run):
        return solution


class Next(Neighbourhood):
    def draw(self, solution, k, run):
        return solution + 1.0


def run_vnsframe(iterations):
    VNS(shake=Next(), objective=Value(), stop=Iterations(iterations)).run(Number(), start=0.0, seed=0)


def run_alns(iterations):
    from alns import ALNS
    from alns.accept import HillClimbing
    from alns.select import RandomSelect
    from alns.stop import MaxIterations

    class State:
        def __init__(self, value):
            self.value = value

        def objective(self):
            return self.value

    search = ALNS(np.random.default_rng(0))
    search.add_destroy_operator(lambda state, rng: state, "keep")
    search.add_repair_operator(lambda state, rng: State(state.value + 1.0), "next")
    search.iterate(State(0.0), RandomSelect(1, 1), HillClimbing(), MaxIterations(iterations))


def measure(iterations=20_000, repeats=5) -> dict:
    """Microseconds of process time per iteration for each library: the least of several runs."""

    def microseconds(run):
        began = time.process_time()
        run(iterations)
        return (time.process_time() - began) / iterations * 1e6

    runs = {"vnsframe": run_vnsframe, "alns": run_alns}
    return {name: min(microseconds(run) for _ in range(repeats)) for name, run in runs.items()}


if __name__ == "__main__":
    print(measure())
