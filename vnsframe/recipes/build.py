"""From a recipe's data to components, checked against their attrs fields."""

from __future__ import annotations

import contextlib
import inspect
import numbers
import os
import reprlib
import typing
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableSequence, Sequence, Set
from pathlib import Path
from typing import Any, Literal

import attrs
import cattrs

from vnsframe.errors import InputError, suggest
from vnsframe.interfaces import Component, Stop
from vnsframe.output.files import at_home
from vnsframe.recipes.dump import IN_MEMORY, describe_type
from vnsframe.recipes.overrides import Leftover, spelling
from vnsframe.recipes.yaml_text import plain
from vnsframe.registry.fields import alternatives, interface, parameter_type, parameters
from vnsframe.registry.registry import Registry
from vnsframe.slots import as_tuple


class _PlacedError(InputError):
    """An error that already says where it arose."""


@contextlib.contextmanager
def _at(*texts: Any) -> Iterator[None]:
    """Start the message of an error with the place of the first of these that has one."""
    try:
        yield
    except _PlacedError:
        raise
    except InputError as error:
        if place := next((text.place for text in texts if getattr(text, "place", None)), None):
            raise _PlacedError(f"{place}: {error}") from None
        raise


@attrs.frozen
class Assembler:
    """Builds the components that recipes name for one type of problem."""

    registry: Registry
    problem_type: type | None = None

    def field(self, key: Any, data: Any, annotation: Any) -> Any:
        """The value that the data under a key stands for."""
        with _at(key):
            if isinstance(data, str) and data == IN_MEMORY:
                raise InputError(f"'{key}' was held in memory when this recipe was saved. Give it again.")
            try:
                return self._value(data, annotation)
            except _MismatchError:
                raise _mismatch(key, data, annotation) from None

    def create(self, source: type[Component] | Component, data: Mapping[Any, Any], others: Iterable[str] = ()) -> Any:
        """A component of this class, or a copy of this one, with these parameters. `others` are only suggested."""
        cls = source if isinstance(source, type) else type(source)
        what = "The recipe" if others else f"The {cls.kind} '{cls.name}'"
        fields, arguments = parameters(cls), {}
        for key, value in data.items():
            name = key if key in fields else spelling(key)
            with _at(key):
                if name in arguments:
                    raise InputError(f"The key '{name}' is given twice.")
                if name in fields:
                    value = _locate(value) if fields[name].metadata.get("path") else value
                    arguments[str(name)] = self.field(key, value, parameter_type(cls, name))
                elif not isinstance(key, Leftover):
                    raise InputError(f"{what} has no key '{key}'. {self._instead(key, cls, others)}")
        if source is cls:
            _check_complete(cls, arguments, what)
        try:
            return cls(**arguments) if isinstance(source, type) else attrs.evolve(source, **arguments)  # type: ignore[misc]
        except (ValueError, TypeError) as error:
            reason = str(error.args[0] if error.args else error).rstrip(".")
            with _at(*(key for key in data if f"'{key}'" in reason)):
                raise InputError(f"{what} cannot be built: {reason}.") from None

    def _instead(self, key: Any, cls: type[Component], others: Iterable[str]) -> str:
        """What to write in the place of an unknown key."""
        if not parameters(cls):
            return "It has no parameters. A class declares them as fields, under `@attrs.frozen`."
        if others and any(rule.name == key for rule in self.registry.of_kind(Stop.kind)):
            return f"It belongs under `stop`, as stop.{key}."
        if others and self.problem_type and key in parameters(self.problem_type):
            return f"It belongs under `problem`, as problem.{key}."
        return suggest(key, [*parameters(cls), *others])

    def _value(self, data: Any, annotation: Any) -> Any:
        options = alternatives(annotation)
        if data is None and type(None) in options:
            return None
        if len(options) > 1:
            # A string is a list of one only where it can be nothing else.
            for option in sorted(options, key=lambda one: isinstance(data, str) and _is_list(one)):
                with contextlib.suppress(_MismatchError):
                    return self._value(data, option)
            raise _MismatchError
        if base := interface(annotation):
            return self._component(data, base)
        container, inside = typing.get_origin(annotation), typing.get_args(annotation)
        if container not in (None, Literal) and inside and (base := interface(inside[0])):
            return (list if container is list else tuple)(self._components(data, base))
        return _structure(data, annotation)

    def _components(self, data: Any, base: type[Component]) -> list[Component]:
        if base is Stop and isinstance(data, Mapping) and "type" not in data:
            return [rule for name, value in data.items() if (rule := self._stop(name, value)) is not None]
        return [self._component(item, base) for item in as_tuple(data)]

    def _stop(self, name: Any, value: Any) -> Component | None:
        """A rule written as `name: first parameter`, or as `name: {parameters}`. Null takes a known rule out."""
        if isinstance(value, Stop):
            return value
        with _at(name):
            cls = self.registry.find(Stop.kind, name, self.problem_type)
            if value is None:
                return None
            if not isinstance(value, Mapping):
                first = next(iter(parameters(cls)), None)
                value = {first: self.field(name, value, parameter_type(cls, first))} if first else {}
            return self.create(cls, value)

    def _component(self, data: Any, base: type[Component]) -> Component:
        if isinstance(data, base):
            return data
        if not isinstance(data, str | Mapping):
            raise _MismatchError
        given = {"type": data} if isinstance(data, str) else dict(data)
        name = given.pop("type", None)
        with _at(name, *given):
            if isinstance(name, base):
                return self.create(name, given)
            if parameters(base) and not inspect.isabstract(base) and name in (None, base.name):
                return self.create(base, given)
            if not isinstance(name, str):
                names = (cls.name for cls in self.registry.of_kind(base.kind, self.problem_type))
                raise InputError(f"The {base.kind} needs a name under `type`. {suggest('', names)}")
            cls = self.registry.find(base.kind, name, self.problem_type)
            if not issubclass(cls, base):
                raise InputError(f"A {base.__name__} is needed here, and '{name}' is not one.")
            return self.create(cls, given)


