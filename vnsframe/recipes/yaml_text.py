"""YAML to plain data and back. Strings remember where they were written, for messages and relative paths."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.scanner import Scanner

from vnsframe.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_VALUES = 20_000
"""Counted with every alias expanded."""


class Text(str):
    """A key or a string value, with its place and the folder that it is relative to."""

    place: str
    folder: Path

    @classmethod
    def at(cls, text: str, place: str, folder: Path) -> Text:
        located = cls(text)
        located.place, located.folder = place, folder
        return located


def read_yaml(path: Path) -> Any:
    """The data in a file."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
    return parse_yaml(content, str(path), path.absolute().parent)


def parse_yaml(content: str | bytes, origin: str, folder: Path, *, numbered: bool = True) -> Any:
    """The data in a YAML 1.2 document. No tag builds an object, and the limits hold before any alias is expanded."""

    def place(mark: Any) -> str:
        return f"{origin}, line {mark.line + 1}" if numbered and mark else origin

    class Constructor(SafeConstructor):
        def construct_document(self, node: Node) -> Any:
            _check_limits(node, origin)
            return super().construct_document(node)

    class WaryScanner(Scanner):
        """Stops early on text that is sure to break a limit, since the parser is slow to get to the end of it."""

        def fetch_more_tokens(self) -> Any:
            if self.flow_level + len(self.indents) > MAX_DEPTH:
                raise _too_deep(origin)
            if self.tokens_taken > 4 * MAX_VALUES:
                raise _too_many(origin)
            return super().fetch_more_tokens()

    def text(constructor: Constructor, node: Node) -> Text:
        return Text.at(constructor.construct_scalar(node), place(node.start_mark), folder)

    def refuse(constructor: Constructor, node: Node) -> None:
        raise InputError(f"{place(node.start_mark)}: The tag '{node.tag}' is not allowed; only plain data is.")

    for tag in ("str", "timestamp"):
        Constructor.add_constructor(f"tag:yaml.org,2002:{tag}", text)
    for tag in ("binary", "omap", "pairs", "set"):
        Constructor.add_constructor(f"tag:yaml.org,2002:{tag}", refuse)
    Constructor.add_constructor(None, refuse)
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner, yaml.Constructor = WaryScanner, Constructor
    try:
        return yaml.load(content)
    except InputError:
        raise
    except DuplicateKeyError as error:
        key = str(error.problem).split('"')[1]
        raise InputError(f"{place(error.problem_mark)}: The key '{key}' is given twice.") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(f"{place(getattr(error, 'problem_mark', None))}: This is not valid YAML: {reason}.") from None


def dump_yaml(data: Any) -> str:
    """Plain data as YAML, in its own order."""
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 120
    yaml.dump(plain(data), stream)
    return stream.getvalue()


def plain(data: Any) -> Any:
    """A copy of the data whose strings have forgotten their places."""
    if isinstance(data, Mapping):
        return {plain(key): plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(item) for item in data]
    return str(data) if isinstance(data, Text) else data


def map_texts(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of the data with each string changed, but for the keys."""
    if isinstance(data, dict):
        return {key: map_texts(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [map_texts(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _check_limits(root: Node, origin: str) -> None:
    pending, values = [(root, 1)], 1
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise _too_deep(origin)
        if isinstance(node, MappingNode | SequenceNode):
            children = [child for pair in node.value for child in pair] if isinstance(node, MappingNode) else node.value
            if (values := values + len(children)) > MAX_VALUES:
                raise _too_many(origin)
            pending += [(child, depth + 1) for child in children]


def _too_many(origin: str) -> InputError:
    return InputError(f"{origin} holds more than the limit of {MAX_VALUES:,} values, with aliases expanded.")


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is nested deeper than the limit of {MAX_DEPTH} levels.")
