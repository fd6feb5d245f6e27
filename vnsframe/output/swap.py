"""Replacing several files of a folder at one instant. The folder itself, and all else in it, stay where they are.

The new files are written aside. Each name then becomes a symbolic link through `current`, which shows the old files,
and one rename turns `current` to the new ones. Last, each link gives way to the file that it shows.
Without symbolic links, the old files move out before the new ones move in, and `settle` mends a gap.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

WORKSPACE = ".vnsframe-saving"
SEALS = ("result.json", "report.html")
"""Where files move one by one, these leave first and arrive last, so that each stands only beside all of its set."""


@contextlib.contextmanager
def swapping(folder: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """An empty folder to write in. If the block succeeds, its files enter `folder` as the `stale` ones leave.

    The caller must hold the lock of the folder.
    """
    (work := folder / WORKSPACE).mkdir()
    try:
        (new := work / "new").mkdir()
        yield new
        written = {file.name for file in new.iterdir()}
        for name in written:
            with (new / name).open("rb+") as file:
                os.fsync(file.fileno())
            with contextlib.suppress(OSError):  # There may be no old file, or a disk that keeps no permissions.
                shutil.copymode(folder / name, new / name)
        names = written | {name for name in stale if (folder / name).is_file()}
        if folders := [name for name in names if (folder / name).is_dir()]:
            raise IsADirectoryError(f"{folder / folders[0]} is a folder, so a file cannot take its place.")
        if len(names) == len(written) == 1:
            _move_all(new, folder)
        elif _link_current(work):
            _turn(folder, names)
        else:
            _move_out(folder, names)
    finally:
        settle(folder)


def settle(folder: Path) -> None:
    """Finish a swap that has passed its turning point, or undo one that has not. It may itself be cut short."""
    if not (work := folder / WORKSPACE).exists():
        return
    links = [file for file in folder.iterdir() if file.is_symlink() and file.readlink() == _shown(file.name)]
    for link in sorted(links, key=Path.exists):
        if link.exists():
            (folder / _shown(link.name)).replace(link)
        else:
            link.unlink()
    if (work / "leaving").exists():
        _move_all(work / "leaving", folder)
    elif (work / "left").exists():
        _move_all(work / "new", folder)
    shutil.rmtree(work, ignore_errors=True)  # On a network disk, an old file stays while a reader has it open.


def _shown(name: str) -> Path:
    return Path(WORKSPACE, "current", name)


def _link_current(work: Path) -> bool:
    """Whether links can be used. Windows cannot rename one link to a folder over another."""
    if os.name == "nt":
        return False
    try:
        (work / "current").symlink_to("old")
    except OSError:
        return False
    return True


def _turn(folder: Path, names: set[str]) -> None:
    work = folder / WORKSPACE

    def point(link: Path, target: Path) -> None:
        (work / "link").symlink_to(target)
        (work / "link").replace(link)

    (work / "old").mkdir()
    held = {name for name in names if (folder / name).exists()}
    for name in held:
        try:
            (work / "old" / name).hardlink_to((folder / name).resolve())
        except OSError:  # Some disks have no hard links, and Linux allows none to another user's file.
            shutil.copy2(folder / name, work / "old" / name)
    for name in [*sorted(held), *sorted(names - held)]:
        point(folder / name, _shown(name))
    point(work / "current", Path("new"))


def _move_out(folder: Path, names: set[str]) -> None:
    (leaving := folder / WORKSPACE / "leaving").mkdir()
    for name in reversed(_seals_last(names)):
        with contextlib.suppress(FileNotFoundError):
            (folder / name).replace(leaving / name)
    leaving.rename(leaving.with_name("left"))


def _move_all(source: Path, folder: Path) -> None:
    for name in _seals_last(file.name for file in source.glob("*")):
        (source / name).replace(folder / name)


def _seals_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: [name == seal for seal in SEALS])
