import contextlib
import errno
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vnsframe import InputError
from vnsframe.output import LockedFolder

OLD = {"result.json": "old result", "both.csv": "old", "stale.csv": "old"}
NEW = {"result.json": "new result", "both.csv": "new", "fresh.csv": "new"}
USERS = {"notes.txt": "mine", "more/data.csv": "mine too"}
CHANGES = {"mkdir", "open", "write", "fsync", "chmod", "link", "symlink", "replace", "rename", "unlink", "rmdir"}

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such links or permissions")


@pytest.fixture(params=["links", "no hard links", "no links"] if os.name != "nt" else ["no links"])
def disk(request, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    for method in {"links": [], "no hard links": ["hardlink_to"], "no links": ["symlink_to"]}[request.param]:
        monkeypatch.setattr(Path, method, unsupported)
    return request.param


def filled(path, files):
    for name, text in (files | USERS).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def seen(path):
    """The result, as any other program would read it."""
    assert {name: (path / name).read_text() for name in USERS} == USERS
    return {file.name: file.read_text() for file in path.glob("[!.]*") if file.is_file() and file.name not in USERS}


def is_tidy(path):
    return not any(file.is_symlink() or file.name.startswith(".") for file in path.iterdir())


def save(folder):
    folder.replaced = set(OLD)
    with folder.saving():
        for name, text in NEW.items():
            folder.write(name, text)


@contextlib.contextmanager
def before_each_change(action):
    """Calls the action before every call that may change the disk, until it raises."""
    previous = sys.getprofile()
    sys.setprofile(lambda _, event, function: event == "c_call" and function.__name__ in CHANGES and action())
    try:
        yield
    finally:
        sys.setprofile(previous)


@pytest.mark.parametrize("old", [OLD, {}])
def test_a_kill_at_any_step_leaves_one_result_and_the_next_command_tidies_up(tmp_path, disk, old):
    path, kills = filled(tmp_path / "out", old), []

    def freeze():
        kills.append(shutil.copytree(path, tmp_path / str(len(kills)), symlinks=True))

    with LockedFolder(path) as folder, before_each_change(freeze):
        save(folder)
    assert seen(path) == NEW and is_tidy(path)
    assert seen(kills[0]) == old and seen(kills[-1]) == NEW
    for killed in kills:
        left = seen(killed)
        if disk == "no links" and "result.json" not in left:
            assert left.items() <= old.items() or left.items() <= NEW.items()
        else:
            assert left in (old, NEW)
        LockedFolder(killed).close()
        assert seen(killed) in (old, NEW) and left.items() <= seen(killed).items() and is_tidy(killed)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")], ids=repr)
def test_ctrl_c_or_a_failure_at_any_step_leaves_one_whole_result(tmp_path, disk, error):
    outcomes = []
    for step in itertools.count():
        path, calls = filled(tmp_path / str(step), OLD), itertools.count()

        def fail(step=step, calls=calls):
            if next(calls) == step:
                raise error

        with contextlib.suppress(type(error)), LockedFolder(path) as folder, before_each_change(fail):
            save(folder)
            assert seen(path) == NEW
        assert seen(path) in (OLD, NEW) and is_tidy(path)
        outcomes.append(seen(path))
        if next(calls) <= step:
            break
    assert (outcomes[0], outcomes[-1]) == (OLD, NEW)


def test_a_folder_is_refused_while_another_process_lives_and_free_once_it_is_killed(tmp_path):
    hold = "import pathlib, vnsframe.output as o; held = o.LockedFolder(pathlib.Path()); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], cwd=tmp_path, stdin=-1, stdout=-1) as process:
        assert process.stdout.readline()
        for _ in range(2):
            with pytest.raises(InputError, match="Another command is using"):
                LockedFolder(tmp_path)
        process.kill()
    LockedFolder(tmp_path).close()
    assert list(tmp_path.iterdir()) == []


def test_only_the_folders_that_were_made_for_nothing_are_removed(tmp_path):
    (tmp_path / "mine").mkdir()
    LockedFolder(tmp_path / "mine" / "a" / "b").close()
    assert list(tmp_path.rglob("*")) == [tmp_path / "mine"]


@posix
def test_the_folder_and_the_permissions_stay_as_they_were(tmp_path, disk):
    path = filled(tmp_path / "out", OLD)
    os.symlink(path, link := tmp_path / "link")  # noqa: PTH211  # The disk may have lost `symlink_to`.
    path.chmod(0o750)
    (path / "both.csv").chmod(0o600)
    before, parent = path.stat(), tmp_path.stat()
    with LockedFolder(link) as folder:
        save(folder)
    assert seen(path) == NEW and link.is_symlink()
    assert (path.stat().st_ino, path.stat().st_mode) == (before.st_ino, before.st_mode)
    assert (path / "both.csv").stat().st_mode & 0o777 == 0o600
    assert tmp_path.stat().st_mtime_ns == parent.st_mtime_ns


def test_a_folder_can_be_saved_in_again_and_again(tmp_path):
    with LockedFolder(filled(tmp_path, {})) as folder:
        save(folder)
        with folder.saving() as staging:
            (staging / "both.csv").write_text("newer")
            folder.write("result.json", "newer")
            assert seen(tmp_path) == NEW
        folder.write("alone.csv", b"alone")
    assert seen(tmp_path) == NEW | {"both.csv": "newer", "result.json": "newer", "alone.csv": "alone"}


def test_a_subfolder_never_gives_way_to_a_file(tmp_path, disk):
    with LockedFolder(filled(tmp_path, OLD)) as folder, pytest.raises(IsADirectoryError), folder.saving():
        folder.write("result.json", "new")
        folder.write("more", "new")
    assert seen(tmp_path) == OLD


def test_a_write_that_comes_after_an_interrupted_saving_leaves_the_old_result_whole(tmp_path):
    with LockedFolder(filled(tmp_path, OLD)) as folder:
        with pytest.raises(KeyboardInterrupt), folder.saving():
            raise KeyboardInterrupt
        with pytest.raises(OSError, match=r"result\.json"):
            folder.write("result.json", "late")
    assert seen(tmp_path) == OLD and is_tidy(tmp_path)
