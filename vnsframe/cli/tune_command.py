"""`vnsframe tune`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import typer

from vnsframe.cli.aligned import print_table
from vnsframe.cli.compare_command import RESUMING, comparison_document, print_comparison, records
from vnsframe.cli.documents import print_json
from vnsframe.cli.experiment_options import ExperimentArgument, ExperimentOptions
from vnsframe.cli.progress import INTERRUPTED
from vnsframe.output.comparison_files import TUNED
from vnsframe.output.text import printable
from vnsframe.output.versions import TUNING

if TYPE_CHECKING:
    from vnsframe.experiments import Tuning


def tune(source: ExperimentArgument, options: ExperimentOptions) -> None:
    """Search for a recipe's best parameters, and test them on runs that were held back."""
    from vnsframe.experiments.plan.experiment import Plan
    from vnsframe.experiments.tuning.tuner import Tuner

    tuner = Tuner(Plan(source, options.changes, options.plugins or ()))
    folder = options.folder(source, tuner.whole, TUNED)
    try:
        with options.runner() as runner:
            tuning = tuner.tune(runner, lambda news: print(printable(news), file=sys.stderr))
    except KeyboardInterrupt:
        print(f"Interrupted.{RESUMING if folder else ''}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    if folder:
        tuning.save(folder)
    if options.json:
        found = {"parameters": tuning.parameters, "recipe": tuning.recipe, "trials": records(tuning.trials)}
        test = {"p": tuning.p, "better": tuning.better, "comparison": comparison_document(tuning.comparison)}
        print_json({"format": TUNING.version, **found, **test})
    else:
        _print_tuning(tuning)
        saved = f"Saved in {options.out}: run best.yaml, or open report.html."
        print(f"\n{saved if folder else 'Add --out FOLDER for the recipe and the report.'}")


def _print_tuning(tuning: Tuning) -> None:
    from vnsframe.experiments.plan.sections import written

    if tuning.parameters:
        print_table([(key, written(value)) for key, value in tuning.parameters.items()], ["parameter", "best value"])
        print()
        print_comparison(tuning.comparison)
        print()
    print(printable(tuning.verdict))
