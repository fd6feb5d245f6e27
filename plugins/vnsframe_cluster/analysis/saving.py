"""The files of a result."""

import operator
from typing import Any

from vnsframe import in_threads
from vnsframe.cli import OutputFolder, result_document
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.report import sheets
from vnsframe_cluster.report.findings import Findings


def document(found: Findings) -> dict[str, Any]:
    """The run's JSON document, renumbered, with how the file was read and what labels new rows."""
    whole, dataset = result_document(found.recipe, found.result), found.dataset
    solution = whole["solution"] | {"labels": found.labels, "sizes": found.sizes}
    if found.problem.limits:
        solution |= {"loads": found.result.solution.loads[found.order], "free_cost": found.free_cost}
    if found.candidates is not None:
        solution["medoid_indices"] = found.centres
    if not dataset.is_matrix:
        solution["centres"] = found.original_centres
    if found.site_names:
        solution["sites"] = found.site_names
    data = {
        "rows": len(dataset.table),
        "read_as": dataset.table.format,
        "notes": dataset.notes,
        "columns": dataset.schema.names,
        "left_out": dataset.left_out,
        "scale": dataset.schema.scale,
    }
    whole |= {"solution": solution, "k": found.k, "data": data}
    typical = [portrait.row if portrait.row >= 0 else None for portrait in found.portraits]
    whole["clusters"] = found.scores | {"typical_row": typical} | found.descriptions
    whole |= {"assessment": found.assessment.document, "gap": found.gap and found.gap.document}
    if found.verdict:
        whole |= {"trials": [trial._asdict() for trial in found.trials], "choice": found.verdict.document}
    return whole | {"model": Model.of(found).document}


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
