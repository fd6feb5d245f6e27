"""Starting again: one start after another as a shake, or several side by side as a local search."""

from typing import Any

import attrs
from attrs.validators import ge

from vnsframe.errors import InputError
from vnsframe.interfaces import Initial, LocalSearch, Neighbourhood, S
from vnsframe.run import Run, Tally
from vnsframe.vns import VNS


@attrs.frozen
class Restart(Neighbourhood[S]):
    """A shake that forgets the current solution and builds a new start."""

    initial: Initial[S] | None = None
    """The default is the search's own."""

    def draw(self, solution: S, k: int, run: Run[S]) -> S:
        if (initial := self.initial or run.initial) is None:
            raise InputError("The shake 'restart' needs an `initial`, of its own or in its search.")
        return initial.build(run)


@attrs.frozen
class MultiStart(LocalSearch[S]):
    """Run copies of a search side by side and keep the best. The number of threads does not change the result.

    Threads gain time where components release the GIL, as compiled kernels and large NumPy operations do.
    """

    each: VNS[S]
    """The search to copy. With an `initial` each copy builds its own start; without, all share the one given."""
    starts: int = attrs.field(default=8, validator=ge(1))
    """The number of copies."""

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        each = self.each.within(neighbourhood)

        def solve(child: Run[S]) -> tuple[S, dict[tuple[str, int], Tally]]:
            if child.expired:
                return solution, {}
            child.started = child.clock()  # Its own time limit does not run while it waits for a thread.
            return each.solve(child, None if each.initial else solution), child.tallies

        children = (run.child(objective=each.objective, detached=True) for _ in range(self.starts))
        finished = run.map(solve, children)
        for _, tallies in finished:
            for key, tally in tallies.items():
                run.tallies.setdefault(key, Tally()).add(tally)
        return min(run.score(found) for found, _ in finished).solution
