"""A plugin file for experiments: walk along a line towards the number in a file."""

import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

import attrs
from threadpoolctl import threadpool_info

from vnsframe import Initial, Neighbourhood, Objective, Problem


@attrs.frozen(eq=False)
class Goal(Problem):
    data: Any = attrs.field(metadata={"path": True})
    floor: float = 1.0
    trick: str = ""
    """What a real run does when it is measured, which no rehearsal is."""
    folder: str = ""
    """Where runs leave signs for each other and for the test."""
    state: dict = attrs.field(init=False, factory=dict)

    def prepare(self):
        text = Path(self.data).read_text()
        if not text.strip().isdigit():
            raise ValueError(f"{self.data} holds no number")
        self.state.update(goal=int(text), uses=self.state.get("uses", 0) + 1)

    def measures(self, solution):
        if self.trick == "die once" and not (sign := Path(self.folder, "died")).exists():
            sign.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if self.trick == "wait" and len(list(Path(self.folder).glob("run-*"))) >= 3:
            Path(self.folder, "waiting").touch()
            wait_for(lambda: Path(self.folder, "go").exists())
        if self.folder:
            Path(self.folder, f"run-{os.getpid()}-{time.time_ns()}").touch()
        threads = max((pool["num_threads"] for pool in threadpool_info()), default=1) if self.trick == "count" else 1
        return {"position": solution, "uses": self.state["uses"], "threads": threads}


@attrs.frozen
class Anywhere(Initial):
    problem_type = Goal

    def build(self, run):
        return run.rng.uniform(-100, 100)


_compiled = []


@attrs.frozen
class Stride(Neighbourhood):
    problem_type = Goal

    width: float = 5.0
    trick: str = ""

    def draw(self, solution, k, run):
        if self.trick == "raise":
            print("noise")
            raise ZeroDivisionError("no luck")
        if self.trick == "exit":
            sys.exit(3)
        if self.trick == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.trick == "compile" and not _compiled:
            _compiled.append(time.sleep(0.05))
            run.problem.state["uses"] = -1
        if self.trick == "meet" and run.deadline == float("inf"):
            Path(run.problem.folder, f"here-{os.getpid()}").touch()
            wait_for(lambda: len(list(Path(run.problem.folder).glob("here-*"))) > 1)
        return solution + run.rng.normal() * self.width


@attrs.frozen
class Away(Objective):
    problem_type = Goal

    scale: float = 1.0

    def evaluate(self, solution, run):
        return self.scale * (run.problem.floor + abs(solution - run.problem.state["goal"]))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
