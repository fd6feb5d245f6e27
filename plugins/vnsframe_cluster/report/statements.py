"""What the terminal and the page both say of a clustering."""

import warnings

import numpy as np

from vnsframe.output import counted, format_number, listed, percent
from vnsframe_cluster.data import Dataset
from vnsframe_cluster.report.findings import Findings


def on_trust(found: Findings) -> list[str]:
    """Whether there are groups, and how good the search is proved to be."""
    lines = [" ".join(found.assessment.sentences)]
    if found.gap:
        cost, barred = found.recipe.objective_title, np.count_nonzero(~found.problem.space.eligible)
        proviso = f", given that {counted(int(barred), 'row')} with missing cells cannot be chosen" if barred else ""
        lines.append(f"For {counted(found.k, 'cluster')}, the {cost} is proved to be {found.gap.wording}{proviso}.")
    return lines


def cautions(found: Findings) -> list[str]:
    """On the search, and on the range of k."""
    on_range = found.verdict.cautions if found.verdict else []
    if found.result.cancelled:
        return ["The search was interrupted; this is the best that it had found.", *on_range]
    return on_range


def on_limits(found: Findings) -> list[str]:
    """What the limits ask, and what they cost."""
    if not (limits := found.problem.limits):
        return []
    lines, cost, free = limits.explain(), found.result.solution.cost, found.free_cost
    if found.problem.outliers and not limits.outliers:
        lines.append("The share of outliers is less than one row, so there are none.")
    if len(outliers := found.result.solution.outliers) and (weights := found.groups.weights) is not None:
        lines.append(f"The outliers hold {percent(weights[outliers].sum() / weights.sum(), 1)} of the weight.")
    if found.loads:
        least, most = (f"{end:,.10g}" for end in (found.loads["load"].min(), found.loads["load"].max()))
        lines.insert(1, f"Every load is {least}." if least == most else f"The loads run from {least} to {most}.")
    if free is not None and limits.on_loads:
        share = f", or {cost / free - 1:.2%}," if free else ""
        added = f"{format_number(cost - free)}{share}" if cost > free else "nothing"
        lines.append(f"The limits add {added} to the least cost found without them, {format_number(free)}.")
    elif free is not None:
        lines.append(f"With no row left out, the least cost found is {format_number(free)}.")
    return lines


def account(found: Findings) -> list[str]:
    """How the files were read, and which rows have no cluster."""
    lines = found.dataset.account()
    if found.candidates not in (None, found.dataset):
        lines += found.candidates.account()[:1] + found.candidates.notes
        if barred := len(found.candidates.values) - len(found.problem.space.candidates):
            lines.append(f"{counted(barred, 'site')} cannot be chosen, for lack of coordinates.")
    if found.dataset.schema.metric == "haversine":
        lines.append("Distances are in km.")
    elif found.dataset.schema.scale != "none":
        lines.append("Distances are in scaled units; centres are in the original ones.")
    return lines


def unreached_note(dataset: Dataset, distances: np.ndarray) -> str:
    clients = np.flatnonzero(np.isinf(distances))
    if not len(clients):
        return ""
    names = listed(dataset.row_names(clients), 10)
    return f"No chosen site reaches {counted(len(clients), 'client')}: {names}. Such rows have cluster -1 and no cost."


def warn_of_unreached(dataset: Dataset, distances: np.ndarray) -> None:
    if note := unreached_note(dataset, distances):
        warnings.warn(note, stacklevel=1)
