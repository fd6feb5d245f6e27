"""The report's figures and flags, each with a line on what it means."""

from collections.abc import Iterator

from vnsframe.output import format_cell, format_number
from vnsframe_cluster.judging.assessment import STABLE
from vnsframe_cluster.model.proof import obstacle_to_proof
from vnsframe_cluster.report.findings import Findings

MEANINGS = {
    "silhouette": (
        "How much nearer rows are to their own cluster than to the next: 1 is far apart, and 0 is on the border."
    ),
    "stability": (
        f"How much of a cluster comes back when the rows are resampled: 1 is all of it, and {STABLE} or more is stable."
    ),
    "between": "The row lies near the border with another cluster, and could as well belong there.",
    "far": "The row is much further from its centre than the others in its cluster are.",
}
MEASURES = {
    "sum of distances": "Each row's distance from its centre, added up with any weights. Lower is tighter.",
    "sum of squares": "The square of each row's distance from its centre, added up with any weights. Lower is tighter.",
    "Q(C)": "A row's mean distance from its centre, over that between the centres of two random rows. Lower is better.",
    "unreached clients": "The rows that no chosen site can serve. They are in no other figure.",
    "adjusted Rand index": "Agreement with the true classes: 1 if they match, and about 0 for a random guess.",
}
SPHERICAL = {
    "sum of distances": "The square root of 1 − the cosine from each row to its centre, added up with any weights.",
    "sum of squares": "1 − the cosine from each row to its centre, added up with any weights. Lower is tighter.",
}


def flag_meaning(found: Findings, flag: str) -> str:
    if flag == "between" and found.loads:
        return "The row lies near the border with another cluster, or the limits keep it from a nearer centre."
    return MEANINGS[flag]


def search_figures(found: Findings) -> Iterator[tuple[str, str, str]]:
    """A name, a value and a meaning."""
    result, title, gap = found.result, found.recipe.objective_title, found.gap
    meanings = MEASURES | (SPHERICAL if found.is_spherical else {})
    aim = f"It is what the search tried to {'raise' if found.recipe.maximises else 'lower'}."
    yield title, format_number(result.objective), f"{meanings.get(title, '')} {aim}".strip()
    yield "at the start", format_number(result.initial_objective), "The same figure before the search."
    if gap:
        meaning = f"It is proved that no choice of this many centres goes below this, so the result is {gap.wording}."
        yield "lower bound", format_number(gap.bound), meaning
    elif not len(result.solution.unreached):
        why = obstacle_to_proof(found.problem, found.recipe.search.objective) or "that would take over a second"
        yield (
            "lower bound",
            "–",
            f"A lower bound shows how much better a result could be. None was sought, since {why}.",
        )
    if found.free_cost is not None:
        yield "without limits", format_number(found.free_cost), "The least cost found with the limits lifted."
    for name, value in found.measures.items():
        if name != title:
            yield name, format_number(value), meanings.get(name, "A measure of the problem's own.")
    yield "silhouette", format_cell(found.assessment.silhouette, 2), MEANINGS["silhouette"]
    yield "iterations", f"{result.iterations:,}", "How many times the search tried to improve on what it had."
    yield "seconds", f"{result.seconds:.3f}", "The time of the last search, without reading the data or judging it."
    yield "seed", str(result.seed), "It fixes the search's random choices, so that it can be repeated."
