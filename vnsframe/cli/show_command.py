"""`vnsframe show`."""

from typing import Annotated, Any

import typer

from vnsframe.cli import options
from vnsframe.cli.aligned import print_table
from vnsframe.cli.documents import print_json
from vnsframe.errors import InputError, suggest
from vnsframe.output.text import printable
from vnsframe.registry.registry import Registry


def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A component or a bundled recipe.")],
    json: options.JsonOption = False,
    plugins: options.PluginOption = None,
) -> None:
    """Show a component's parameters, or a recipe's text."""
    from vnsframe.cli.catalogue import catalogue, parameter_entries

    registry = Registry.load(plugins or ())
    entries = [entry for entry in catalogue(registry) if entry["name"] == name]
    for entry in entries:
        entry["parameters"] = parameter_entries(entry.pop("class"))
    recipes = {path: plugin for path, plugin in registry.recipes.items() if name in (path.name, path.stem)}
    texts = [{"name": p.name, "plugin": plugin, "text": p.read_text(encoding="utf-8")} for p, plugin in recipes.items()]
    if not (entries or texts):
        names = [*(cls.name for cls in registry.components), *(path.name for path in registry.recipes)]
        raise InputError(f"There is no component or recipe '{name}'. {suggest(name, names)}")

    if json:
        print_json({"components": entries, "recipes": texts})
    elif entries:
        for entry in entries:
            _print_component(entry)
        if texts:
            print(f"There is a recipe of this name too: vnsframe show {texts[0]['name']}")
    else:
        print(registry.find_recipe(name).read_text(encoding="utf-8"), end="")


def _print_component(entry: dict[str, Any]) -> None:
    problems = f" for {entry['problems']} problems" if entry["problems"] not in ("", "any") else ""
    print(printable(f"{entry['name']}: {entry['kind']}{problems}, from {entry['plugin']}\n\n{entry['doc']}\n"))
    if entry["parameters"]:
        print_table([list(row.values()) for row in entry["parameters"]], ["parameter", "type", "default", ""])
        print()
