"""The journal: one line of JSON for each finished run, only ever appended to."""

import json
import math
import os
import sys
from pathlib import Path
from typing import Any

import attrs

from vnsframe.output.versions import JOURNAL

LATER = ("violation", "fallback", "solution", "machine", "inputs")
"""The keys that the lines of release 0.1.0 lack."""


@attrs.frozen
class Entry:
    """What became of a task."""

    key: str
    error: str | None = None
    objective: float = math.nan
    initial_objective: float = math.nan
    seconds: float = math.nan
    iterations: int = 0
    measures: dict[str, float] = attrs.Factory(dict)
    history: list[list[float]] = attrs.Factory(list)
    """Pairs of seconds and the best objective by then."""
    worker: str = ""
    """The host and the process id."""
    began: float = math.nan
    ended: float = math.nan
    """Both in seconds since 1970."""
    violation: float = 0.0
    fallback: list[float] = attrs.Factory(list)
    """What ranks the run if its objective is the worst there is."""
    solution: Any = attrs.field(default=None, repr=False)
    """As the problem describes it."""
    machine: str = ""
    inputs: dict[str, str] = attrs.Factory(dict)
    """The fingerprints of the files that the run read, beyond those that its key stands for."""


@attrs.frozen
class Journal:
    path: Path

    def read(self) -> dict[str, Entry]:
        """The last entry under each key. A damaged line, as a kill or a full disk leaves, is passed over."""
        entries, names = {}, attrs.fields_dict(Entry)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                data = json.loads(line)
                if (version := data["format"]) == JOURNAL.version:
                    entry = Entry(**{name: data[name] for name in names if name in data or name not in LATER})
                    if _is_whole(entry):
                        entries[entry.key] = entry
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                continue
            JOURNAL.check(version, self.path)
        return entries

    def append(self, entry: Entry, **labels: object) -> None:
        """Add a line that is on the disk when this returns. The labels are for people who read the file."""
        line = json.dumps({"format": JOURNAL.version, **labels, **attrs.asdict(entry, recurse=False)}).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
            file.flush()
            os.fsync(file.fileno())


def _is_whole(entry: Entry) -> bool:
    """Whether its fields have their types. A field that is far from its type raises an error instead."""
    texts = [entry.key, entry.error or "", entry.worker, entry.machine, *entry.inputs.values()]
    numbers = [entry.objective, entry.initial_objective, entry.seconds, entry.violation, *entry.measures.values()]
    numbers += entry.fallback
    numbers += [number for seconds, value in entry.history for number in (seconds, value)]
    counted = type(entry.iterations) is int and 0 <= entry.iterations <= sys.maxsize
    typed = set(map(type, texts)) == {str} and set(map(type, numbers)) <= {int, float}
    return typed and counted and bool(entry.error or (entry.error is None and entry.history))
