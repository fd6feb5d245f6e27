"""Small components whose solutions are just numbers. The module is a plugin too."""

from pathlib import Path
from typing import Any, Literal

import attrs

from vnsframe import VNS, Initial, Iterations, LocalSearch, Neighbourhood, Objective, Problem


@attrs.frozen
class Line(Problem):
    """The numbers."""

    data: Any = attrs.field(default="plain", metadata={"path": True})
    """What it is
    made from."""
    scale: float = 1.0

    def distance(self, a, b):
        return min(abs(a - b) / 10, 1.0)

    def measures(self, solution):
        return {"twice": 2 * solution}


@attrs.frozen
class Circle(Problem):
    data: Any = None


@attrs.frozen
class At(Initial):
    value: float = 100.0

    def build(self, run):
        return self.value


@attrs.frozen
class RandomOnLine(Initial):
    name = "random"
    problem_type = Line

    def build(self, run):
        return run.rng.uniform(50, 150)


@attrs.frozen
class RandomOnCircle(Initial):
    name = "random"
    problem_type = Circle

    def build(self, run):
        return run.rng.uniform(0, 6)


class Height(Objective):
    title = "H(x)"

    def evaluate(self, solution, run):
        return abs(solution)

    def __eq__(self, other):
        return type(other) is type(self)

    __hash__ = None


@attrs.frozen
class Jitter(Neighbourhood):
    width: float = 1.0
    count: int = 3

    def sizes(self, run):
        return self.count

    def draw(self, solution, k, run):
        return solution + self.width * k * run.rng.normal()


@attrs.frozen
class Script(Neighbourhood):
    """Offers these candidates in turn."""

    values: tuple[float, ...]
    count: int = 3

    def sizes(self, run):
        return self.count

    def draw(self, solution, k, run):
        return self.values[run.iteration - 1]


@attrs.frozen
class Stride(Neighbourhood):
    length: int = 1

    def neighbours(self, solution, k, run):
        return [solution + self.length, solution - self.length, solution - 2 * self.length]

    def draw(self, solution, k, run):
        return solution + self.length


@attrs.frozen
class Halve(LocalSearch):
    problem_type = Line

    mode: Literal["down", "up"] = "down"
    times: int = 1
    exact: bool = False
    weights: tuple[float, ...] | None = None
    log: Path | None = None

    def search(self, solution, neighbourhood, k, run):
        return solution / 2**self.times


def trajectory(values, *, start=100.0, count=3, seed=0, **parts):
    """For each scripted candidate: its outcome, the k that drew it, and the current value afterwards."""
    search = VNS(shake=Script(tuple(values), count), objective=Height(), stop=Iterations(len(values)), **parts)
    run = search.new_run(Line(), seed=seed)
    return [(outcome, run.k, run.current.value) for outcome in search.steps(run, start)]
