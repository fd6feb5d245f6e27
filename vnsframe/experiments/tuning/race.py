"""Racing: candidates meet the best recipe so far on more and more runs, and drop out as they fall behind."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from vnsframe.experiments.plan.experiment import Plan
from vnsframe.experiments.plan.variants import Variant
from vnsframe.experiments.results.comparison import Comparison
from vnsframe.experiments.running.runner import Runner

FIRST_BLOCKS = 4
"""How many pairs of an instance and a seed every candidate runs on. Each later stage doubles them."""
DROP_LEVEL = 0.13
"""The two-sided p at which a candidate that is behind drops out: four losses of four. Higher is quicker, and rasher."""
WIDEST_GAIN = 2.0
"""The largest relative gain between two values, which also stands for a gain over a run that does not count."""


class Showing(NamedTuple):
    """How a candidate fared against the leader."""

    runs: int
    gain: float
    """Its mean relative gain on those runs."""
    finished: bool
    error: str | None = None


@attrs.frozen
class Race:
    plan: Plan
    instances: Sequence[Variant]
    runner: Runner

    @property
    def blocks(self) -> list[tuple[str, int]]:
        """Every instance comes once before any comes again."""
        return [(instance.name, seed) for seed in self.plan.seeds for instance in self.instances]

    def run(self, leader: Variant, candidates: list[Variant]) -> dict[str, Showing]:
        import numpy as np

        from vnsframe.experiments.results.statistics import wilcoxon

        showings, count = {}, FIRST_BLOCKS
        while candidates:
            comparison = self.comparison([leader, *candidates], count)
            errors = {task.recipe: entry.error for task, entry in comparison.finished if entry.error}
            last, ahead = count >= len(self.blocks), []
            for candidate in candidates:
                gains = comparison.standings.gains(candidate.name, leader.name, relative=True)
                gain = float(np.clip(gains, -WIDEST_GAIN, WIDEST_GAIN).mean())
                showings[candidate.name] = Showing(len(gains), gain, last, errors.get(candidate.name))
                if not (last or (gain < 0 and wilcoxon(gains) < DROP_LEVEL)):
                    ahead.append(candidate)
            candidates, count = ahead, 2 * count
        return showings

    def comparison(self, recipes: list[Variant], count: int) -> Comparison:
        """On the first blocks."""
        blocks, seeds = set(self.blocks[:count]), self.plan.seeds[: math.ceil(count / len(self.instances))]
        whole = self.plan.experiment(recipes, self.instances[:count], seeds)
        part = attrs.evolve(whole, tasks=tuple(task for task in whole.tasks if (task.instance, task.seed) in blocks))
        return Comparison.of(part, self.runner)
