"""Tabu search."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import Any

import attrs
from attrs.validators import ge, gt, le, optional

from vnsframe.capabilities import ListsNeighbours, TabulatesMoves
from vnsframe.components.descent import ROUNDING, BestImprovement, Stepping, has, until_expired
from vnsframe.components.penalty import Penalty
from vnsframe.errors import ComponentError
from vnsframe.interfaces import S
from vnsframe.output.files import to_json
from vnsframe.run import Run, Scored

TENURES = (0.2, 5.0)
"""The range of the default tenure, as multiples of the square root of the number of moves. Longer ones roam further."""
LONGEST_TENURE = 100_000_000
"""Steps are counted in 32 bits."""
RECENT_SOLUTIONS = 100
"""The default tenure where whole solutions are barred, which bars far less than a trait does."""
SLOTS = 262_139
"""Traits are hashed into so many slots, a prime. Fewer are quicker to clear, and bar more moves by accident."""


@attrs.frozen
class Tabu(Stepping[S]):
    """Step to the best neighbour that does not undo a recent step, even if it is worse, and return the best seen.

    A barred move is allowed if it gives a new best. Infeasible neighbours are weighed by an adaptive penalty.
    Where the neighbourhood does not name the traits of its moves, recent solutions are barred instead.
    """

    tenure: int | None = attrs.field(default=None, validator=optional([ge(1), le(LONGEST_TENURE)]))
    """For how many steps a step may not be undone, on average. By default each search draws one to suit its moves."""
    patience: int = attrs.field(default=300, validator=ge(1))
    """How many steps in a row without a better solution end it."""
    penalty_rate: float = attrs.field(default=1.005, validator=gt(1))
    """What the penalty is multiplied by after a step to an infeasible solution, and divided by after any other."""

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        walk = _Walk(self, neighbourhood, k, run, run.score(solution), Penalty([]))
        steps, idle = walk.by_traits() if has(neighbourhood, TabulatesMoves) else walk.by_solutions(), 0
        for current in steps:
            walk.penalty.adapt(current.violation, self.penalty_rate)
            if current < walk.best:
                walk.best, idle = current, 0
                run.report(current)
                if run.meets_target(current):
                    break
            elif (idle := idle + 1) == self.patience:
                break
        if walk.best.violation:  # The penalty had no time to grow.
            return BestImprovement[S]().search(walk.best.solution, neighbourhood, k, run)
        return walk.best.solution


@attrs.define
class _Walk:
    """One search. Each method yields the solutions that it steps to, from `best`, until the run expires."""

    tabu: Tabu[Any]
    neighbourhood: Any
    k: int
    run: Run[Any]
    best: Scored[Any]
    penalty: Penalty

    def by_traits(self) -> Iterator[Scored[Any]]:
        import numpy as np

        neighbourhood, run, current = self.neighbourhood, self.run, self.best
        barred_until, tenure = np.zeros(SLOTS, np.int32), 0
        for step in until_expired(itertools.count(), run):
            if math.isinf(current.cost):  # No delta says anything here.
                if (found := next(self.by_solutions(current), None)) is None:
                    return
                yield (current := found)
                continue
            moves, deltas, violations = table = neighbourhood.table(current.solution, self.k, run)
            if not len(deltas):
                return
            tenure = tenure or self._tenure(len(deltas))
            costs = run.sign * deltas
            record = table.improving(costs < self.best.cost - current.cost - ROUNDING * abs(current.cost), self.best)
            if violations is not None:
                costs = self._penalised(costs, violations, current)
            barred = barred_until.take(neighbourhood.traits(current.solution, moves), mode="wrap").max(axis=0) > step
            allowed = np.where(barred & ~record, math.inf, costs)
            if (least := allowed.min()) == math.inf:
                least, allowed = costs.min(), costs
            ties, (which, how_long) = (allowed == least).nonzero()[0], run.rng.random(2).tolist()
            if not len(ties):
                raise ComponentError(f"The neighbourhood '{neighbourhood.name}' priced a move at NaN.")
            move = moves[:, ties[int(which * len(ties))]]
            current = run.score(neighbourhood.apply(current.solution, move, run))
            lost = neighbourhood.traits(current.solution, neighbourhood.inverse(move)[:, None])
            barred_until.put(lost, step + 2 + int(how_long * (2 * tenure - 1)), mode="wrap")
            yield current

    def by_solutions(self, start: Scored[Any] | None = None) -> Iterator[Scored[Any]]:
        import numpy as np

        neighbourhood, run, current = self.neighbourhood, self.run, start or self.best
        recent: deque[str] = deque(maxlen=self.tabu.tenure or RECENT_SOLUTIONS)
        while not run.expired:
            recent.append(self._key(current))
            if has(neighbourhood, ListsNeighbours):
                neighbours = neighbourhood.neighbours(current.solution, self.k, run)
            else:
                moves = neighbourhood.moves(current.solution, self.k, run)
                neighbours = (neighbourhood.apply(current.solution, move, run) for _, move in moves)
            scored = sorted(map(run.score, until_expired(neighbours, run)))
            if run.constrained and scored and math.isfinite(current.cost) and not scored[0] < self.best:
                costs, violations = np.array([(one.cost - current.cost, one.violation) for one in scored]).T
                scored = [scored[n] for n in self._penalised(costs, violations, current).argsort(kind="stable")]
            if (found := next((one for one in scored if self._key(one) not in recent), None)) is None:
                return
            yield (current := found)

    def _key(self, scored: Scored[Any]) -> str:
        return to_json(self.run.problem.describe(scored.solution))

    def _tenure(self, moves: int) -> int:
        least, most = TENURES
        return self.tabu.tenure or math.ceil(math.sqrt(moves) * least * (most / least) ** self.run.rng.random())

    def _penalised(self, costs: Any, violations: Any, current: Scored[Any]) -> Any:
        """Of a table's changes in cost."""
        if not self.penalty.state and current.violation < math.inf:
            changes = abs(violations - current.violation)
            telling = (changes > 0) & (changes + abs(costs) < math.inf)
            self.penalty.fit(float(abs(costs[telling]).sum()), float(changes[telling].sum()))
        return costs + self.penalty.weight * violations
