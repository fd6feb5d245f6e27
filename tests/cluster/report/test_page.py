import re
from html.parser import HTMLParser

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from tests.cluster.report import manual
from vnsframe_cluster import cluster

HOSTILE = '</style><script>alert("$x$")</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_reads_from_the_verdict_down_to_the_search(customers, tmp_path):
    cluster(customers, "2..4", ignore="id").save(tmp_path / "out")
    html = (tmp_path / "out/report.html").read_text("utf-8")
    headings = ["Clear groups", "The clusters", "Map", "Profiles", "Choosing k", "How the data was read", "The search"]
    assert re.findall("<h2>(.*)</h2>", html) == headings
    top = Page(html.partition("<h2>Map")[0]).text
    assert "the sum of distances is proved to be optimal" in top and "Q(C)" not in top
    assert re.findall(r"(\d+) rows \((\d+)%\)", top) == [("30", "50"), ("20", "33"), ("10", "17")]
    assert len(meanings := re.findall('<dd class="note">(.*?)</dd>', html)) > 6 and all(map(str.strip, meanings))


def test_noise_is_not_presented_as_groups():
    answer = cluster(np.random.default_rng(0).random((300, 3)), 4, method="means")
    assert answer.verdict == "no clear groups" and "no clear groups" in repr(answer).splitlines()[1]
    assert '"verdict doubt">\n<h2>No clear groups' in answer._repr_html_()


def test_text_stays_text_wherever_it_stands_and_nothing_is_fetched():
    kinds = [HOSTILE] * 15 + ["<i>"] * 15
    frame = pd.DataFrame({HOSTILE: np.arange(30.0) ** 2, "<u>": kinds, "<s>": kinds}, [f"<q>{n}" for n in range(30)])
    page = Page(cluster(frame, 2, metric="gower", ignore="<s>")._repr_html_())
    assert not {"script", "i", "u", "s", "q", "html", "body"} & set(page.tags)
    assert f"<s> is {HOSTILE} in 100%" in page.text and "Typical row: <q>" in page.text
    assert page.sources and all(source.startswith("data:") for source in page.sources)


def test_each_of_many_clusters_has_its_card_but_few_are_unfolded():
    html = cluster(np.random.default_rng(0).random((400, 2)), 130, method="means")._repr_html_()
    assert re.findall(r"</span>Cluster (\d+)", html) == list(map(str, range(130)))
    assert html.partition("<details>")[0].count("<article>") == 12


def test_the_map_shows_each_outlier_and_the_rows_have_their_marks():
    line = np.concatenate([np.linspace(0, 1, 30), np.linspace(9, 10, 30), [4.9, 14, 900]])
    answer = cluster(pd.DataFrame({"x": line, "y": 0.0}), 2, outliers=1, scale="none")
    axes = answer.plot_map()
    assert [drawn.get_xdata().tolist() for drawn in axes.lines if drawn.get_marker() == "x"] == [[28]]
    plt.close(axes.figure)
    assert answer.rows.flag.tolist() == [""] * 60 + ["far", "far", "outlier"]


def test_places_around_the_date_line_stay_together_on_the_map():
    places = pd.DataFrame({"lat": [-17.0, -18, -14, -13], "lon": [178.0, 179, -172, -171]})
    axes = cluster(places, 2, metric="haversine").plot_map()
    assert sorted(np.concatenate([line.get_xdata() for line in axes.lines])) == [178, 179, 188, 189]
    plt.close(axes.figure)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (np.ones((5, 2)), {"k": 1}),
        (np.arange(4.0), {"k": 4}),
        (np.random.default_rng(0).normal(size=(30, 60)), {"k": 2, "method": "means", "metric": "cosine"}),
        (np.random.default_rng(0).random((20, 3)), {"k": 2, "weights": [0] * 10 + [1] * 10}),
        (np.random.default_rng(0).random((12, 3)), {"k": 2, "metric": lambda a, b: abs(a - b).max(), "scale": "none"}),
        (pd.DataFrame({"x": [1.5, 2, 8, 9], "y": [np.inf, 1, 1e200, np.nan]}), {"k": 2, "columns": "x"}),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_data_gives_a_page_without_nan(data, options):
    answer = cluster(data, **options)
    assert not re.search(r"\bnan\b", Page(answer._repr_html_()).text + repr(answer))
    assert answer.assign(data).cluster.tolist() == answer.labels.tolist()


@pytest.mark.parametrize("page", manual.PAGES[:2], ids=lambda page: page.name)
def test_the_manual_shows_the_descriptions_that_are_printed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for line in manual.printed(page).splitlines() if "(mean " in line]
    assert lines and set(lines) <= set(page.read_text("utf-8").splitlines())
