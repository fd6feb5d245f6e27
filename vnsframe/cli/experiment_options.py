"""The options of every command that runs an experiment."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
from typer import Argument, Option

from vnsframe.cli import options
from vnsframe.cli.folder import OutputFolder
from vnsframe.cli.groups import OptionGroup
from vnsframe.errors import InputError
from vnsframe.output.comparison_files import JOURNAL_FILE
from vnsframe.threads import usable_cores

if TYPE_CHECKING:
    from vnsframe.experiments import Experiment
    from vnsframe.experiments.running.runner import Runner

ExperimentArgument = Annotated[str, Argument(metavar="EXPERIMENT", help="A YAML file, or the name of a bundled one.")]


@attrs.frozen
class ExperimentOptions(OptionGroup):
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the experiment, as in seeds=30. Repeatable."),
    ] = None
    seconds: options.TimeOption = None
    out: Annotated[
        Path | None,
        Option("--out", metavar="FOLDER", help="Keep the journal and the report here, and resume from here."),
    ] = None
    force: options.ForceOption = False
    json: options.JsonOption = False
    plugins: options.PluginOption = None
    jobs: Annotated[
        int | None,
        Option("--jobs", min=1, metavar="N", help="Runs to make at once. The default is all usable cores."),
    ] = None
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Make the runs on this Dask cluster.")
    ] = None

    def __attrs_post_init__(self) -> None:
        if self.jobs and self.scheduler:
            raise InputError("A cluster has its own workers, so --jobs cannot go with --scheduler.")

    @property
    def changes(self) -> list[str]:
        """The overrides, with `--time` among them."""
        return [*(self.overrides or ()), *([] if self.seconds is None else [f"seconds={self.seconds}"])]

    def folder(self, source: str, experiment: Experiment, further: Iterable[str] = ()) -> OutputFolder | None:
        """Where the report and these further files will go, if anywhere."""
        from vnsframe.experiments.results.claims import input_files, report_files

        if not self.out:
            return None
        files = [*report_files(experiment), *further]
        inputs = [source, *(self.plugins or ()), *input_files(experiment)]
        resume = (self.out / JOURNAL_FILE).exists()
        return OutputFolder(self.out, self.force, files, usual=False, resume=resume, inputs=inputs)

    def runner(self) -> Runner:
        from vnsframe.experiments.running.journal import Journal
        from vnsframe.experiments.running.runner import Runner

        journal = Journal(self.out / JOURNAL_FILE) if self.out else None
        return Runner(journal, self.jobs or usable_cores(), self.scheduler)
