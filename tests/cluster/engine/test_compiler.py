"""A plugin's compiled code is kept, and is never that of another source."""

import importlib.util
import pickle
import subprocess
import sys
from typing import NamedTuple

import cloudpickle
import numpy as np
import pytest

from vnsframe_cluster import bundle, inline, kernel, routine

PLUGIN = """
import os
from typing import NamedTuple
import numpy as np
from vnsframe_cluster import inline, kernel, routine

RATES = np.array([float(os.environ.get("RATE", 1))])

class Pair(NamedTuple):
    a: float
    b: float

@inline
def gap(pair):
    return pair.a - pair.b

@routine
def scaled(pair):
    return gap(pair) * RATES[0] * 2

@kernel
def answer(pair):
    return scaled(pair) + 100
"""
EDITS = {"+ 100": ("+ 300", 304), "* 2": ("* 5", 110), "a - pair": ("a + pair", 108)}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports the plugin anew, as a reload does."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(source=PLUGIN):
        (tmp_path / "mine.py").write_text(source)
        spec = importlib.util.spec_from_file_location("mine", tmp_path / "mine.py")
        monkeypatch.setitem(sys.modules, "mine", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module

    return load


def ask(module):
    """The answer, and whether it was compiled."""
    return module.answer(module.Pair(3.0, 1.0)), bool(module.answer.stats.cache_misses)


def test_another_process_loads_what_one_has_compiled(load, tmp_path):
    assert ask(load()) == (104, True)
    command = [sys.executable, "-B", "-c", "import mine; print(mine.answer(mine.Pair(3.0, 1.0)))"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("104.0\n", "")


@pytest.mark.parametrize("old", EDITS)
def test_a_reload_runs_the_edited_code_and_keeps_it(load, old):
    new, expected = EDITS[old]
    edited = PLUGIN.replace(old, new)
    found = [ask(load(source)) for source in (PLUGIN, edited, "# A comment.\n" + edited, PLUGIN)]
    assert found == [(104, True), (expected, True), (expected, False), (104, True)]


def test_an_edit_between_the_import_and_the_first_call_is_not_lost(load, tmp_path):
    module, edited = load(), PLUGIN.replace("+ 100", "+ 300")
    (tmp_path / "mine.py").write_text(edited)
    assert [ask(module)[0], ask(load(edited))[0]] == [104, 304]


def test_a_constant_from_outside_the_source_is_followed(load, monkeypatch):
    assert ask(load())[0] == 104
    monkeypatch.setenv("RATE", "10")
    assert ask(load())[0] == 140


def test_code_with_a_constant_that_changed_after_the_first_use_is_not_kept(load):
    module = load()
    assert ask(module)[0] == 104
    module.RATES = np.array([10.0])
    assert module.answer(module.Pair(3, 1)) == 140
    module = load()
    assert module.answer(module.Pair(3, 1)) == 104


def test_a_tuple_whose_fields_changed_places_is_another_type(load):
    assert ask(load())[0] == 104
    assert ask(load(PLUGIN.replace("a: float\n    b: float", "b: float\n    a: float")))[0] == 96


def test_functions_of_one_name_keep_their_own_code(load):
    twice = PLUGIN + "\nfirst = answer\n" + PLUGIN.replace("+ 100", "+ 300")[PLUGIN.index("@kernel") :]
    for _ in range(2):
        module = load(twice)
        assert [module.first(module.Pair(3.0, 1.0)), ask(module)[0]] == [104, 304]
    assert [kernel(lambda x: x + 1.0)(0), kernel(lambda x: x + 2.0)(0)] == [1, 2]


@bundle
class Inner(NamedTuple):
    values: np.ndarray
    flag: bool


@bundle
class Outer(NamedTuple):
    scale: float
    inner: Inner


def test_a_kernel_reads_nested_bundles_and_can_be_sent_to_a_worker():
    @inline
    def last(inner):
        return inner.values[-1, 0] if inner.flag else 0.0

    @routine
    def scaled(outer):
        return last(outer.inner) * outer.scale

    @kernel
    def answer(outer):
        return scaled(outer)

    table = np.arange(12.0).reshape(4, 3)
    for values in (table, table.T, table[::2], table.astype(np.float32)):
        assert answer(Outer(2.0, Inner(values, True))) == 2 * values[-1, 0]
    assert pickle.loads(cloudpickle.dumps(answer))(Outer(2.0, Inner(table, False))) == 0


def test_a_routine_with_defaults_is_refused():
    with pytest.raises(TypeError, match="cannot have defaults"):
        routine(lambda x=1: x)
