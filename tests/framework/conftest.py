import sys
from importlib.metadata import entry_points

import pytest

from tests.framework import toys
from vnsframe import Registry
from vnsframe.cli import main

RECIPE = """\
problem: line
initial: at
shake: jitter
objective: height
stop: {iterations: 20}
"""


@pytest.fixture
def installed(monkeypatch):
    """The list of entry points that a registry sees: the framework's alone, since the others are slow to import."""
    entries = list(entry_points(group="vnsframe", name="vnsframe"))
    monkeypatch.setattr("vnsframe.registry.registry.entry_points", lambda group: entries)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # A plugin file adds its folder.
    return entries


@pytest.fixture
def registry(installed):
    return Registry.load([toys])


@pytest.fixture
def recipe_file(tmp_path, monkeypatch):
    """recipe.yaml, in a current folder that is otherwise empty."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "recipe.yaml"
    path.write_text(RECIPE)
    return path


@pytest.fixture
def command(capsys, installed):
    """Runs a command line and gives its status, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, *capsys.readouterr()

    return run
