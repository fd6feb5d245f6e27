"""Writes reference.md from the code: `python docs/make_reference.py`."""

import importlib
import inspect
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer.main

from vnsframe import VNS, Registry
from vnsframe.cli.app import build_app
from vnsframe.cli.catalogue import catalogue, parameter_entries, recipe_summary
from vnsframe.cli.documents import KEYS as RESULT_KEYS
from vnsframe.cli.folder import FILES
from vnsframe.experiments.plan import experiment
from vnsframe.output.versions import RECIPE, RESULT
from vnsframe.recipes import yaml_text
from vnsframe.recipes.recipe import KEYS
from vnsframe.vns import MAX_SIZES
from vnsframe_cluster.data import costs, named
from vnsframe_cluster.data.readers import unpacking
from vnsframe_cluster.engine import workspace
from vnsframe_cluster.engine.layout import WIDEST_DATA_RANGE
from vnsframe_cluster.engine.supplied_layout import WIDEST_COST_RANGE
from vnsframe_cluster.model import free_clustering, proof, validation

PAGE = Path(__file__).with_name("reference.md")
BUNDLED = ("vnsframe", "vnsframe_cluster", "vnsframe_location", "vnsframe_discrete", "vnsframe_baselines")

RECIPES = """\
## Recipes

A recipe is a YAML 1.2 mapping. A component is a name, or a mapping with `type` and its parameters. A path is relative
to the recipe's file, and under `--set` to the current folder. `neighborhood` is accepted for `neighbourhood`.
"""
OVERRIDES = [
    ("`--set local_search=pam`", "Replaces the component, with all its parameters."),
    ("`--set shake.most=5`", "Sets one parameter, also where the recipe gives a bare name."),
    ("`--set problem.type=means`", "Changes the type, and keeps those parameters that the new type takes."),
    ("`--set shake.0.most=5`", "Picks from a list, counting from 0."),
    ("`--set stop.seconds=null`", "Removes a stopping rule."),
]
COMMANDS = """\
## Commands

The status is 0 on success, 1 for input that cannot be used or a search that finds nothing feasible, 2 for a malformed
command line and 130 after Ctrl-C or SIGTERM. Progress, warnings and errors go to standard error.
"""
FORMATS = f"""\
## Stored formats

`--out` writes these files, and refuses a folder that holds one of them unless `--force` is given.
With `--checkpoint` it also writes [`checkpoint.json`](long-runs.md).
The result carries `format: {RESULT.version}` and the recipe `format: {RECIPE.version}`.
Each earlier format is still read. JSON has no infinity, so it is written as null. A resolved recipe
has `<in memory>` for data that came as an array, and is refused until that is given again. It repeats a run exactly
unless a time limit or Ctrl-C ended the run.
"""
REPLACING = """\
### How a folder is replaced

- **What goes.** `--force` replaces an earlier result or comparison whole, with those of its files that the new one does
  not have. A journal, other files, subfolders and permissions stay, and the folder itself never moves. A plugin's
  command lists its further files as `FILES` in its module, and writes them within `with folder.saving():`.
  Files that other commands make from its result, such as `assigned.csv`, it lists as `DERIVED`, and they go too.
- **Inputs.** A command that would replace its own data, sites, recipe or plugin is refused before it searches.
  The result's own `recipe.yaml`, and the result that `--start` names, may be replaced.
- **One command at a time.** A command locks the folder from its start, and a second one is refused. The system drops
  the lock when the process ends, however it ends. A folder in which nothing was saved is removed if it was new.
- **Interruptions.** The new files are first written in `.vnsframe-saving`, inside the folder, so the disk needs room
  for both results. After Ctrl-C or a failed write, the folder holds the old result or the new one.

| After kill -9 | The folder holds |
| --- | --- |
| On Linux and macOS | The old result or the new one, whole. |
| On Windows, or a disk without symbolic links | The same, or part of one of them without its `result.json`. |

For the instant of the change, the files are symbolic links into `.vnsframe-saving`, which one rename turns from old to
new. A kill in that instant leaves the links, and a name that only the other result has is then a link to nothing.
The next command with that `--out` restores one whole result as plain files, on every system, and removes
`.vnsframe-saving` and `.vnsframe-lock`. What a power cut leaves depends on the file system.
"""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def parameter_table(cls: Any, title: str = "Parameter") -> str:
    rows = [(f"`{row['name']}`", row["type"], row["default"], row["doc"]) for row in parameter_entries(cls)]
    return table([title, "Type", "Default", "Meaning"], rows) if rows else ""


