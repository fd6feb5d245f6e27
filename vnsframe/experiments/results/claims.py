"""Which files an experiment reads and writes, and claiming a folder for them."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from vnsframe.experiments.plan.experiment import Experiment
from vnsframe.output.comparison_files import BEST_RECIPE, PAGE, TABLES, saved_comparison
from vnsframe.output.locked_folder import LockedFolder


def report_files(experiment: Experiment) -> list[str]:
    """The files that are saved beside the journal."""
    return [*TABLES, PAGE, *(f"{chart.name}.png" for chart in experiment.charts)]


def input_files(experiment: Experiment) -> set[str]:
    """Its data files, and the files that its recipes were written in."""
    places = (getattr(key, "place", "") for recipe in experiment.recipes for key in recipe.data)
    return {place.rpartition(", line ")[0] for place in places}.union(*(task.files for task in experiment.tasks))


@contextlib.contextmanager
def claimed(path: Path, experiment: Experiment, further: Sequence[str] = ()) -> Iterator[LockedFolder]:
    """Python has no `--force`, so it replaces an earlier comparison and nothing else."""
    with LockedFolder(path) as folder:
        folder.replaced = saved_comparison(path, BEST_RECIPE in further)
        others = (name for name in (*report_files(experiment), *further) if name not in folder.replaced)
        folder.refuse_holding(others, "Choose another folder.")
        folder.protect(input_files(experiment))
        yield folder
