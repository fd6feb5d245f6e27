"""The entry point: what this package registers."""

from pathlib import Path

from vnsframe import Component, hookimpl


@hookimpl
def vnsframe_components() -> list[type[Component]]:
    from vnsframe_tsp.problem import TSP, DoubleBridge, Length

    return [TSP, Length, DoubleBridge]


@hookimpl
def vnsframe_recipes() -> list[Path]:
    return [Path(__file__).with_name("tsp-gvns.yaml")]
