"""What a tuning found, and how that fared on the runs that were held back."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.experiments.results.comparison import Comparison
from vnsframe.output.comparison_files import BEST_RECIPE, TRIALS, TUNED_SIGNATURE
from vnsframe.output.locked_folder import LockedFolder
from vnsframe.recipes.yaml_text import dump_yaml

if TYPE_CHECKING:
    import pandas as pd

FEWEST_PAIRS = 6
"""With fewer, no two-sided Wilcoxon p is below 0.05."""


@attrs.frozen(slots=False)
class Tuning:
    parameters: dict[str, Any]
    """The best value of each key; empty if nothing beat the original."""
    recipe: dict[str, Any] = attrs.field(repr=False)
    """The resolved recipe with those values."""
    trials: pd.DataFrame = attrs.field(repr=False)
    comparison: Comparison = attrs.field(repr=False)
    """Of the original and the tuned recipe, on what was held back."""
    unseen: bool = attrs.field(repr=False)
    """Whether instances were held back, and not just seeds."""

    @functools.cached_property
    def _gains(self) -> Any:
        return self.comparison.standings.gains("tuned", "original", relative=True)

    @property
    def p(self) -> float:
        """Of the Wilcoxon test on the relative differences of all the pairs of runs."""
        from vnsframe.experiments.results.statistics import wilcoxon

        return wilcoxon(self._gains)

    @property
    def better(self) -> str | None:
        """`tuned` or `original`, if the difference is significant."""
        from vnsframe.experiments.results.statistics import LEVEL, signed_ranks

        return None if self.p >= LEVEL else "tuned" if signed_ranks(self._gains).sum() > 0 else "original"

    @property
    def verdict(self) -> str:
        if not self.parameters:
            return "No trial beat the original recipe."
        gains, held = self._gains, "instances and seeds" if self.unseen else "seeds (there is no instance to spare)"
        finding = (
            f"the {self.better} recipe is significantly better" if self.better else "neither is significantly better"
        )
        counts = f"{sum(gains > 0)} wins, {sum(gains == 0)} ties and {sum(gains < 0)} losses for the tuned recipe"
        sentences = [f"On unseen {held}, {finding}: {counts}, p = {self.p:.2g}."]
        if unusable := int(self.comparison.values(self.comparison.measure)["tuned"].isna().sum()):
            sentences.append(f"But {unusable} of its {len(gains)} runs failed, were infeasible or missed the target.")
        if len(gains) < FEWEST_PAIRS:
            sentences.append(f"It takes {FEWEST_PAIRS} pairs to be significant: raise `test_seeds`.")
        return " ".join(sentences)

    def save(self, folder: LockedFolder) -> None:
        from vnsframe.experiments.results.tables import to_csv

        with folder.saving():
            self.comparison.save(folder)
            folder.write(BEST_RECIPE, f"{TUNED_SIGNATURE}. {self.verdict}\n{dump_yaml(self.recipe)}")
            folder.write(TRIALS, to_csv(self.trials))
