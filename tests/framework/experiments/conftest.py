import shutil
from pathlib import Path

import pytest

from vnsframe.experiments import load_experiment

FILES = {
    "near.txt": "7",
    "far.txt": "400",
    "walk.yaml": "problem: goal\ninitial: anywhere\nshake: stride\nobjective: away\nstop: {iterations: 30}\n",
    "trial.yaml": """\
recipes:
  bold: walk.yaml
  timid: {recipe: walk.yaml, shake.width: 0.01}
instances:
  near: {data: near.txt, best_known: 1}
  far: {data: far.txt}
seeds: 3
""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, installed):
    """The current folder, with an experiment in trial.yaml and all that it needs."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("walk.py"), tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def trial():
    """Loads trial.yaml with these overrides."""
    return lambda *overrides: load_experiment("trial.yaml", overrides, plugins=["walk.py"])


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes longer than the runs."""
    monkeypatch.setattr("vnsframe.experiments.Comparison.save", lambda *_: None)
