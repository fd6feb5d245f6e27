"""Tables of many shapes, each of which is one mass or several groups."""

from typing import NamedTuple

import numpy as np

from .labelled import scattered


class Population(NamedTuple):
    rows: np.ndarray
    categorical: np.ndarray | None = None


def correlated(rng, size):
    """Standard Gaussian columns that share a factor."""
    share = rng.uniform(0.2, 0.8)
    return np.sqrt(share) * rng.normal(size=(size[0], 1)) + np.sqrt(1 - share) * rng.normal(size=size)


def categories(rng, size):
    levels = rng.integers(2, 6, size[1])
    return np.column_stack([rng.choice(own, size[0], p=rng.dirichlet(np.full(own, 4))) for own in levels])


def with_categories(rng, numbers):
    codes = categories(rng, (len(numbers), rng.integers(2, 6)))
    return Population(np.c_[codes, numbers], np.arange(codes.shape[1] + numbers.shape[1]) < codes.shape[1])


def zeroed(rng, values):
    return values * (rng.random(values.shape) < rng.uniform(0.2, 0.8))


MASSES = {
    "uniform": lambda rng, size: rng.random(size),
    "Gaussian": lambda rng, size: correlated(rng, size),
    "lognormal": lambda rng, size: rng.lognormal(0, rng.uniform(0.5, 1.5), size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "correlated lognormal": lambda rng, size: np.exp(correlated(rng, size)),
    "Student's t": lambda rng, size: rng.standard_t(rng.integers(1, 4), size),
    "Poisson": lambda rng, size: rng.poisson(10 ** rng.uniform(-0.5, 1), size),
    "zero-inflated lognormal": lambda rng, size: zeroed(rng, rng.lognormal(size=size)),
    "categories": lambda rng, size: with_categories(rng, np.zeros((size[0], 0))),
    "categories and lognormal": lambda rng, size: with_categories(rng, rng.lognormal(size=(size[0], min(size[1], 4)))),
}
"""The kinds that the test's constants were chosen on."""
OTHER_MASSES = {
    "Pareto": lambda rng, size: rng.pareto(rng.uniform(1, 3), size),
    "multivariate t": lambda rng, size: correlated(rng, size) / np.sqrt(rng.chisquare(3, (size[0], 1))),
    "rotated gamma": lambda rng, size: rng.gamma(0.7, size=size) @ rng.normal(size=(size[1], size[1])),
    "beta": lambda rng, size: rng.beta(rng.uniform(0.5, 2), rng.uniform(1, 8), size),
    "shares": lambda rng, size: rng.dirichlet(np.full(size[1] + 1, 1.5), size[0]),
    "correlated counts": lambda rng, size: rng.poisson(np.exp(0.5 + 0.7 * correlated(rng, size))),
    "zero-inflated counts": lambda rng, size: zeroed(rng, rng.negative_binomial(3, 0.4, size)),
    "answers from 1 to 5": lambda rng, size: (3.5 + correlated(rng, size)).round().clip(1, 5),
    "clipped Gaussian": lambda rng, size: correlated(rng, size).clip(-0.5, None),
    "categories and Gaussian": lambda rng, size: with_categories(rng, rng.normal(size=(size[0], min(size[1], 4)))),
}


def shifted(draw):
    """Groups of unequal sizes, the nearest two of which are 6 + √columns of `draw`'s units apart."""

    def groups(rng, size, classes):
        return scattered(rng, classes.max() + 1, size[1], 6 + np.sqrt(size[1]))[classes] + draw(rng, size)

    return groups


def multiplied(rng, size, classes):
    """Lognormal groups, each of which is ten times as high in its own columns."""
    own = np.arange(size[1]) % (classes.max() + 1) == classes[:, None]
    return rng.lognormal(0, 0.4, size) * 10.0**own


def counted(rng, size, classes):
    own = np.arange(size[1]) % (classes.max() + 1) == classes[:, None]
    return rng.poisson(np.where(own, 14, 1))


def latent_classes(rng, size, classes):
    width, k = rng.integers(5, 10), classes.max() + 1
    usual = np.column_stack([rng.permutation(k) for _ in range(width)])[classes]
    codes = np.where(rng.random(usual.shape) < 0.85, usual, rng.integers(k, size=usual.shape))
    return Population(np.c_[codes, rng.lognormal(size=len(codes))], np.arange(width + 1) < width)


GROUPS = {
    "Gaussian": shifted(lambda rng, size: rng.normal(size=size)),
    "exponential": shifted(lambda rng, size: rng.exponential(size=size)),
    "Poisson": counted,
    "categories": latent_classes,
}
OTHER_GROUPS = {
    "lognormal": multiplied,
    "Student's t": shifted(lambda rng, size: rng.standard_t(3, size) / np.sqrt(3)),
    "gamma": shifted(lambda rng, size: rng.gamma(2, size=size) / np.sqrt(2)),
    "whole numbers": lambda *given: GROUPS["Gaussian"](*given).round(),
}


def draw(rng, make, grouped):
    """A population of some size, and a k: for groups, the true one."""
    size = int(rng.choice([40, 100, 300, 1000, 5000, 50_000])), int(rng.choice([1, 2, 3, 5, 10, 30]))
    k = int(rng.choice([2, 3, 4, 6, 10][: 3 if size[0] < 300 else None]))
    if make in (multiplied, counted):
        k = min(k, size[1] + 1)
    classes = rng.choice(k, size[0], p=rng.dirichlet(np.full(k, 8)))
    made = make(rng, size, classes) if grouped else make(rng, size)
    return as_population(made), k


def as_population(made):
    return made if isinstance(made, Population) else Population(made.astype(float))
