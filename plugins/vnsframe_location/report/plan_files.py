"""A plan as a JSON document, and as a folder of files."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
import pyarrow as pa

from vnsframe import in_threads
from vnsframe.cli import OutputFolder, result_document
from vnsframe_cluster import table_csv, typed_columns
from vnsframe_location.gis.geojson import geojson
from vnsframe_location.report.briefing import Briefing


def plan_document(briefing: Briefing) -> dict[str, Any]:
    """The document of any run, with the plan under a key of its own."""
    plan = briefing.plan
    described = {
        "model": plan.model,
        "objective": plan.objective,
        "lower_bound": plan.lower_bound,
        "unit": briefing.scene.unit or None,
        "radius": plan.radius,
        "mean_trip": plan.mean_trip,
        "worst_trip": plan.worst_trip,
        "within": _records({"distance": briefing.bands, "share": plan.share_within(briefing.bands)}),
        "sites": _records({"number": plan.sites, "name": plan.site_names, **_site_columns(briefing)}),
        "assignment": plan.assignment,
        "trips": plan.trips,
        "left_out": plan.left_out,
        "curve": _records(briefing.curve_figures | {"names": [own.site_names for own in plan.curve]}),
        "notes": briefing.scene.account + briefing.scene.cautions,
    }
    return result_document(plan.recipe, plan.result) | {"objective": plan.objective, "plan": described}


def save_plan(briefing: Briefing, folder: OutputFolder) -> None:
    """One thread writes the rows, while another imports Matplotlib and draws."""
    plan, scene = briefing.plan, briefing.scene
    document = plan_document(briefing)

    def draw() -> None:
        from vnsframe_location.report.plan_page import plan_page

        folder.save(plan.recipe, plan.result, document)
        folder.write("report.html", plan_page(briefing))

    def write_rows() -> None:
        named = {"site": plan.site_names, "position": plan.sites + 1}
        sites = scene.site_table and scene.site_table.take(plan.sites), named | _site_columns(briefing)
        clients = scene.client_table, _client_columns(briefing)
        folder.write("sites.csv", table_csv(sites[0], before=sites[1]))
        folder.write("clients.csv", table_csv(clients[0], after=clients[1]))
        if scene.geographic:
            folder.write("sites.geojson", geojson(scene.site_points[plan.sites], typed_columns(*sites)))
            folder.write("clients.geojson", geojson(scene.client_points, typed_columns(*clients)))
        if plan.curve:
            names = {"names": [", ".join(own.site_names) for own in plan.curve]}
            folder.write("curve.csv", table_csv(scene.client_table, instead=briefing.curve_figures | names))

    with folder.saving():
        in_threads(operator.call, [draw, write_rows], threads=2)


def _site_columns(briefing: Briefing) -> dict[str, Any]:
    titles = {"clients": "n_clients", "weight": "total_weight"}
    return {"kept": briefing.kept} | {titles.get(name, name): own for name, own in briefing.site_figures.items()}


def _client_columns(briefing: Briefing) -> dict[str, Any]:
    plan = briefing.plan
    slots = pa.array(briefing.slots, mask=briefing.slots < 0)
    return ({"client": plan.client_names} if briefing.scene.client_table is None else {}) | {
        "site": pa.array(plan.site_names, pa.string()).take(slots),
        "site_position": pa.array(plan.sites + 1).take(slots),
        "trip": np.where(np.isinf(plan.trips), np.nan, plan.trips),
        "left_out": np.isin(np.arange(len(plan.trips)), plan.left_out),
    }


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    values = (own.tolist() if isinstance(own, np.ndarray) else own for own in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