def recipes(registry: Registry) -> Iterator[str]:
    yield RECIPES
    yield parameter_table(VNS, "Key of the search")
    yield table(["Other key", "Meaning"], [(f"`{key}`", meaning) for key, meaning in KEYS.items()])
    yield table(["Override", "Effect"], OVERRIDES)
    bundled = sorted((path.name, recipe_summary(path)) for path, by in registry.recipes.items() if by in BUNDLED)
    yield table(["Bundled file", "What it is"], [(f"`{name}`", summary) for name, summary in bundled])


def components(registry: Registry) -> Iterator[str]:
    yield "## Components"
    entries = [entry for entry in catalogue(registry) if entry["plugin"] in BUNDLED]
    for kind in registry.kinds:
        yield f"### {kind}"
        for entry in (entry for entry in entries if entry["kind"] == kind):
            problems = f" Problems: {entry['problems']}." if entry["problems"] else ""
            yield f"#### `{entry['name']}`"
            yield entry["doc"]
            yield f"Class `{entry['class'].__name__}`, from `{home(entry['class'], entry['plugin'])}`.{problems}"
            yield (
                "Its parameters are the keys of a search." if entry["class"] is VNS else parameter_table(entry["class"])
            )


def home(cls: type, package: str) -> str:
    """Where the class can be imported from."""
    return package if getattr(importlib.import_module(package), cls.__name__, None) is cls else cls.__module__


def commands(registry: Registry) -> Iterator[str]:
    yield COMMANDS
    registry.commands = {command: plugin for command, plugin in registry.commands.items() if plugin in BUNDLED}
    group: Any = typer.main.get_command(build_app(registry))
    for name, command in sorted(group.commands.items()):
        yield f"### `vnsframe {name}`"
        yield inspect.cleandoc(command.help or "")
        yield table(["Argument", "Meaning"], [(f"`{usage(one)}`", one.help or "") for one in command.params])


def usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    value = "" if parameter.is_flag else parameter.metavar or "|".join(getattr(parameter.type, "choices", ["VALUE"]))
    return f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value}".strip()


def formats() -> Iterator[str]:
    yield FORMATS
    yield table(["File", "Holds"], [(f"`{name}`", meaning) for name, meaning in FILES.items()])
    yield table(["Key of the result", "Meaning"], [(f"`{key}`", meaning) for key, meaning in RESULT_KEYS.items()])
    yield REPLACING
    yield "## Limits"
    yield "Input past a limit is refused at once, with the figure."
    limits = {
        "Size of a YAML file, in bytes": yaml_text.MAX_BYTES,
        "Levels of nesting in it": yaml_text.MAX_DEPTH,
        "Keys and values in it, with aliases expanded": yaml_text.MAX_VALUES,
        "Sizes of a neighbourhood": MAX_SIZES,
        "Runs in an experiment": experiment.MAX_RUNS,
        "Size of a data file, unzipped, in bytes": unpacking.MAX_BYTES,
        "Pairs in the matrix that a long table or a graph makes": costs.MAX_CELLS,
        "Cells of generated data": named.MOST_CELLS,
        "Cells of the centres of means (K × columns), which are dense": free_clustering.MOST_CENTRE_CELLS,
        "Bytes of the centres' own rows (4 × N × K), with a matrix or a slow metric": workspace.CACHE_LIMIT_BYTES,
        "Seconds of counted work for a lower bound that is asked for": int(proof.LONGEST),
    }
    yield table(["What", "At most"], [(what, f"{limit:,}") for what, limit in limits.items()])
    yield (
        f"Values and weights may be up to {validation.LARGEST_VALUE:g}. So that rounding cannot hide the detail, a "
        f"value may lie up to {WIDEST_DATA_RANGE:g} times the usual gap between rows from the rest, and a cost in "
        f"a matrix may be up to {WIDEST_COST_RANGE:g} times the usual smallest one; a gap or cost below 1 counts as 1."
    )
    yield f"Other cached rows take at most {workspace.CACHE_BYTES >> 20} MiB for each thread."


def reference() -> str:
    registry = Registry.load()
    head = ["# Reference", "This page is generated from the code by `python docs/make_reference.py`."]
    blocks = [*head, *recipes(registry), *components(registry), *commands(registry), *formats()]
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
