"""Imports point one way: baselines → cluster → framework, and commands and estimators → components → kernels."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CLUSTER = "plugins/vnsframe_cluster"
FRONTS = [f"vnsframe_cluster.{name}" for name in ("commands", "estimators", "report", "choose_k")]


def imports(folder, pattern="**/*.py"):
    """Pairs of a file and a dotted name that it imports."""
    files = list((ROOT / folder).glob(pattern))
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.name, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("vnsframe", ["vnsframe_cluster", "vnsframe_baselines", "numba", "llvmlite", "sklearn"]),
        ("plugins", ["plugins", "tests"]),
        (CLUSTER, ["vnsframe_baselines"]),
        (f"{CLUSTER}/components", FRONTS),
        (f"{CLUSTER}/tables", [*FRONTS, "vnsframe_cluster.components", "vnsframe_cluster.kernels"]),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    assert [
        (file, name) for file, name in imports(folder) if f"{name}.".startswith(tuple(f"{f}." for f in forbidden))
    ] == []


def test_kernels_import_only_each_other():
    ours = [(file, name) for file, name in imports(f"{CLUSTER}/kernels") if name.startswith("vnsframe")]
    assert [(file, name) for file, name in ours if not name.startswith("vnsframe_cluster.kernels.")] == []


def test_the_baselines_use_only_the_top_level_names_of_the_cluster_plugin():
    names = [name for _, name in imports("plugins/vnsframe_baselines") if name.startswith("vnsframe_cluster")]
    assert [name for name in names if name.count(".") > 1] == []


def test_no_plugin_imports_a_private_name():
    assert [(file, name) for file, name in imports("plugins") if name.startswith("vnsframe") and "._" in name] == []
