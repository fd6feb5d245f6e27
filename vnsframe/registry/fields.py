"""What a component's class says about it. Its attrs fields are its only schema."""

import ast
import functools
import inspect
import itertools
import sys
import textwrap
import types
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs

from vnsframe.interfaces import Component


@functools.cache
def parameters(cls: type) -> dict[str, "attrs.Attribute[Any]"]:
    """The public fields that the constructor takes, by the name under which it takes them."""
    fields = attrs.fields(cls) if attrs.has(cls) else ()
    return {field.alias: field for field in fields if field.init and not field.alias.startswith("_")}


@functools.cache
def parameter_type(cls: type, name: str) -> Any:
    """A parameter's annotation, evaluated where its class was written. Any, if that cannot be done."""
    field = parameters(cls)[name]
    owner = next((base for base in cls.__mro__ if field.name in _annotated(base)), cls)
    holder = type("Holder", (), {"__annotations__": {name: field.type or Any}, "__module__": owner.__module__})
    try:
        return typing.get_type_hints(holder, localns={owner.__name__: owner})[name]
    except NameError:  # Its type was imported for the type checker alone.
        return Any


def _annotated(cls: type) -> Iterable[str]:
    """The names that a class annotates. From Python 3.14, asking plainly would evaluate the annotations."""
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(cls)


def parameter_docs(cls: type) -> dict[str, str]:
    """The string literal under each field of the class and its bases, by the field's name."""
    docs = {}
    for base in filter(attrs.has, reversed(cls.__mro__)):
        try:
            definition = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0]
        except (OSError, TypeError):  # Typed at a prompt.
            continue
        for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docs[name] = " ".join(text.split())
    return docs


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or else the annotation alone."""
    return (
        typing.get_args(annotation)
        if typing.get_origin(annotation) in (typing.Union, types.UnionType)
        else (annotation,)
    )


def interface(annotation: Any) -> type[Component] | None:
    """The component class that an annotation such as `Objective[S]` names, if it names one."""
    cls = typing.get_origin(annotation) or annotation
    return cls if isinstance(cls, type) and issubclass(cls, Component) else None


def parts(component: Component) -> Iterator[Component]:
    """The components that this one holds in its fields."""
    for field in parameters(type(component)).values():
        value = getattr(component, field.name)
        for item in value if isinstance(value, (tuple, list)) else (value,):
            if Component not in type(item).__mro__:  # `isinstance` is several times slower for an abstract class.
                break
            yield item


def walk(component: Component) -> Iterator[Component]:
    """The component and all that it holds, at any depth."""
    yield component
    for part in parts(component):
        yield from walk(part)


def field_values(component: Component) -> list[Any]:
    """The values of its parameters or, if it is no attrs class, of its attributes."""
    if not attrs.has(cls := type(component)):
        return list(getattr(component, "__dict__", {}).values())
    return [getattr(component, field.name) for field in parameters(cls).values()]


def texts_in(data: Any) -> Iterator[str]:
    """The strings and paths in components and their containers, at any depth."""
    if isinstance(data, str | Path):
        yield str(data)
    elif isinstance(data, Component):
        yield from texts_in(field_values(data))
    elif isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            if not isinstance(item, int | float):  # A long list of numbers is common.
                yield from texts_in(item)


def components_of(module: types.ModuleType) -> list[type[Component]]:
    """The component classes that a module defines, but for those whose names begin with an underscore."""
    return [
        cls
        for title, cls in inspect.getmembers(module, inspect.isclass)
        if issubclass(cls, Component) and cls.__module__ == module.__name__ and not title.startswith("_")
    ]


def works_on(component: type[Component], problem_type: type) -> bool:
    """Whether the component takes problems of this class."""
    return component.problem_type is None or provides(problem_type, component.problem_type)


@functools.cache
def provides(cls: type, wanted: type | tuple[type, ...]) -> bool:
    """Like `issubclass`, but it also takes a protocol that has data members."""
    if isinstance(wanted, tuple):
        return any(provides(cls, one) for one in wanted)
    try:
        return issubclass(cls, wanted)
    except TypeError:
        return _members(wanted) <= _members(cls)


def _members(cls: type) -> set[str]:
    names = (name for base in cls.__mro__ for name in (*vars(base), *_annotated(base)))
    return {name for name in names if not name.startswith("_")}
