"""The convergence plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vnsframe.output.style import say_instead, styled
from vnsframe.run import Record

if TYPE_CHECKING:
    from vnsframe.result import Result


def draw_convergence(axes: Axes, history: Sequence[Record], seconds: float) -> None:
    """Draw the best value so far against time, as steps that run on to `seconds`."""
    records = [record for record in history if math.isfinite(record.value)]
    if records:
        times, values = [record.seconds for record in records], [record.value for record in records]
        axes.step([*times, max(seconds, times[-1])], [*values, values[-1]], ".-", where="post", markevery=slice(0, -1))
    else:
        say_instead(axes, "No feasible solution with a finite value was found.")
    axes.set_xlabel("seconds")
    axes.grid()


@styled()
def convergence_figure(result: Result[Any], label: str = "objective") -> Figure:
    """The whole run and, beside it, the late gains that the drop from the start would hide."""
    records = [record for record in result.history if math.isfinite(record.value)]
    panels = {"Best so far": records}
    if records:
        first, last = records[0].value, records[-1].value
        late = [record for record in records if abs(record.value - last) <= abs(first - last) / 10]
        if 2 < len(late) < len(records):
            panels["The last tenth of the gain"] = late
    figure = Figure(figsize=(2 + 4.5 * len(panels), 3.8), dpi=120, layout="constrained")
    for axes, (title, shown) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        draw_convergence(axes, shown, result.seconds)
        axes.set_title(title)
        axes.set_xlim(left=0)
        axes.set_ylabel(label)
    return figure
