"""The arithmetic that shows when limits cannot be met, and the errors that explain it."""

from collections.abc import Callable

import numpy as np

from vnsframe.output import counted
from vnsframe_cluster.model.limits import ROUNDING, Limits, LimitsError, amount_text as text


def check_limits(limits: Limits, client_name: Callable[[int], str]) -> None:
    """Refuse limits that no solution can keep."""
    row, cluster = limits.nouns
    if limits.outliers and limits.n_rows - limits.outliers < limits.n_clusters:
        raise LimitsError(
            f"With {counted(limits.outliers, 'outlier')} among {counted(limits.n_rows, row)}, too few are left for "
            f"{counted(limits.n_clusters, cluster)}."
        )
    if limits.on_loads:
        _check_window(limits)
        _check_sites(limits)
        _check_demands(limits, client_name)


def _check_window(limits: Limits) -> None:
    least, most, balanced = text(limits.least), text(limits.most), limits.balanced is not False
    if limits.least > limits.most:
        why = f" Balance asks for {text(limits.balance[0])} to {text(limits.balance[1])}." if balanced else ""
        raise LimitsError(f"The least load, {least}, is above the greatest, {most}.{why}")
    if limits.window(limits.roomiest)[0][0] > limits.most * (1 + ROUNDING):
        cure = " Widen the balance, or make it 0 for loads as equal as they can be." if balanced else ""
        raise LimitsError(f"Every load is a multiple of {text(limits.unit)}, and none is from {least} to {most}.{cure}")


def _check_sites(limits: Limits) -> None:
    if limits.capacity is None:
        return
    least, (low, high) = text(limits.least), limits.window(limits.roomiest)
    if (low > high).any() and (site := limits.roomiest[np.argmax(low > high)]) in limits.fixed:
        raise LimitsError(
            f"The fixed site {site} (from 0) holds {text(limits.capacity[site])}, under the least load, {least}."
        )
    if (usable := int(limits.usable.sum())) < limits.n_clusters:
        raise LimitsError(
            f"Only {counted(usable, 'site')} can hold the least load, {least}, and {limits.n_clusters:,} must open."
        )


def _check_demands(limits: Limits, client_name: Callable[[int], str]) -> None:
    (row, cluster), (low, high) = limits.nouns, limits.window(limits.roomiest)
    k, out = limits.n_clusters, limits.outliers
    ranked = np.sort(limits.demand) if out else limits.demand
    lightest, heaviest = ranked[: len(ranked) - out], limits.total - ranked[len(ranked) - limits.n_rows :][:out].sum()
    steps = f" Every load is a multiple of {text(limits.unit)}." if limits.unit > 1 else ""
    if lightest.max() > high.max() * (1 + ROUNDING):
        client = int(limits.demand.argmax())
        raise LimitsError(
            f"{client_name(client)} fits nowhere: its demand is {text(limits.demand[client])}, and a {cluster} holds "
            f"at most {text(limits.most_at(limits.roomiest).max())}. "
            f"Raise the limit, or allow {'more outliers' if out else 'outliers'}."
        )
    if lightest.sum() > high.sum() * (1 + ROUNDING):
        product = f"{k:,} × {text(high[0])} = " if limits.capacity is None else ""
        raise LimitsError(
            f"{_load(limits, lightest.sum(), 'least')}, but {_holders(limits)} can hold at most "
            f"{product}{text(high.sum())}.{steps} Raise the limit, or the number of {cluster}s."
        )
    if heaviest < low.sum() * (1 - ROUNDING):
        raise LimitsError(
            f"{_load(limits, heaviest, 'most')}, but {counted(k, cluster)} must hold at least {k:,} × "
            f"{text(low[0])} = {text(low.sum())}.{steps} Lower the limit, or the number of {cluster}s."
        )
    if (large := np.count_nonzero(lightest > high.max() * (0.5 + ROUNDING))) > k:
        raise LimitsError(
            f"{large:,} {row}s each fill over half of the greatest load, {text(high.max())}, so no two of them can "
            f"share a {cluster}, and there {'is' if k == 1 else 'are'} only {k:,}."
        )


def _load(limits: Limits, amount: float, side: str) -> str:
    if limits.outliers:
        return f"The outliers leave a load of at {side} {text(amount)}"
    if limits.counts_rows:
        return f"There are {text(amount)} {limits.nouns[0]}s"
    return f"The total demand is {text(amount)}"


def _holders(limits: Limits) -> str:
    if limits.capacity is None:
        return counted(limits.n_clusters, limits.nouns[1])
    if not limits.fixed:
        return f"the {counted(limits.n_clusters, 'largest site')}"
    others = counted(limits.n_clusters - len(limits.fixed), "largest other site")
    return f"the {counted(len(limits.fixed), 'site')} that must stay open and the {others}"
