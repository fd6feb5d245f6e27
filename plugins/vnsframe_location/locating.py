"""The call `locate`."""

from typing import Any

import attrs

from vnsframe import VNS, InputError, Recipe, Seconds, load_search, suggest, thread_count
from vnsframe_location.networks.network import Network
from vnsframe_location.places import Places
from vnsframe_location.plans import Plan
from vnsframe_location.points import Points
from vnsframe_location.questions import Question


def locate(
    clients: Any = None,
    *,
    model: str = "median",
    n_sites: Any = None,
    radius: float | str | None = None,
    network: Any = None,
    max_time: float | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    recipe: Any = None,
    **places: Any,
) -> Plan:
    """Choose sites for the clients: an array, a DataFrame, a file, or `Places`.

    `model` is one of `MODELS`, and `n_sites` a number or, for a curve, a range. The other keywords are those of
    `Points`, or with a `network` those of `Network`: `metric`, `weights`, `sites`, `fixed`, `opening_costs`,
    `capacity`, `demand`, `size_min`, `balanced`, `outliers`, and how files are read. Without `max_time`, in seconds,
    the search ends when it stalls. `recipe` replaces the model's own.
    """
    question = Question(as_places(clients, network, places), model, n_sites, radius)
    problem = question.problem
    search = question.search if recipe is None else recipe
    if not isinstance(search, VNS):
        search = load_search(search, type(problem))
    if max_time is not None:
        search = attrs.evolve(search, stop=Seconds(max_time))
    threads = thread_count(n_jobs)
    return question.answer(Recipe(problem, search, seed), lambda one: one.run(threads))


def as_places(clients: Any, network: Any, keys: dict[str, Any]) -> Places:
    """From the keywords of `locate`."""
    if clients is None and network is None:
        raise InputError("Give the clients, or a network whose nodes they are.")
    if network is not None and keys.pop("metric", None) is not None:
        raise InputError("Trips on a network follow its roads, so `metric` cannot apply.")
    kind = type(clients) if isinstance(clients, Places) else Points if network is None else Network
    known = [name for name in attrs.fields_dict(kind) if name not in ("data", "graph")]
    if unknown := next((name for name in keys if name not in known), None):
        advice = "It needs a `network`." if unknown in attrs.fields_dict(Network) else suggest(unknown, known)
        raise InputError(f"There is no keyword '{unknown}'. {'Use `capacity`.' if unknown == 'size_max' else advice}")
    if isinstance(clients, Places):
        return attrs.evolve(clients, **keys) if keys else clients
    return Points(clients, **keys) if network is None else Network(network, clients=clients, **keys)
