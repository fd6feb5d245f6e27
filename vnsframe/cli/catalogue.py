"""What `vnsframe list`, `vnsframe show` and the reference say about components and recipes."""

import inspect
import json
from pathlib import Path
from typing import Any

import attrs

from vnsframe.interfaces import Component
from vnsframe.recipes.dump import describe_type, describe_value
from vnsframe.registry.fields import parameter_docs, parameter_type, parameters, works_on
from vnsframe.registry.registry import KINDS, Registry


def catalogue(registry: Registry) -> list[dict[str, Any]]:
    """An entry for each component, by kind and name."""
    return [
        {
            "kind": kind,
            "name": cls.name,
            "plugin": registry.components[cls],
            "problems": _problems(cls, registry),
            "doc": inspect.cleandoc(cls.__doc__ or ""),
            "class": cls,
        }
        for kind in registry.kinds
        for cls in sorted(registry.of_kind(kind), key=lambda cls: (cls.name, cls.__module__, cls.__qualname__))
    ]


def parameter_entries(cls: type[Component]) -> list[dict[str, str]]:
    """The name, type, default and doc of each parameter."""
    docs = parameter_docs(cls)
    return [
        {
            "name": name,
            "type": describe_type(parameter_type(cls, name)),
            "default": _default(field.default),
            "doc": docs.get(field.name, ""),
        }
        for name, field in parameters(cls).items()
    ]


def first_paragraph(doc: str) -> str:
    """The start of a docstring, on one line."""
    return " ".join(doc.partition("\n\n")[0].split())


def recipe_summary(path: Path) -> str:
    """The comment on a recipe's first line."""
    line = path.read_text(encoding="utf-8").partition("\n")[0]
    return line.lstrip("# ") if line.startswith("#") else ""


def _problems(cls: type[Component], registry: Registry) -> str:
    if cls.problem_type is None:
        return "any" if cls.kind in KINDS and cls.kind != "problem" else ""
    names = sorted(problem.name for problem in registry.of_kind("problem") if works_on(cls, problem))
    return ", ".join(names) or cls.problem_type.__name__


def _default(default: Any) -> str:
    if default is attrs.NOTHING:
        return "required"
    if isinstance(default, attrs.Factory):  # type: ignore[arg-type]
        if default.takes_self:
            return "derived"
        default = default.factory()
    if isinstance(default, Component):
        return default.name
    return default if isinstance(default, str) else json.dumps(describe_value(default))
