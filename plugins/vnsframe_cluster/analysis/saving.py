"""The files of a result."""

import operator
from typing import Any

from vnsframe import in_threads
from vnsframe.cli import OutputFolder
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.report import sheets
from vnsframe_cluster.report.findings import Findings


def document(found: Findings) -> dict[str, Any]:
    return found.document | {"model": Model.of(found).document}


def save(found: Findings, folder: OutputFolder) -> None:
    """One thread writes the rows, while another imports Matplotlib and draws."""
    table, flags, whole = found.dataset.table, found.flags, document(found)

    def draw() -> None:
        from vnsframe_cluster.report.page import render_page

        folder.save(found.recipe, found.result, whole)
        folder.write("report.html", render_page(found))

    def write_rows() -> None:
        folder.write("rows.csv", sheets.rows_csv(table, found.labels, found.distances, found.site_names, flags))

    with folder.saving():
        folder.write("centres.csv", sheets.centres_csv(found))
        in_threads(operator.call, [draw, write_rows], threads=2)
