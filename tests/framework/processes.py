"""Starting `vnsframe` in a process of its own."""

import sys

_SCRIPT = """
import vnsframe.registry.registry as registry
from vnsframe.cli import main

light = [entry for entry in registry.entry_points(group="vnsframe") if entry.name in ("vnsframe", "vnsframe_discrete")]
registry.entry_points = lambda group: light
main()
"""
COMMAND = [sys.executable, "-c", _SCRIPT]
"""It sees only the plugins that are quick to import."""
