"""`vnsframe list`."""

import warnings

from vnsframe.cli import options
from vnsframe.cli.aligned import print_table
from vnsframe.cli.documents import print_json
from vnsframe.errors import InputError
from vnsframe.registry.registry import Registry


def list_(json: options.JsonOption = False, plugins: options.PluginOption = None) -> None:
    """List the components and recipes of each plugin."""
    from vnsframe.cli.catalogue import catalogue, first_paragraph, recipe_summary

    registry = Registry.load(plugins or ())
    entries, recipes = catalogue(registry), sorted(registry.recipes, key=lambda path: path.name)
    _warn_of_clashes(registry)
    if json:
        names = {kind: sorted({cls.name for cls in registry.of_kind(kind)}) for kind in registry.kinds}
        print_json(names | {"recipe": [path.name for path in recipes]})
        return
    for kind in registry.kinds:
        rows = [
            (e["name"], e["problems"], e["plugin"], first_paragraph(e["doc"])) for e in entries if e["kind"] == kind
        ]
        print_table(rows, [kind, "for" if any(row[1] for row in rows) else "", "from", ""])
        print()
    print_table([(path.name, registry.recipes[path], recipe_summary(path)) for path in recipes], ["recipe", "from", ""])


def _warn_of_clashes(registry: Registry) -> None:
    clashes = set()
    for problem_type in registry.of_kind("problem"):
        for kind in {cls.kind for cls in registry.components}:
            for cls in registry.of_kind(kind, problem_type):
                try:
                    registry.find(kind, cls.name, problem_type)
                except InputError as error:
                    clashes.add(str(error))
    for clash in sorted(clashes):
        warnings.warn(clash, stacklevel=1)
