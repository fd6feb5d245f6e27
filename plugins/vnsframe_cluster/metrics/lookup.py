"""From what a user gives as the metric to a `Metric`."""

import functools
from collections.abc import Mapping
from typing import Any

import attrs

from vnsframe import InputError, Registry
from vnsframe_cluster.metrics.supplied import Function
from vnsframe_cluster.model.metric import Metric


def as_metric(given: Any, parameters: Mapping[str, Any] | None = None, registry: Registry | None = None) -> Metric:
    """A metric, its class, its name or a function, with these parameters. Names are those of the installed plugins."""
    if not isinstance(parameters, Mapping | None):
        raise InputError(f"`metric_params` must be a mapping from names to values, not {parameters!r:.80}.")
    parameters = dict(parameters or {})
    if isinstance(given, str):
        given = _installed(str(given)) if registry is None else registry.find(Metric.kind, given)
    cls: Any = given if isinstance(given, type) else type(given)
    if not issubclass(cls, Metric):
        if not callable(given):
            raise InputError(f"The metric must be a name, a Metric or a function, not {given!r:.80}.")
        return Function(given, parameters)
    if isinstance(given, Function) and (keywords := {k: v for k, v in parameters.items() if k not in _fields(cls)}):
        fields = {name: value for name, value in parameters.items() if name not in keywords}
        parameters = {"keywords": {**given.keywords, **keywords}} | fields
    if unknown := set(parameters) - set(_fields(cls)):
        raise InputError(f"The metric '{cls.name}' has no parameter '{min(unknown)}'.")
    if given is not cls and not parameters:
        return given
    try:
        return cls(**parameters) if given is cls else attrs.evolve(given, **parameters)
    except (TypeError, ValueError) as error:
        raise InputError(f"The metric '{cls.name}' cannot be built: {error.args[0] if error.args else error}") from None


def parameters_of(metric: Metric) -> dict[str, Any]:
    """What builds an equal metric from its name."""
    return {alias: getattr(metric, name) for alias, name in _fields(type(metric)).items()}


def _fields(cls: Any) -> dict[str, str]:
    return {field.alias: field.name for field in attrs.fields(cls) if field.init} if attrs.has(cls) else {}


@functools.cache
def _installed(name: str) -> type:
    return Registry.load().find(Metric.kind, name)
