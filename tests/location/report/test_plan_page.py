import csv
import itertools
import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from vnsframe.output import percent
from vnsframe_location import locate
from vnsframe_location.report import lettering, plan_map
from vnsframe_location.report.briefing import Briefing
from vnsframe_location.report.plan_map import PlanMap


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_users_text_stays_text_everywhere(tmp_path):
    names = ['"><script>x</script>', "=1+1", "$a$ {{ 7 }}\x1b[2J", "東京\u2028駅"]
    clients = pd.DataFrame({"<u>": names, "lat": [50, 51, 52, 53], "lon": 0.5, "<em>": [1, 2, 3, 4]})
    plan = locate(clients, weights="<em>", n_sites=range(3, 5), radius=1)
    plan.save(tmp_path)
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "u", "em", "a", "link"} & {tag for tag, _ in page.tags}
    assert all(attributes["src"].startswith("data:") for tag, attributes in page.tags if tag == "img")
    assert set(names) <= {attributes.get("title") for tag, attributes in page.tags if tag == "i"}
    for name in ("sites", "clients", "curve"):
        with (tmp_path / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    features = json.loads((tmp_path / "sites.geojson").read_text("utf-8"))["features"]
    assert [feature["properties"]["site"] for feature in features] == names
    assert "\x1b" not in plan.summary()


def test_geojson_keeps_numbers_as_numbers_and_codes_as_text(tmp_path):
    (tmp_path / "a.csv").write_text("zip;Site;lat;lon;share\n01234;p;10,5;190;0,1\n56789;q;11;-170;\n")
    locate(tmp_path / "a.csv", n_sites=1, fixed=[0]).save(tmp_path / "plan")
    first, second = json.loads((tmp_path / "plan/clients.geojson").read_text())["features"]
    assert first["geometry"]["coordinates"] == [-170, 10.5]
    assert {"zip": "01234", "Site": "p", "share": 0.1, "site_2": "p"}.items() <= first["properties"].items()
    assert second["properties"]["share"] is None


def test_the_map_has_north_up_and_joins_places_across_the_date_line():
    places = pd.DataFrame({"name": ["west", "east"], "lat": [-17.0, -16.0], "lon": [179.5, -179.5]})
    west, east = PlanMap(Briefing(locate(places, n_sites=2))).marks
    assert west.left < 10 < 90 < east.left and east.top < west.top


def test_a_ring_lies_at_the_radius_on_the_map():
    places = pd.DataFrame({"lat": [60.0, 60.2], "lon": [10.0, 10.3]})
    drawn = PlanMap(Briefing(locate(places, n_sites=1, radius=5, fixed=[0])))
    assert np.linalg.norm(drawn._rings()[0] - drawn._open[0], axis=1) == pytest.approx(5, rel=0.005)


@pytest.mark.parametrize("n_candidates", [5, plan_map.MOST_OTHERS + 3])
def test_unchosen_candidates_are_named_if_they_are_few(n_candidates):
    rng = np.random.default_rng(0)
    drawn = PlanMap(Briefing(locate(rng.random((50, 2)), sites=rng.random((n_candidates, 2)), n_sites=2)))
    assert len(drawn.unchosen) == n_candidates - 2
    assert len(drawn.marks) == (5 if n_candidates == 5 else 2)


def test_names_stay_on_the_map_and_apart():
    size, pixels = np.array([320, 200]), np.random.default_rng(0).random((80, 2)) * (320, 200)
    width, mark, line = 4 * lettering.LETTER + 4, lettering.MARK, lettering.LINE
    middles = {"right": (mark + width / 2, 0), "above": (0, -mark - line / 2)}
    middles |= {"left": np.negative(middles["right"]), "below": np.negative(middles["above"])}
    placed = [pixels[site] + middles[side] for site, side in lettering.sides(["name"] * 80, pixels, size, 80)]
    assert len(placed) > 15
    assert all((np.abs(a - b) >= (width, line)).any() for a, b in itertools.combinations(placed, 2))
    assert (np.abs(placed - size / 2) <= (size - (width, line)) / 2).all()


@pytest.mark.parametrize(
    ("clients", "keys"),
    [
        (np.zeros((1, 2)), {}),
        (np.zeros((3, 2)), {"radius": 0}),
        (np.array([[90.0, 0], [-90, 0], [0, 180]]), {"metric": "haversine", "radius": 30_000}),
        (np.array([[0, 0], [np.nan, np.nan], [0, 5]]), {"weights": [1, 0, 0]}),
        (np.eye(3), {}),
        (np.array([[1.0, 2], [3, 1]]), {"metric": "precomputed"}),
    ],
)
def test_odd_places_still_make_a_report(clients, keys, tmp_path):
    plan = locate(clients, n_sites=1, **keys)
    plan.save(tmp_path)
    assert "100%" in Page(plan._repr_html_()).texts
    assert len(pd.read_csv(tmp_path / "clients.csv")) == len(clients)


def test_a_share_is_never_rounded_to_all_or_none():
    shares = (0, 1e-6, 0.5, 0.99999, 1)
    assert [percent(share, 1) for share in shares] == ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]


def test_one_remote_client_does_not_coarsen_the_distances():
    clients = np.column_stack([np.append(np.linspace(0, 10, 200), 5000), np.zeros(201)])
    assert Briefing(locate(clients, n_sites=1, fixed=[0], radius=3)).bands.tolist() == [2, 3, 4, 6, 8, 10, 5000]


def test_a_client_without_weight_is_not_said_to_be_covered():
    plan = locate([[0, 0], [0.3, 0], [99, 0]], weights=[2, 1, 0], n_sites=1, radius=0.30001)
    assert "every client with a weight is within" in plan.summary()
    assert Briefing(plan).bands.tolist()[-2:] == [0.25, 0.30001]
