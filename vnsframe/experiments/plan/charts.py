"""The entries under `figures` in an experiment."""

from __future__ import annotations

import re
from typing import Any

import attrs

from vnsframe.errors import suggest
from vnsframe.experiments.plan.sections import Section, refusal
from vnsframe.recipes.yaml_text import plain


@attrs.frozen
class Chart:
    """A figure that the experiment asks for."""

    name: str
    title: str
    measure: str
    instances: tuple[str, ...]
    sizes: tuple[float, ...] = ()
    """The size of each instance, if the measure is drawn against it."""
    axis: str = "size"


def read_charts(figures: Section, instances: list[str], measure: str) -> tuple[Chart, ...]:
    """A figure that names no instances shows those that no other figure names."""
    charts = [_chart(Section(name, keys), instances, measure) for name, keys in figures]
    named = {instance for chart in charts for instance in chart.instances}
    rest = tuple(instance for instance in instances if instance not in named) or tuple(instances)
    return tuple(chart if chart.instances else attrs.evolve(chart, instances=rest) for chart in charts)


def _chart(section: Section, instances: list[str], measure: str) -> Chart:
    section.allow("title", "measure", "instances", "sizes", "axis")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name := str(section.key)):
        raise refusal(section.key, f"'{name}' will name a file, so it may hold only letters, digits and - _ .")
    sizes = {str(key): size for key, size in plain(section.value("sizes", dict[Any, float], {})).items()}
    if not all(0 < size < float("inf") for size in sizes.values()):
        raise refusal(section.placed("sizes"), "Sizes must be above 0, since they go on a logarithmic axis.")
    shown = sorted(sizes, key=sizes.__getitem__) or list(map(str, section.value("instances", list[Any], [])))
    for instance in shown:
        if instance not in instances:
            raise refusal(section.key, f"There is no instance '{instance}'. {suggest(instance, instances)}")
    title, measure = section.value("title", str, name), section.value("measure", str, measure)
    return Chart(name, title, measure, tuple(shown), tuple(sorted(sizes.values())), section.value("axis", str, "size"))
