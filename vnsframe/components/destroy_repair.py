"""Destroy and repair with adaptive weights: adaptive large neighbourhood search."""

from abc import abstractmethod
from typing import Any, Generic

import attrs
from attrs.validators import ge, gt, le, min_len

from vnsframe.components.change import roulette
from vnsframe.interfaces import Component, Neighbourhood, S
from vnsframe.run import Outcome, Run, Tally
from vnsframe.slots import as_tuple


class Destroy(Component, Generic[S]):
    """What is taken out of this solution?"""

    kind = "destroy"

    @abstractmethod
    def destroy(self, solution: S, share: float, run: Run[S]) -> Any:
        """What is left without about this share of the solution, in any form that the repairs take."""


class Repair(Component, Generic[S]):
    """How is a solution made whole again?"""

    kind = "repair"

    @abstractmethod
    def repair(self, ruin: Any, run: Run[S]) -> S:
        """A solution, from what a `Destroy` has left."""


@attrs.frozen
class DestroyRepair(Neighbourhood[S]):
    """A shake that destroys a part of the solution and repairs it, by operators that are drawn by their weights.

    Each use moves the two operators' weights towards the reward for its outcome.
    """

    destroy: tuple[Destroy[S], ...] = attrs.field(converter=as_tuple, validator=min_len(1))
    repair: tuple[Repair[S], ...] = attrs.field(converter=as_tuple, validator=min_len(1))
    least: float = attrs.field(default=0.05, validator=[gt(0), le(1)])
    """The share to destroy is drawn between this..."""
    most: float = attrs.field(default=0.3, validator=[gt(0), le(1)])
    """...and this."""
    rewards: tuple[float, float, float, float] = attrs.field(default=(25.0, 10.0, 2.0, 1.0))
    """For a new best, an improvement, an accepted candidate and a rejected one. Weights start at their mean."""
    reaction: float = attrs.field(default=0.05, validator=[ge(0), le(1)])
    """The share of a weight that its latest use decides."""

    @rewards.validator
    def _positive(self, _: Any, rewards: tuple[float, ...]) -> None:
        if len(rewards) != len(Outcome) or min(rewards) <= 0:
            raise ValueError("'rewards' must be four numbers above 0")

    def draw(self, solution: S, k: int, run: Run[S]) -> S:
        memory, began = self._memory(run), run.clock()
        destroy, repair = memory["chosen"] = [roulette(weights, run) for weights in memory["weights"]]
        share = self.least + (self.most - self.least) * run.rng.random()
        ruin, halfway = self.destroy[destroy].destroy(solution, share, run), run.clock()
        repaired = self.repair[repair].repair(ruin, run)
        for tally, seconds in zip(self._tallies(run), (halfway - began, run.clock() - halfway), strict=True):
            tally.add(Tally(1, 0, seconds))
        return repaired

    def learn(self, outcome: Outcome, run: Run[S]) -> None:
        memory, reward = self._memory(run), self.rewards[Outcome.BEST - outcome]
        for weights, chosen, tally in zip(memory["weights"], memory["chosen"], self._tallies(run), strict=True):
            weights[chosen] += self.reaction * (reward - weights[chosen])
            tally.successes += outcome >= Outcome.BETTER

    def _memory(self, run: Run[S]) -> dict[str, Any]:
        mean = sum(self.rewards) / len(self.rewards)
        return run.memory(self, lambda: {"weights": [[mean] * len(self.destroy), [mean] * len(self.repair)]})

    def _tallies(self, run: Run[S]) -> list[Tally]:
        """Those of the chosen operators. Their positions in their lists stand for sizes, and tell namesakes apart."""
        destroy, repair = self._memory(run)["chosen"]
        return [
            run.tally(f"destroy: {self.destroy[destroy].name}", destroy + 1),
            run.tally(f"repair: {self.repair[repair].name}", repair + 1),
        ]
