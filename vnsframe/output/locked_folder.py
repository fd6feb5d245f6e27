"""A folder that one command at a time saves in."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from vnsframe.errors import InputError
from vnsframe.output.files import at_home
from vnsframe.output.swap import WORKSPACE, settle, swapping

LOCK = ".vnsframe-lock"


class LockedFolder:
    """Held from before the work starts, so that a refusal loses nothing, until `close` or the end of the process."""

    def __init__(self, path: Path) -> None:
        import filelock

        self.path = path
        self.replaced: set[str] = set()
        """The files that the next `saving` overwrites or removes."""
        self._place = path.absolute()
        self._staging: Path | None = None
        lineage = [self._place, *self._place.parents]
        missing = list(itertools.takewhile(lambda folder: not os.path.lexists(folder), lineage))
        if not (existing := lineage[len(missing)]).is_dir():
            raise InputError(f"The result cannot be saved in {path}: {existing} is not a folder.")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise InputError(f"The result cannot be saved in {path}: {existing} is not writable.")

        with contextlib.ExitStack() as stack:
            for folder in reversed(missing):
                with contextlib.suppress(FileExistsError):
                    folder.mkdir()
                    stack.callback(_if_possible, folder.rmdir)
            # The mode lets a colleague in a shared folder take over the file that a killed command left.
            lock = filelock.FileLock(self._place / LOCK, blocking=False, mode=0o666, thread_local=False)
            try:
                stack.enter_context(lock)
            except filelock.Timeout:
                raise InputError(f"Another command is using {path}. Wait for it, or choose another folder.") from None
            # Removed while still held, or it might be the next holder's. On Windows the release removes it.
            stack.callback(_if_possible, (self._place / LOCK).unlink)
            settle(self._place)
            self.refuse_holding([WORKSPACE], "An earlier command left it, and it could not be removed. Remove it.")
            stack.callback(_if_possible, lambda: settle(self._place))  # Ctrl-C may cut the swap's own call short.
            self._held = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the folder, and remove it if it was made for nothing."""
        self._held.close()

    def refuse_holding(self, names: Iterable[str], advice: str) -> None:
        """Stop if the folder holds any of these."""
        if held := [name for name in names if (self._place / name).exists()]:
            raise InputError(f"{self.path} already holds {', '.join(held)}. {advice}")

    def protect(self, inputs: Iterable[str | Path]) -> None:
        """Stop if saving would replace one of these files, by whatever path. `-` is standard input."""
        held = [(name, file.stat()) for name in self.replaced if (file := self._place / name).exists()]
        for source in inputs if held else ():
            try:
                status = os.fstat(0) if source == "-" else at_home(source).stat()
            except (OSError, ValueError):  # Such as the name of a data set.
                continue
            for name, other in held:
                if os.path.samestat(status, other):
                    raise InputError(
                        f"{self.path / name} is an input, and saving in {self.path} would replace it. "
                        "Choose another folder, or move that file."
                    )

    @contextlib.contextmanager
    def saving(self) -> Iterator[Path]:
        """All that `write` gets within the block, from any thread, takes the place of `replaced` as one, or not at all.

        A library that wants a path may write in the folder that this gives. An inner block joins the outer one.
        """
        if self._staging:
            yield self._staging
            return
        with swapping(self._place, self.replaced) as self._staging:
            yield self._staging
        # After a failure it still names the removed folder, so a thread that is late cannot write among the old files.
        self._staging, self.replaced = None, set()

    def write(self, name: str, content: str | bytes) -> None:
        """Write a file; text becomes UTF-8. Outside `saving`, it replaces that one file at once."""
        with contextlib.nullcontext(self._staging) if self._staging else swapping(self._place) as staging:
            try:
                (staging / name).write_bytes(content.encode() if isinstance(content, str) else content)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(self.path / name)) from error
        self.replaced.discard(name)


def _if_possible(remove: Callable[[], None]) -> None:
    with contextlib.suppress(OSError):
        remove()
