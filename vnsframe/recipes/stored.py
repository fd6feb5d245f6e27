"""Solutions and documents, back from the JSON that they were saved as."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from vnsframe.errors import InputError
from vnsframe.interfaces import Problem
from vnsframe.output.files import read_mapping
from vnsframe.output.versions import Format


def read_document(path: Path, kind: Format, *keys: str) -> dict[str, Any]:
    """A saved document of a format that this release knows, which has these keys."""
    if not path.is_file():
        raise InputError(f"There is no {kind.name} at {path}.")
    document = read_mapping(path)
    kind.check(document.get("format", 1), path)
    if not {"format", *keys} <= set(document):
        raise InputError(f"{path} is damaged, or is not a {kind.name}.")
    return document


def restored(problem: Problem[Any], described: Any, example: Callable[[], Any]) -> Any:
    """The solution that the problem described so. Without a `restore`, it takes the type and shape of an example."""
    import numpy as np

    if type(problem).restore is not Problem.restore:
        return problem.restore(described)
    like = example()
    if type(problem).describe is Problem.describe:
        if isinstance(like, np.ndarray | list | tuple) and len(like) != len(described):
            raise InputError(f"It has {len(described):,} entries, and a solution here has {len(like):,}.")
        if isinstance(like, np.ndarray):
            return np.array(described, like.dtype)
        if type(like) in (list, tuple, set, frozenset, str):
            return type(like)(described)
        if isinstance(like, int | float):
            return described
    raise InputError(f"The problem '{problem.name}' needs `describe` and `restore`, to and from JSON data.")
