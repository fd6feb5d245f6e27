"""Small searches that between them call every kernel of the location models, for `vnsframe compile`."""

import attrs
import numpy as np
from scipy.sparse import diags_array

from vnsframe import Iterations, Recipe
from vnsframe_location.networks.network import Network
from vnsframe_location.points import Points
from vnsframe_location.questions import Question


def location_models() -> None:
    points = np.random.default_rng(0).random((200, 2))
    _solve(Question(Points(points), "max-cover", 5, 0.1))
    _solve(Question(Points(points), "centre", 5))
    _solve(Question(Points(points, opening_costs=1.0), "fixed-charge"))
    _solve(Question(Points(points, opening_costs=1.0, capacity=30), "fixed-charge"))


def road_networks() -> None:
    lengths = np.random.default_rng(0).random(199)
    road = diags_array([lengths, lengths], offsets=[-1, 1])
    _solve(Question(network := Network(road, opening_costs=20.0), "fixed-charge"))
    network.area.siting(np.arange(3)).edit().swap(0, 5)
    network.area.siting(np.arange(3)).edit().gains(np.arange(9))
    _solve(Question(Network(road), "centre", 5))
    _solve(Question(Network(road, capacity=50), "median", 5))


WARM_UPS = location_models, road_networks


def _solve(question: Question) -> None:
    search = attrs.evolve(question.search, stop=Iterations(4))
    question.answer(Recipe(question.problem, search, 0))
