"""The one search loop."""

from __future__ import annotations

import numbers
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import attrs

from vnsframe.compatibility import check_search
from vnsframe.errors import ComponentError, InputError
from vnsframe.interfaces import S
from vnsframe.output.progress_bars import progress_bar
from vnsframe.result import Result
from vnsframe.run import Outcome, Run, Tally
from vnsframe.slots import Slots

Callback = Callable[[Outcome, Run[Any]], bool | None]

MAX_SIZES = 1_000_000
"""Of one neighbourhood. Each size has a tally."""


@attrs.frozen(kw_only=True)
class VNS(Slots[S]):
    """A variable neighbourhood search. It is a local search too, so searches nest."""

    def run(
        self,
        problem: Any,
        *,
        seed: Any = None,
        start: S | None = None,
        threads: int = 1,
        callbacks: Iterable[Callback] = (),
        check: bool = False,
        progress: bool = False,
    ) -> Result[S]:
        """Search to the end. Each callback sees every iteration, and stops the run by returning True."""
        search, callbacks = self.checked() if check else self, tuple(callbacks)
        run = search.new_run(problem, seed=seed, threads=threads, open_ended=bool(callbacks))
        with progress_bar(run, shown=progress):
            search.solve(run, start, callbacks)
        return Result.of(run)

    def checked(self) -> VNS[S]:
        """A slow copy that raises ComponentError when a component changes its input or misreports a cost."""
        from vnsframe.testing.checked import checked

        return checked(self)

    def new_run(self, problem: Any, *, seed: Any = None, threads: int = 1, open_ended: bool = True) -> Run[S]:
        """A run for `steps`, with its clock started. An open-ended one needs no stopping rule: its caller ends it."""
        import numpy as np

        check_search(self, problem, open_ended=open_ended)
        assert self.objective is not None
        problem.prepare()
        seed = secrets.randbits(32) if seed is None else seed
        run = Run(problem, self.objective, np.random.default_rng(seed), threads)
        run.seed = int(seed) if isinstance(seed, numbers.Integral) else None
        return run

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        return self.within(neighbourhood).solve(run.child(objective=self.objective), solution)

    def within(self, neighbourhood: Any) -> VNS[S]:
        """This search, with its parent's neighbourhood if it has none of its own."""
        return self if self.neighbourhood or neighbourhood is None else attrs.evolve(self, neighbourhood=neighbourhood)

    def solve(self, run: Run[S], start: S | None = None, callbacks: Sequence[Callback] = ()) -> S:
        """Step a run to its end, or until a callback returns True, and return its best solution."""
        for outcome in self.steps(run, start):
            if callbacks and any([callback(outcome, run) for callback in callbacks]):  # noqa: C419 (Each is called.)
                break
        return run.best.solution

    def steps(self, run: Run[S], start: S | None = None) -> Iterator[Outcome]:
        """Advance the run by one iteration at a time.

        x ← the start, after the opening and a first descent;  k ← 1
        until a stopping rule is met:
            x′ ← a random neighbour of x at size k
            x″ ← local search from x′
            if x″ is accepted, x ← x″
            change k
        """
        self._begin(run, start)
        ladder = self._ladder(run)
        run.sizes = len(ladder)
        if not (run.opened or self._finished(run)):
            yield from self._open(run)
        while not self._finished(run):
            shake, size, explored, reach, tally = ladder[run.k - 1]
            run.iteration += 1
            began, best, solution = run.clock(), run.best, run.current.solution

            if shake is not None:
                solution = shake.draw(solution, size, run)
            if self.local_search is not None:
                solution = self.local_search.search(solution, explored, reach, run)
            candidate = run.score(solution)
            run.report(candidate)

            improved = candidate < run.current
            if self.acceptance.accept(candidate, run.current, run):
                run.current = candidate
                outcome = Outcome.ACCEPTED
                if improved:
                    outcome = Outcome.BEST if candidate < best else Outcome.BETTER
            else:
                outcome = Outcome.REJECTED

            if shake is not None:
                shake.learn(outcome, run)
            tally.tries += 1
            tally.successes += improved
            tally.seconds += run.clock() - began
            yield outcome
            if (k := self.change.next_k(outcome, run)) is None:
                return
            run.k = k

    def _begin(self, run: Run[S], start: S | None) -> None:
        """Start the stopping rules, and build the start if none is given."""
        for rule in self.stop:
            rule.begin(run)
        run.initial = self.initial or run.initial
        if start is not None and run.level == 1:
            start = run.problem.as_start(start)
        elif start is None and not run.history:  # A run that has a history is being resumed.
            if self.initial is None:
                raise InputError("The search needs an `initial` component or a start.")
            start = self.initial.build(run)
            if start is None:
                raise ComponentError(f"The initial '{self.initial.name}' returned None, not a solution.")
        if start is not None:
            run.start = run.current = run.score(start)
            run.report(run.start)
            run.opened = False

    def _ladder(self, run: Run[S]) -> list[tuple[Any, int, Any, int, Tally]]:
        """For each k: the shake and its size, the neighbourhood to explore and its size, and the tally."""
        explored = self._explored
        ladder: list[tuple[Any, int, Any, int, Tally]] = []
        names: list[str] = []
        for varied in self.shake or self.explored(run.problem):
            names.append(varied.name)
            name = f"{varied.name} #{names.count(varied.name)}" if varied.name in names[:-1] else varied.name
            if (sizes := varied.sizes(run)) > MAX_SIZES:
                raise InputError(f"The neighbourhood '{name}' has {sizes:,} sizes, and the limit is {MAX_SIZES:,}.")
            for size in range(1, sizes + 1):
                tally = run.tally(name, size)
                ladder.append((varied, size, explored, 1, tally) if self.shake else (None, 0, varied, size, tally))
        return ladder or [(None, 0, explored, 1, Tally())]

    def _open(self, run: Run[S]) -> Iterator[Outcome]:
        """Run the opening for as long as the stopping rules allow, and then the first descent whatever they say."""
        yield from self._opening_stages(run)
        # A shake is judged against a local optimum: against a raw start, even a harmful one would look good.
        if self.shake and self.local_search is not None and not run.expired:
            run.report(run.score(self.local_search.search(run.current.solution, self._explored, 1, run)))
            run.current = run.best
        run.opened = not run.expired

    def _opening_stages(self, run: Run[S]) -> Iterator[Outcome]:
        for searcher in self.opening:
            began = run.clock()
            for stage in searcher.stages(run.current.solution, self._explored, 1, run):
                run.iteration += 1
                run.report(run.score(stage))
                improved, run.current = run.best < run.current, run.best
                run.tally(searcher.name, 1).add(Tally(1, int(improved), run.clock() - began))
                yield Outcome.BEST if improved else Outcome.REJECTED
                if self._finished(run):
                    return
                began = run.clock()

    @property
    def _explored(self) -> Any:
        """The neighbourhood of a local search for which k does not choose one."""
        return self.neighbourhood[0] if self.neighbourhood else None

    def _finished(self, run: Run[S]) -> bool:
        run.progress = 0.0
        for rule in self.stop:
            run.progress = max(run.progress, rule.progress(run))
        return run.progress >= 1 or run.expired
