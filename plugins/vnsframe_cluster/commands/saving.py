"""The files of a result."""

from concurrent.futures import ThreadPoolExecutor

from vnsframe.cli import OutputFolder
from vnsframe_cluster.commands.model import Model
from vnsframe_cluster.report import sheets
from vnsframe_cluster.report.answer import Answer
from vnsframe_cluster.report.profiles import column_profiles


def save(answer: Answer, folder: OutputFolder) -> None:
    """What grows with the rows is left to other threads, while this one imports Matplotlib and draws."""
    table, labels, distances, sites = answer.dataset.table, answer.labels, answer.distances, answer.site_names
    folder.write("centres.csv", sheets.centres_csv(answer))
    document = answer.document | Model.entry(answer)
    with ThreadPoolExecutor(1) as pool:
        profiles = pool.submit(column_profiles, answer)
        rows = pool.submit(lambda: folder.write("rows.csv", sheets.rows_csv(table, labels, distances, sites)))

        from vnsframe_cluster.report.page import render_page

        folder.save(answer.recipe, answer.result, document)
        folder.write("report.html", render_page(answer, profiles.result()))
        rows.result()
