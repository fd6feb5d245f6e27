"""Reading the parts of an experiment file, with the file and line in every error."""

import itertools
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError, suggest
from vnsframe.output.files import to_json
from vnsframe.recipes.build import Assembler
from vnsframe.recipes.yaml_text import Text
from vnsframe.registry.registry import Registry


def refusal(key: Any, message: str) -> InputError:
    """An error that starts with the place where the key was written."""
    return InputError(f"{key.place}: {message}" if isinstance(key, Text) else message)


def moved(text: str, key: Any) -> Text:
    """The text, as if it were written where the key is."""
    return Text.at(text, getattr(key, "place", ""), getattr(key, "folder", Path.cwd()))


def _empty_if_none(data: Any) -> Any:
    return {} if data is None else data


@attrs.frozen
class Section:
    """A mapping under a key."""

    key: Any
    data: Mapping[Any, Any] = attrs.field(converter=_empty_if_none)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.data, Mapping):
            raise refusal(self.key, f"'{self.key}' must be a mapping of keys to values.")

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        """The keys and values, less those that were taken out by setting them to null."""
        return ((key, value) for key, value in self.data.items() if value is not None)

    def allow(self, *keys: str) -> None:
        for key in self.data:
            if key not in keys:
                raise refusal(key, f"'{self.key}' has no key '{key}'. {suggest(key, keys)}")

    def placed(self, name: str) -> Any:
        """The key of this name, as it was written."""
        return next((key for key in self.data if key == name), moved(name, self.key))

    def value(self, name: str, annotation: Any, default: Any = None) -> Any:
        if self.data.get(name) is None:
            return default
        return Assembler(Registry()).field(self.placed(name), self.data[name], annotation)

    def section(self, name: str) -> "Section":
        return Section(self.placed(name), self.data.get(name))

    def grid_size(self) -> int:
        """How many points the `grid` has, found without listing them."""
        for key, values in self.section("grid"):
            if not (isinstance(key, str) and isinstance(values, list) and values):
                raise refusal(key, f"A grid needs a list of values for '{key}'.")
        return math.prod(len(values) for _, values in self.section("grid"))

    def grid_points(self) -> Iterator[tuple[str, dict[Any, Any]]]:
        """Each combination of the `grid`'s values, with a name that tells it from the others."""
        grid = dict(iter(self.section("grid")))
        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            details = ", ".join(f"{key}={written(value)}" for key, value in point.items())
            yield f"{self.key} ({details})" if point else str(self.key), point


def written(value: Any) -> str:
    return str(value) if isinstance(value, str) else to_json(value)
