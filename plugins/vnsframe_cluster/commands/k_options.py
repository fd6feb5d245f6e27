"""The options that give the number of clusters, or say how to choose it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import attrs
from typer import Option

from vnsframe import InputError
from vnsframe.cli import OptionGroup
from vnsframe_cluster.commands.reading_options import parse_k

if TYPE_CHECKING:
    from vnsframe import Recipe, Result
    from vnsframe_cluster.report.answer import Answer


@attrs.frozen
class KOptions(OptionGroup):
    k: Annotated[
        str | None,
        Option("-k", "--clusters", metavar="K|A..B", help="The number of clusters, or a range to choose from."),
    ] = None
    criterion: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What chooses k from a range: vote (the default), silhouette, calinski-harabasz, knee, "
            "medoid-silhouette or davies-bouldin.",
        ),
    ] = None

    def values(self) -> range:
        """Empty if none is given. It refuses what cannot be chosen from, before any data is read."""
        from vnsframe_cluster.choose_k import as_range
        from vnsframe_cluster.judging.criteria import as_criterion

        if ks := parse_k(self.k):
            as_range(ks)
        if self.criterion is not None and as_criterion(self.criterion) and len(ks) < 2:
            raise InputError("--criterion chooses k from a range, so give one, as in -k 2..20.")
        return ks

    def answer(self, recipe: Recipe, run: Callable[[Recipe], Result[Any]]) -> Answer:
        """Run the recipe, at the k that is chosen if there are several."""
        from vnsframe_cluster.choose_k import choose_k
        from vnsframe_cluster.judging.criteria import VOTE
        from vnsframe_cluster.report.answer import Answer

        if len(ks := self.values()) < 2:
            return Answer(recipe, run(recipe), [])
        return Answer(*choose_k(recipe, ks, run, criterion=self.criterion or VOTE))
