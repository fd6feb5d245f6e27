import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import EntryPoint
from typing import Protocol, runtime_checkable

import attrs
import pytest
import typer.main

from tests.framework import toys
from vnsframe import (
    Better,
    InputError,
    Problem,
    Registry,
    load_recipe,
)
from vnsframe.cli.app import build_app
from vnsframe.recipes.build import Assembler
from vnsframe.registry.fields import works_on

SEARCHER = """
from vnsframe import LocalSearch

class Halve(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        return solution
"""
HOOKS = """
from pathlib import Path
from vnsframe import hookimpl

@hookimpl
def vnsframe_recipes():
    return [Path(__file__).with_name("recipe.yaml")]

@hookimpl
def vnsframe_commands():
    def say_hello():
        print("hello")
    return [say_hello]
"""
FAILING_HOOK = "from vnsframe import hookimpl\n@hookimpl\ndef vnsframe_components():\n    import absent_library"


@pytest.fixture
def install(installed, tmp_path, monkeypatch):
    def add(name, text):
        (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, name, raising=False)
        installed.append(EntryPoint(name, name, "vnsframe"))

    return add


def test_each_problem_type_has_its_own_component_of_a_name(registry):
    assert registry.find("initial", "random", toys.Line) is toys.RandomOnLine
    assert registry.find("initial", "random", type("Longer", (toys.Line,), {})) is toys.RandomOnLine
    assert registry.find("initial", "random", toys.Circle) is toys.RandomOnCircle


def test_the_component_for_the_narrower_problem_type_wins(installed, tmp_path):
    (tmp_path / "ray.py").write_text(
        "from tests.framework import toys\nclass Ray(toys.Line): pass\n"
        "class OnRay(toys.RandomOnLine):\n    name = 'random'\n    problem_type = Ray"
    )
    registry = Registry.load([toys, tmp_path / "ray.py"])
    assert registry.find("initial", "random", registry.find("problem", "ray")).__name__ == "OnRay"
    assert registry.find("initial", "random", toys.Line) is toys.RandomOnLine


def test_a_problem_type_may_be_a_protocol_with_data():
    @runtime_checkable
    class Scaled(Protocol):
        scale: float

    @attrs.frozen
    class Start(toys.At):
        problem_type = Scaled

    assert works_on(Start, toys.Line)
    assert not works_on(Start, toys.Circle)


@pytest.mark.parametrize("text", ["import absent_library", FAILING_HOOK])
def test_a_plugin_that_raises_is_named_and_the_rest_works(install, text):
    install("faulty", text)
    with pytest.warns(RuntimeWarning, match="'faulty'.*absent_library"):
        assert Registry.load().find("acceptance", "better") is Better


def test_a_clash_names_both_plugins_and_spares_other_names(installed, tmp_path):
    (tmp_path / "mine.py").write_text(SEARCHER)
    registry = Registry.load([toys, tmp_path / "mine.py"])
    with pytest.raises(InputError, match=r"mine\.py.*toys"):
        registry.find("local_search", "halve", toys.Line)
    assert registry.find("initial", "at", toys.Line) is toys.At


def test_a_file_that_was_asked_for_must_load(installed, tmp_path):
    (tmp_path / "mine.py").write_text("\n1 / 0")
    with pytest.raises(InputError, match=r"mine\.py.*ZeroDivisionError.*line 2"):
        Registry.load([tmp_path / "mine.py"])


def test_registries_do_not_share_plugins(registry):
    assert toys.Line in registry.components
    assert toys.Line not in Registry.load().components


def test_a_plugin_adds_recipes_and_commands(install, recipe_file, command, monkeypatch, tmp_path_factory):
    install("extras", HOOKS)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert command("say-hello") == (0, "hello\n", "")
    assert command("show", "recipe")[1] == recipe_file.read_text()
    assert load_recipe("recipe", registry=Registry.load([toys])).problem == toys.Line()


def test_help_imports_nothing_heavy():
    code = "import sys, vnsframe.cli\ntry: vnsframe.cli.main(['--help'])\nfinally: print(*sys.modules, file=sys.stderr)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split()
    assert not {"numpy", "numba", "pandas", "sklearn", "matplotlib", "scipy"} & set(modules)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@hookimpl\ndef vnsframe_recipies(): ...", "Did you mean 'vnsframe_recipes'"),
        ("def vnsframe_recipes(): ...", "@hookimpl"),
    ],
)
def test_a_hook_that_would_be_passed_over_gets_a_warning(installed, tmp_path, code, message):
    (file := tmp_path / "mine.py").write_text(f"from vnsframe import hookimpl\n{code}")
    with pytest.warns(UserWarning, match=message):
        Registry.load([file])


@pytest.mark.parametrize("annotation", ["int | str", "'Unknown'"])
def test_a_command_that_typer_refuses_is_named_and_the_others_work(installed, tmp_path, annotation):
    code = f"def odd(value: {annotation}): ...\ndef fine(): ...\n@hookimpl\ndef vnsframe_commands(): return odd, fine"
    (file := tmp_path / "mine.py").write_text(f"from vnsframe import hookimpl\n{code}")
    with pytest.warns(UserWarning, match="'odd' of '.*mine.py' is left out"):
        app = build_app(Registry.load([file]))
    assert {"run", "fine"} <= set(typer.main.get_command(app).commands)


@pytest.mark.parametrize("annotation", [Sequence[str], list[str], tuple[str, ...], Iterable[str], Sequence[str] | None])
def test_one_string_is_a_list_of_one(registry, annotation):
    assert list(Assembler(registry).field("names", "abc", annotation)) == ["abc"]
    assert Assembler(registry).field("names", "abc", annotation | str) == "abc"


@pytest.mark.skipif(sys.version_info < (3, 14), reason="Annotations are evaluated at once before it")
def test_an_annotation_may_name_what_only_the_type_checker_imports(installed, tmp_path):
    code = "import attrs\nfrom vnsframe import Problem\n@attrs.frozen\nclass Mine(Problem):\n    a: Unknown\n    b: int"
    (file := tmp_path / "mine.py").write_text(code)
    problem = Assembler(Registry.load([file])).field("problem", {"type": "mine", "a": [1], "b": 2.0}, Problem)
    assert (problem.a, problem.b, type(problem.b)) == ([1], 2, int)
