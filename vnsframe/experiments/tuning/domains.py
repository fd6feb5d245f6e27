"""The values that a tuned key may take. Choices may hold further domains, which then apply to that choice alone."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from vnsframe.experiments.plan.sections import Section, refusal

DIGITS = 4
"""A drawn number is rounded to so many significant digits, which is as many as a paper would give."""


@attrs.frozen
class Range:
    low: float
    high: float
    log: bool

    def draw(self, trial: Any, name: str) -> float:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return trial.suggest_int(name, self.low, self.high, log=self.log)
        drawn = trial.suggest_float(name, self.low, self.high, log=self.log)
        return min(max(float(f"{drawn:.{DIGITS}g}"), self.low), self.high)

    def extremes(self) -> Iterator[Any]:
        yield from (self.low, self.high)


@attrs.frozen
class Choice:
    options: list[Domain]

    def draw(self, trial: Any, name: str) -> Any:
        chosen = trial.suggest_categorical(name, range(len(self.options)))
        return self.options[chosen].draw(trial, f"{name}[{chosen}]")

    def extremes(self) -> Iterator[Any]:
        return (value for option in self.options for value in option.extremes())


@attrs.frozen
class Compound:
    """A mapping or a list, some of whose values may vary."""

    parts: dict[Any, Domain]
    is_list: bool = False

    def draw(self, trial: Any, name: str) -> Any:
        return self._shaped({key: part.draw(trial, f"{name}.{key}") for key, part in self.parts.items()})

    def extremes(self) -> Iterator[Any]:
        """Each extreme of each part, with the other parts at their first."""
        first = {key: next(part.extremes()) for key, part in self.parts.items()}
        yield self._shaped(first)
        for key, part in self.parts.items():
            for value in itertools.islice(part.extremes(), 1, None):
                yield self._shaped(first | {key: value})

    def _shaped(self, values: dict[Any, Any]) -> Any:
        return list(values.values()) if self.is_list else values


@attrs.frozen
class Constant:
    value: Any

    def draw(self, trial: Any, name: str) -> Any:
        return self.value

    def extremes(self) -> Iterator[Any]:
        yield self.value


Domain = Range | Choice | Compound | Constant


def read_domains(parameters: Section) -> Compound:
    """Directly under a key, a list is its choices. Deeper down, where lists are values too, they go under `choices`."""
    domains = {key: _domain(key, {"choices": data} if isinstance(data, list) else data) for key, data in parameters}
    for key, domain in domains.items():
        if not isinstance(domain, Choice) and len([*domain.extremes()]) == 1:
            raise refusal(key, f"'{key}' needs a list of choices, or a range such as {{low: 1, high: 20}}.")
    if not domains:
        raise refusal(parameters.key, "`tune` needs `parameters`: recipe keys, each with a range or a list of choices.")
    return Compound(domains)


def _domain(key: Any, data: Any) -> Domain:
    if isinstance(data, list):
        return Compound({n: _domain(key, item) for n, item in enumerate(data)}, is_list=True)
    if not isinstance(data, Mapping):
        return Constant(data)
    if "type" not in data and "choices" in data:
        Section(key, data).allow("choices")
        if not (isinstance(data["choices"], list) and data["choices"]):
            raise refusal(key, f"'{key}' needs a list of one or more choices.")
        return Choice([_domain(key, option) for option in data["choices"]])
    if "type" not in data and {"low", "high"} & set(data):
        return _range(Section(key, data))
    return Compound({name: _domain(name, value) for name, value in data.items()})


def _range(section: Section) -> Range:
    section.allow("low", "high", "log")
    low, high, log = section.data.get("low"), section.data.get("high"), section.value("log", bool, False)
    ends = [section.value(name, float, math.nan) for name in ("low", "high")]
    if not (0 if log else -math.inf) < ends[0] < ends[1] < math.inf:
        above = ", both above 0 for `log`" if log else ""
        raise refusal(section.key, f"The range of '{section.key}' needs a `low` below its `high`{above}.")
    return Range(low, high, log) if isinstance(low, int) and isinstance(high, int) else Range(ends[0], ends[1], log)
