"""The files of a result."""

import operator

from vnsframe import in_threads
from vnsframe.cli import OutputFolder
from vnsframe_cluster.commands.stored_model import Model
from vnsframe_cluster.report import sheets
from vnsframe_cluster.report.answer import Answer
from vnsframe_cluster.report.profiles import column_profiles


def save(answer: Answer, folder: OutputFolder) -> None:
    """One thread writes the rows, while another imports Matplotlib and draws."""
    table, labels, distances, sites = answer.dataset.table, answer.labels, answer.distances, answer.site_names
    document = answer.document | Model.entry(answer)

    def draw() -> None:
        from vnsframe_cluster.report.page import render_page

        folder.save(answer.recipe, answer.result, document)
        folder.write("report.html", render_page(answer, column_profiles(answer)))

    def write_rows() -> None:
        folder.write("rows.csv", sheets.rows_csv(table, labels, distances, sites, answer.flags))

    with folder.saving():
        folder.write("centres.csv", sheets.centres_csv(answer))
        in_threads(operator.call, [draw, write_rows], threads=2)