def _mismatch(key: Any, data: Any, annotation: Any) -> InputError:
    literals = [option for option in alternatives(annotation) if typing.get_origin(option) is Literal]
    choices = [str(choice) for literal in literals for choice in typing.get_args(literal)]
    hint = f" {suggest(data, choices)}" if choices and isinstance(data, str) else ""
    return InputError(f"'{key}' must be {describe_type(annotation)}, not {reprlib.repr(plain(data))}.{hint}")


def _check_complete(cls: type[Component], arguments: Mapping[str, Any], what: str) -> None:
    required = [name for name, field in parameters(cls).items() if field.default is attrs.NOTHING]
    if missing := [name for name in required if name not in arguments]:
        raise InputError(f"{what} needs {' and '.join(map(repr, missing))}.")
    if inspect.isabstract(cls):
        raise InputError(f"{what} does not define {' or '.join(sorted(cls.__abstractmethods__))}().")


def _is_list(annotation: Any) -> bool:
    lists = list, tuple, set, frozenset, Iterable, Collection, Sequence, MutableSequence, Set
    return (typing.get_origin(annotation) or annotation) in lists


class _MismatchError(Exception):
    """The data is not of the annotated type."""


def _locate(data: Any) -> Any:
    """The absolute path that a string stands for, unless it is a name."""
    if not isinstance(data, str | Path) or data in ("", "-", IN_MEMORY):
        return data
    path = _absolute(data)
    looks_like_path = isinstance(data, Path) or path.suffix or "/" in data or os.sep in data
    return str(path) if looks_like_path or path.is_file() else data


def _absolute(data: Any) -> Path:
    return (getattr(data, "folder", None) or Path.cwd()) / at_home(data)


def _strictly(cls: type, *accepted: type) -> Any:
    """A hook that converts only what loses nothing, where cattrs would read 2.5 as 2 and 'no' as true."""

    def hook(data: Any, _: Any) -> Any:
        if cls is int and isinstance(data, float) and data.is_integer():
            return int(data)
        if not isinstance(data, accepted) or (isinstance(data, bool) and cls is not bool):
            raise _MismatchError
        return cls(data)

    return hook


_converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)
_converter.register_structure_hook(int, _strictly(int, numbers.Integral))
_converter.register_structure_hook(float, _strictly(float, numbers.Real))
_converter.register_structure_hook(bool, _strictly(bool, bool))
_converter.register_structure_hook(str, _strictly(str, str))
_converter.register_structure_hook(Path, lambda data, _: _absolute(data))


def _structure(data: Any, annotation: Any) -> Any:
    origin = typing.get_origin(annotation)
    if _is_list(annotation) and isinstance(data, str | Mapping):  # cattrs would take letters or keys.
        if isinstance(data, Mapping):
            raise _MismatchError
        data = [data]
    try:
        return plain(_converter.structure(plain(data) if origin is Literal else data, annotation))
    except cattrs.StructureHandlerNotFoundError as error:
        if isinstance(origin or annotation, type) and not isinstance(data, origin or annotation):
            raise _MismatchError from error
        return plain(data)
    except Exception as error:
        raise _MismatchError from error
