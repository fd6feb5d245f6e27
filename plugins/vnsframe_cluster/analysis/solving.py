"""The searches that one clustering takes."""

import attrs

from vnsframe import Recipe, Registry, Seconds, load_search
from vnsframe_cluster.choose_k import Runner, choose_k
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.judging.criteria import VOTE
from vnsframe_cluster.report.findings import Findings


def solve(recipe: Recipe, ks: list[int], criterion: str | None, run: Runner, registry: Registry) -> Findings:
    """Run the recipe, at the k that is chosen if there are several."""
    if len(ks) > 1:
        found = Findings(*choose_k(recipe, ks, run, criterion=criterion or VOTE))
    else:
        found = Findings(recipe, run(recipe), [])
    found.result.solution.require_feasible()
    return _with_free_cost(found, run, registry)


def _with_free_cost(found: Findings, run: Runner, registry: Registry) -> Findings:
    """Search on from the centres without the limits, to show what they cost."""
    problem, solution = found.problem, found.result.solution
    if not problem.limits or found.result.cancelled:
        return found
    weights = problem.space.weights * (solution.labels >= 0)
    if not problem.limits.on_loads:
        weights[solution.outliers] = problem.space.weights[solution.outliers]
    if not weights.any():
        return found
    same = (weights == problem.space.weights).all()
    free = problem.with_space(problem.space if same else attrs.evolve(problem.space, weights=weights))
    search = load_search(f"k{problem.name}.yaml", type(problem), registry=registry)
    stop = [*search.stop, *(rule for rule in found.recipe.search.stop if isinstance(rule, Seconds))]
    result = run(Recipe(free, attrs.evolve(search, initial=Given(solution.centres), stop=stop), found.recipe.seed))
    return found if result.cancelled else attrs.evolve(found, free_cost=result.solution.cost)
