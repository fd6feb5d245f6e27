"""Saving a run as it goes, and going on with it.

Between iterations, a note is taken of the run's whole state. If the components keep all their state in `run.memory`,
a resumed run goes back to the last note, repeats what followed, and so ends as an unbroken one does. Until it has
caught up, the best solution that was found after the note is held in reserve. Any other search goes on from that best.
"""

from __future__ import annotations

import contextlib
import functools
import json
import math
import numbers
import sys
import threading
import time
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe.components.stopping import Iterations
from vnsframe.errors import InputError
from vnsframe.interfaces import Problem, StagedSearch, Stop
from vnsframe.output.files import remove_leftovers, to_json, write_atomically
from vnsframe.output.tagged import tagged, untagged
from vnsframe.output.versions import CHECKPOINT
from vnsframe.recipes.stored import read_document
from vnsframe.registry.fields import walk
from vnsframe.run import Record, Run, Scored, Tally
from vnsframe.vns import VNS

PAUSE, PAUSE_PER_SECOND = 0.02, 50
"""The seconds between notes of the state: at least, and for each second that one takes. A resumed run repeats them."""
SOLUTIONS = ("start", "current", "best")
MAY_CHANGE = ("stop", "format", "start_title")
"""The keys in which a resumed recipe may differ."""


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Its state goes straight into a run, so any change to it since it was written is refused."""
    document = read_document(path, CHECKPOINT, "checksum")
    if document.pop("checksum") != _checksum(document):
        raise InputError(f"{path} is damaged, or has been edited.")
    return document


def _checksum(document: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(document).encode())


@attrs.frozen
class Checkpoint:
    """Where a run is saved, and how often."""

    path: Path = attrs.field(converter=Path)
    every: float = attrs.field(default=60.0, validator=attrs.validators.gt(0))
    """In seconds."""

    @contextlib.contextmanager
    def keeping(
        self, search: VNS[Any], run: Run[Any], recipe: dict[str, Any], resume: Path | None
    ) -> Iterator[VNS[Any]]:
        """The search to solve the new run with. It is saved within the block, and when the block is left."""
        keeper = _Keeper(self, search, run, json.loads(to_json(recipe)))
        if resume:
            keeper.restore(read_checkpoint(resume), resume)
        remove_leftovers(self.path)
        done = threading.Event()

        def save_regularly() -> None:
            while not done.wait(min(self.every, threading.TIMEOUT_MAX)):
                keeper.try_to_save()

        (saver := threading.Thread(target=save_regularly, daemon=True)).start()  # An iteration may take hours.
        try:
            yield attrs.evolve(search, stop=(*search.stop, keeper))
            if run.progress >= 1 and run.opened and not run.expired:
                keeper.note()
        finally:
            done.set()
            saver.join()
            keeper.call_on_reserve()
            keeper.try_to_save()


@attrs.define(eq=False)
class _Keeper(Stop):
    """A rule that never ends a search. The loop asks it between iterations, which is when the state is whole."""

    _checkpoint: Checkpoint
    _search: VNS[Any]
    _run: Run[Any]
    _recipe: dict[str, Any]
    _noted: dict[str, Any] | None = None
    _reserve: dict[str, Any] | None = None
    """The `best`, `history` and `iteration` that the run had before it went back to a note."""
    _due: float = 0.0
    _stored: dict[int, tuple[Any, Any]] = attrs.Factory(dict)
    """The solutions that were last saved, by their ids. Describing a large one is slow."""
    _lock: threading.Lock = attrs.Factory(threading.Lock)

    def progress(self, run: Run[Any]) -> float:
        if self._reserve and run.opened and run.iteration >= self._reserve["iteration"] and not run.expired:
            self._reserve = None
        if time.perf_counter() >= self._due and (run.opened or not run.iteration):
            if first := self._noted is None:  # What cannot be saved must be refused now, not hours later.
                self._load(self._store(run.start.solution))
            if first or not run.expired:
                self.note()
            if first:
                self.save()
        return 0.0

    def note(self) -> None:
        run, began, memories, whole = self._run, time.perf_counter(), {}, True
        names = {id(owner): name for name, owner in self._owners().items()}
        for owner, memory in run.memories.values():
            try:
                name = f"{owner.__module__}:{owner.__qualname__}" if isinstance(owner, type) else names[id(owner)]
                memories[name] = tagged(memory)
            except (TypeError, KeyError):
                whole = False
        generator = {"state": run.rng.bit_generator.state, "children": _seeds(run).n_children_spawned}
        state = {"opened": run.opened, "k": run.k, "generator": generator, "memories": memories}
        self._noted = state | self._progress() | {"whole": whole and not run.expired}
        self._due = time.perf_counter() + max(PAUSE, PAUSE_PER_SECOND * (time.perf_counter() - began))

    def try_to_save(self) -> None:
        """A full disk must cost neither the run nor its result."""
        try:
            self.save()
        except OSError as error:
            warnings.warn(f"The checkpoint could not be saved: {error}", stacklevel=1)

    def save(self) -> None:
        with self._lock:
            if (noted := self._noted) is None:
                return
            document = {
                "format": CHECKPOINT.version,
                "recipe": self._recipe,
                "every": self._checkpoint.every,
                "state": self._as_data(self._state(noted)),
            }
            write_atomically(self._checkpoint.path, json.dumps(document | {"checksum": _checksum(document)}))

    def _state(self, noted: dict[str, Any]) -> dict[str, Any]:
        """What a resumed run starts from: the note if it would repeat what followed, and else the latest best."""
        latest = self._latest()
        best, history, iteration = latest["best"], latest["history"], latest["iteration"]
        state = noted | {"latest": best, "reached": iteration, "seconds": self._run.seconds, "history": history}
        if self._repeats(noted):
            return state
        moved_on = {"current": best, "best": best, "iteration": iteration, "records": len(history)}
        return state | self._progress() | moved_on

    def _as_data(self, state: dict[str, Any]) -> dict[str, Any]:
        """The four solutions are often the same one, which is then written once."""
        scored: dict[str, Scored[Any]] = {name: state[name] for name in (*SOLUTIONS, "latest")}
        solutions = {id(one.solution): one.solution for one in scored.values()}
        self._stored = {key: self._stored.get(key) or (one, self._store(one)) for key, one in solutions.items()}
        data = state | {"solutions": [stored for _, stored in self._stored.values()]}
        for name, one in scored.items():
            position = list(solutions).index(id(one.solution))
            data[name] = {"value": float(one.value), "violation": one.violation, "solution": position}
        data["history"] = [[seconds, iteration, _as_number(value)] for seconds, iteration, value in state["history"]]
        return data

    def call_on_reserve(self) -> None:
        """A run that ends before it has caught up must not lose what it once had."""
        run, reserve = self._run, self._reserve
        if reserve and self._latest() is reserve:
            run.best, run.history, run.iteration = reserve["best"], reserve["history"], reserve["iteration"]

    def _latest(self) -> dict[str, Any]:
        run, reserve = self._run, self._reserve
        if reserve and reserve["best"] < run.best:
            return reserve
        return {"history": run.history.copy(), "best": run.best, "iteration": run.iteration}

    def _owners(self) -> dict[str, Any]:
        """By place and name, so that a stopping rule that has been replaced does not pass on its memory."""
        return {f"{n} {component.name}": component for n, component in enumerate(walk(self._search))}

    def _progress(self) -> dict[str, Any]:
        run = self._run
        tallies = [
            [*key, tally.tries, int(tally.successes), tally.seconds] for key, tally in run.tallies.copy().items()
        ]
        counts = {"iteration": run.iteration, "seconds": run.seconds, "bound": float(run.bound), "tallies": tallies}
        return counts | {"records": len(run.history)} | {name: getattr(run, name) for name in SOLUTIONS}

    def _repeats(self, noted: dict[str, Any]) -> bool:
        """Whether a run that goes on from the note is sure to find again what was found since, at little cost."""
        run, search = self._run, self._search
        counted = run.deadline == math.inf or any(isinstance(rule, Iterations) for rule in search.stop)
        staged = any(isinstance(searcher, StagedSearch) for searcher in search.opening)
        return noted["whole"] and counted and not staged and run.clock() < run.deadline

    def _store(self, solution: Any) -> dict[str, Any]:
        """Plain data is kept as it is, since a description may turn a tour or round a number."""
        with contextlib.suppress(TypeError):
            return {"plain": tagged(solution)}
        problem = self._run.problem
        if type(problem).restore is Problem.restore:
            raise InputError(f"For a checkpoint, the problem '{problem.name}' needs `describe` and `restore`.")
        return {"described": json.loads(to_json(problem.describe(solution)))}

    def _load(self, stored: dict[str, Any]) -> Any:
        return untagged(stored["plain"]) if "plain" in stored else self._run.problem.restore(stored["described"])

    def restore(self, document: dict[str, Any], path: Path) -> None:
        run, state, recipe = self._run, document["state"], document["recipe"]
        if differing := [k for k, now in self._recipe.items() if not (k in MAY_CHANGE or _same(now, recipe.get(k)))]:
            raise InputError(f"{path} is of a run with another `{differing[0]}`. Only the stopping rules may change.")
        began, owners = run.clock(), self._owners()
        try:
            solutions = [self._load(stored) for stored in state["solutions"]]
            run.start, run.current, run.best = (self._scored(state[name], solutions) for name in SOLUTIONS)
            run.opened, run.k, run.iteration, run.bound = (state[n] for n in ("opened", "k", "iteration", "bound"))
            history = [Record(*record) for record in state["history"]]
            run.history = history[: state["records"]]
            latest = self._scored(state["latest"], solutions)
            self._reserve = {"best": latest, "history": history, "iteration": state["reached"]}
            run.tallies = {(name, size): Tally(*counts) for name, size, *counts in state["tallies"]}
            run.rng = _generator(_seeds(run), **state["generator"])
            for name, memory in state["memories"].items():
                if (owner := owners.get(name) or _class_called(name)) is not None:
                    run.memories[id(owner)] = owner, untagged(memory)
            run.started += run.clock() - began - state["seconds"]
        except (LookupError, ValueError, TypeError) as error:
            raise InputError(f"{path} does not fit this problem and its data. {error}") from error

    def _scored(self, stored: dict[str, Any], solutions: list[Any]) -> Scored[Any]:
        scored = self._run.score(solutions[stored["solution"]])
        if not math.isclose(scored.value, stored["value"], rel_tol=1e-5, abs_tol=1e-12):
            raise InputError(f"A solution that had the value {stored['value']:g} now has {scored.value:g}.")
        if not math.isclose(scored.violation, stored["violation"], rel_tol=1e-5):
            raise InputError(f"A solution that had the violation {stored['violation']:g} now has {scored.violation:g}.")
        return scored


def _as_number(value: Any) -> float:
    """A whole number stays one, so that a resumed run shows it as an unbroken one does."""
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def _same(a: Any, b: Any) -> bool:
    """Of recipes' data. A field that keeps a component's bare name has its parameters too once it is loaded again."""
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_same(a[key], b[key]) for key in a.keys() & b.keys())
    return (a.get("type") if isinstance(a, dict) else a) == (b.get("type") if isinstance(b, dict) else b)


def _class_called(name: str) -> Any:
    """Among those that are loaded already. None if there is none."""
    module, _, path = name.partition(":")
    return functools.reduce(lambda holder, part: getattr(holder, part, None), path.split("."), sys.modules.get(module))


def _seeds(run: Run[Any]) -> Any:
    return run.rng.bit_generator.seed_seq


def _generator(seeds: Any, state: dict[str, Any], children: int) -> np.random.Generator:
    """Nested searches draw from the generator's children, whose count is no part of its state."""
    generator = np.random.default_rng(np.random.SeedSequence(seeds.entropy, n_children_spawned=children))
    generator.bit_generator.state = state
    return generator
