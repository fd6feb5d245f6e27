"""The entry point: what this package registers."""

from collections.abc import Callable
from typing import Any

from vnsframe.components import acceptance, change, descent, destroy_repair, multi_start, stopping, tabu
from vnsframe.interfaces import Component
from vnsframe.registry.hooks import hookimpl
from vnsframe.vns import VNS


@hookimpl
def vnsframe_components() -> list[type[Component]]:
    return [
        VNS,
        descent.FirstImprovement,
        descent.BestImprovement,
        tabu.Tabu,
        destroy_repair.DestroyRepair,
        multi_start.MultiStart,
        multi_start.Restart,
        acceptance.Better,
        acceptance.BetterOrEqual,
        acceptance.Always,
        acceptance.Skewed,
        acceptance.Annealing,
        acceptance.Threshold,
        acceptance.RecordToRecord,
        acceptance.GreatDeluge,
        acceptance.LateAcceptance,
        change.Sequential,
        change.Pipe,
        change.Cyclic,
        change.Adaptive,
        stopping.Iterations,
        stopping.Seconds,
        stopping.Stagnation,
        stopping.Target,
    ]


@hookimpl
def vnsframe_commands() -> list[Callable[..., Any]]:
    from vnsframe.cli.compare_command import compare
    from vnsframe.cli.compile_command import compile_
    from vnsframe.cli.list_command import list_
    from vnsframe.cli.run_command import run
    from vnsframe.cli.show_command import show
    from vnsframe.cli.tune_command import tune

    return [run, compare, tune, list_, show, compile_]
