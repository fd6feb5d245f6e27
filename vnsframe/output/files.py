"""Paths, files that are whole or absent, and the JSON in them."""

import glob
import json
import math
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def at_home(name: str | Path) -> Path:
    """The path with a leading ~ expanded. A file's name may begin with one too, which `Path.expanduser` refuses."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path, with the same suffix, whose file takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_leftovers(path: Path) -> None:
    """Remove the temporary files that a kill during `replacing` has left."""
    for file in path.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(path.name)}"):
        file.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write the whole file or leave it as it was. Text becomes UTF-8."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def read_mapping(path: Path) -> dict[str, Any]:
    """The JSON object in a file; empty if the file holds anything else."""
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def to_json(data: Any) -> str:
    """Strict JSON on one line: arrays become lists, any key text, and infinity and NaN null."""
    try:
        return json.dumps(data, allow_nan=False, default=_as_builtin)
    except (ValueError, TypeError):  # Walking a million labels in Python is slow, so it is done only when needed.
        return json.dumps(_finite(data), default=_as_builtin)


def _as_builtin(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _finite(data: Any) -> Any:
    if getattr(getattr(data, "dtype", None), "kind", "") == "i":  # Labels may be millions, and need no look.
        return data
    data = data.tolist() if hasattr(data, "tolist") else data
    if isinstance(data, Mapping):
        return {key if isinstance(key, str) else str(key): _finite(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_finite(item) for item in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data
