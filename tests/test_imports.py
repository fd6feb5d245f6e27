"""The layers import one way, and the bundled plugins use only what the manual gives any plugin's author."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import vnsframe
import vnsframe.cli
import vnsframe.output
import vnsframe_cluster

ROOT = Path(__file__).parent.parent
FILES = {
    ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__"): path
    for top, pattern in ((ROOT, "vnsframe/**/*.py"), (ROOT / "plugins", "**/*.py"))
    for path in top.glob(pattern)
}
TREES = {module: ast.parse(path.read_text(encoding="utf-8")) for module, path in FILES.items()}

# From the bottom up. A module belongs to its longest prefix, and imports nothing from a later line.
LAYERS = {
    "vnsframe": [
        "errors gap threads interfaces run capabilities",
        "registry output",
        "result plots",
        "components slots compatibility testing.checked testing.snapshot",
        "vns components.multi_start",
        "recipes testing",
        "experiments.plan",
        "experiments.running",
        "experiments",
        "cli plugin",
    ],
    "vnsframe_cluster": [
        "engine.compiler",
        "engine.kernels",
        "engine",
        "model",
        "components metrics",
        "data judging memo",
        "problems",
        "estimators choose_k upgrades",
        "report",
        "analysis",
        "commands plugin warm_ups",
    ],
    "vnsframe_location": [
        "kernels amounts units gis",
        "charged",
        "places",
        "points location_problems goals placed_medoids",
        "components networks",
        "plans report",
        "questions locating",
        "commands plugin warm_ups",
    ],
}
STRANGERS = "vnsframe_cluster.components", "vnsframe_cluster.metrics", "vnsframe_baselines", "vnsframe_location"
AS_A_STRANGER = [module for module in FILES if module.startswith(STRANGERS)]


def imports(node, for_types=True):
    """Pairs of a module and a name, at any depth. The name is None where a module itself is imported."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from ((alias.name, None) for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            for alias in child.names:
                whole = f"{child.module}.{alias.name}"
                yield (whole, None) if whole in FILES else (child.module, alias.name)
        elif for_types or not (isinstance(child, ast.If) and "TYPE_CHECKING" in ast.unparse(child.test)):
            yield from imports(child, for_types)


def layer(module):
    package, _, rest = module.partition(".")
    ranks = {prefix: rank for rank, line in enumerate(LAYERS[package]) for prefix in line.split()}
    return ranks[max((prefix for prefix in ranks if f"{rest}.".startswith(f"{prefix}.")), key=len)]


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: {used for used, _ in imports(tree, for_types=False)} for module, tree in TREES.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(FILES)


@pytest.mark.parametrize("package", LAYERS)
def test_no_module_imports_a_higher_layer(package):
    inside = [module for module in FILES if module.startswith(f"{package}.")]
    pairs = [(module, used) for module in inside for used, _ in imports(TREES[module]) if used.split(".")[0] == package]
    upward = {(module, used) for module, used in pairs if used == package or layer(used) > layer(module)}
    assert upward == set()


def test_the_framework_knows_nothing_of_clustering_and_the_solver_nothing_of_its_baselines():
    plugins = "vnsframe_cluster", "vnsframe_location", "vnsframe_discrete", "vnsframe_baselines"
    forbidden = {
        "vnsframe": {*plugins, "numba", "llvmlite", "sklearn"},
        "vnsframe_cluster": {"vnsframe_baselines", "vnsframe_location"},
        "vnsframe_location": {"vnsframe_baselines", "vnsframe_discrete", "numba", "llvmlite"},
        "vnsframe_discrete": {*plugins, "numba", "llvmlite", "sklearn"} - {"vnsframe_discrete"},
        "vnsframe_baselines": {"numba", "llvmlite"},
    }
    found = {(module, used.split(".")[0]) for module, tree in TREES.items() for used, _ in imports(tree)}
    assert [(module, used) for module, used in found if used in forbidden[module.split(".")[0]]] == []


def test_only_the_compiler_touches_numba():
    users = {
        FILES[module].parent.name for module, tree in TREES.items() for used, _ in imports(tree) if "numba" in used
    }
    assert users == {"compiler"}


def test_no_two_files_share_a_name():
    counts = Counter(path.name for path in FILES.values())
    assert {name for name, count in counts.items() if count > 1} == {"__init__.py", "plugin.py", "warm_ups.py"}


def test_plugins_take_only_the_frameworks_public_names():
    public = {module.__name__: module.__all__ for module in (vnsframe, vnsframe.cli, vnsframe.output)}
    public |= {"vnsframe.plots": ["convergence_figure", "draw_convergence"]}
    taken = {pair for module, tree in TREES.items() if module.startswith("vnsframe_") for pair in imports(tree)}
    ours = [(used, name) for used, name in taken if used.split(".")[0] == "vnsframe"]
    assert [(used, name) for used, name in ours if used not in public or name not in (None, *public[used])] == []


def in_the_manual():
    pages = (ROOT / "docs" / name for name in ("plugins.md", "clustering-plugins.md", "limits.md"))
    code = re.findall(r"`[^`\n]+`", "".join(page.read_text(encoding="utf-8") for page in pages))
    return set(re.findall(r"\w+", " ".join(code)))


def members(modules):
    """The names that the classes of these modules define, as methods, fields or attributes of `self`."""
    for cls in (node for module in modules for node in ast.walk(TREES[module]) if isinstance(node, ast.ClassDef)):
        yield from (node.name for node in cls.body if isinstance(node, ast.FunctionDef))
        yield from (node.target.id for node in cls.body if isinstance(node, ast.AnnAssign))
        yield from (n.attr for n in ast.walk(cls) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))


@pytest.mark.parametrize("module", AS_A_STRANGER)
def test_bundled_components_import_only_what_the_manual_names(module):
    siblings = module.rpartition(".")[0]
    taken = [(used, name) for used, name in imports(TREES[module]) if used.startswith("vnsframe_cluster")]
    from_below = {name for used, name in taken if not used.startswith(siblings)}
    components = {name for name in vnsframe_cluster.__all__ if hasattr(getattr(vnsframe_cluster, name), "kind")}
    assert from_below <= set(vnsframe_cluster.__all__) & (in_the_manual() | components)


@pytest.mark.parametrize("module", AS_A_STRANGER)
def test_bundled_components_use_only_the_attributes_that_the_manual_names(module):
    below = [name for name in FILES if name.startswith("vnsframe_cluster.model")]
    inner = set(members([*below, "vnsframe_cluster.problems", "vnsframe.run"])) - {*dir(np.ndarray), *dir(set)}
    nodes = list(ast.walk(TREES[module]))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"}
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "hasattr")]
    used |= {call.args[1].value for call in calls if isinstance(call.args[1], ast.Constant)}
    package = module.partition(".")[0]
    own = [name for name in FILES if name.startswith(package)] if package == "vnsframe_location" else [module]
    assert used & inner - in_the_manual() - set(members(own)) == set()
