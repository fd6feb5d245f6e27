"""A result as a JSON document."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.output.files import to_json
from vnsframe.output.versions import RESULT
from vnsframe.result import Result

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

KEYS = {
    "format": "The version of this format.",
    "objective": "The exact value of the best solution.",
    "feasible": "Whether it is feasible. If none that was found is, it is the one that came nearest.",
    "violation": "How far it is from feasible.",
    "initial_objective": "The exact value of the start.",
    "iterations": "How many the outermost search made.",
    "seconds": "The time of the search, without reading the data.",
    "cancelled": "Whether Ctrl-C or SIGTERM ended the run.",
    "seed": "The seed that was given or drawn.",
    "measures": "Further figures that the problem gives for the solution, by name.",
    "tallies": "For each `neighbourhood` and `size`: its `tries`, `successes` and `seconds`.",
    "figures": "The PNG files that the problem and the components drew, which `run --out` saves beside the others.",
    "recipe": "The resolved recipe.",
    "solution": "The best solution, as the problem describes it.",
}


def result_document(recipe: Recipe, result: Result[Any], figures: Iterable[str] = ()) -> dict[str, Any]:
    """What `--json` prints and result.json holds."""
    return {
        "format": RESULT.version,
        "objective": result.objective,
        "feasible": result.feasible,
        "violation": result.violation,
        "initial_objective": result.initial_objective,
        "iterations": result.iterations,
        "seconds": result.seconds,
        "cancelled": result.cancelled,
        "seed": recipe.seed,
        "measures": result.measures,
        "tallies": [
            {"neighbourhood": name, "size": size, **attrs.asdict(tally)}
            for (name, size), tally in result.tallies.items()
        ],
        "figures": list(figures),
        "recipe": recipe.resolved(),
        "solution": recipe.problem.describe(result.solution),
    }


def print_json(document: Any) -> None:
    """Put the document on standard output, with infinity as null."""
    print(to_json(document))
