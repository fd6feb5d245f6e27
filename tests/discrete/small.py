"""Small instances of the examples' problems, and every solution of them."""

import itertools
from pathlib import Path

import numpy as np

from vnsframe import Objective, Registry
from vnsframe_discrete import Exchange, Flip, Insert, NumberFile, Permutation, Reverse, Subset, Swap

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = [EXAMPLES / f"{name}.py" for name in ("qap", "max_cut", "knapsack")]
CLASSES = {cls.__name__: cls for cls, plugin in Registry.load(FILES).components.items() if plugin.endswith(".py")}


class Diversity(NumberFile, Subset):
    count = 3


class Spread(Objective):
    maximise = True

    def evaluate(self, chosen, run):
        return chosen @ run.problem.take(1, len(chosen), len(chosen)) @ chosen


def qap_numbers(rng, n):
    """Neither symmetric, nor with an empty diagonal."""
    return np.append(n, rng.integers(0, 20, 2 * n * n))


def instance(name, seed, n=6):
    """A problem, its objective, and the neighbourhood that suits them."""
    rng = np.random.default_rng(seed)
    if name in ("swap", "insert", "reverse"):
        moves = {"swap": Swap, "insert": Insert, "reverse": Reverse}[name]
        return CLASSES["QAP"](qap_numbers(rng, n)), CLASSES["FlowCost"](), moves
    if name == "subset":
        return Diversity(np.append(n, rng.normal(size=n * n))), Spread(), Exchange
    if name == "cut":
        edges = np.column_stack([rng.integers(1, n + 1, (3 * n, 2)), rng.integers(-5, 9, 3 * n)])
        return CLASSES["MaxCut"](np.append([n, 3 * n], edges)), CLASSES["Cut"](), Flip
    weights = rng.integers(1, 30, (2, n))
    numbers = [n, 2, 0, *rng.integers(1, 50, n), *weights.ravel(), *weights.sum(axis=1) // 3]
    return CLASSES["Knapsack"](np.array(numbers)), CLASSES["Profit"](), Flip


NAMES = ["swap", "insert", "reverse", "subset", "cut", "knapsack"]


def feasible_solutions(problem):
    if isinstance(problem, Permutation):
        return map(np.array, itertools.permutations(range(problem.size)))
    every = map(np.array, itertools.product([False, True], repeat=problem.size))
    return (x for x in every if not problem.violation(x) and x.sum() == getattr(problem, "count", x.sum()))


def optimum(problem, objective, run):
    return (max if objective.maximise else min)(objective.evaluate(x, run) for x in feasible_solutions(problem))
