"""A family of generated data sets. Those with even numbers are for tuning, and the odd ones are published."""

import numpy as np

KINDS = ("round", "stretched", "heavy tails", "duplicates", "unequal", "outliers", "no groups", "low rank")
PUBLISHED = range(1, 32, 2)


def _between(rng, low, high):
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def shape(number):
    """A title, the rows and k. Rows, columns, k, the number of groups and their separation are drawn at random."""
    rng, kind = np.random.default_rng([2027, number]), KINDS[number // 2 % len(KINDS)]
    n_rows, n_axes, k = _between(rng, 2000, 20_000), _between(rng, 2, 512), _between(rng, 4, 150)
    n_groups = 1 if kind == "no groups" else max(2, round(k * 3 ** rng.uniform(-1, 1)))
    odds = rng.pareto(1.2, n_groups) + 0.02 if kind == "unequal" else np.ones(n_groups)
    group, rank = (
        rng.choice(n_groups, n_rows, p=odds / odds.sum()),
        max(2, n_axes // 8 if kind == "low rank" else n_axes),
    )
    apart = rng.uniform(3, 12) * n_groups ** (1 / rank) / np.sqrt(rank)
    noise = rng.standard_t(2.5, (n_rows, rank)) if kind == "heavy tails" else rng.normal(size=(n_rows, rank))
    if kind in ("stretched", "no groups"):
        noise *= rng.lognormal(0, 0.6, (n_groups, rank))[group]
    rows = rng.normal(0, apart, (n_groups, rank))[group] + noise
    if kind == "low rank":
        rows = rows @ rng.normal(size=(rank, n_axes)) + rng.normal(size=(n_rows, n_axes))
    if kind == "duplicates":
        rows = np.round(rows[rng.integers(n_rows // 5, size=n_rows)], 1)
    if kind == "outliers":
        rows[::200] *= 3 + rng.pareto(1.5, (len(rows[::200]), 1))
    groups = "" if n_groups == 1 else f", {n_groups} groups"
    return f"{n_rows:,} × {n_axes}, {kind}{groups}", rows, k


def embeddings(n_rows, n_axes, n_topics, seed):
    """Unit float32 rows around topics of unequal size, with a falling spectrum and a common direction."""
    rng, rank = np.random.default_rng([2027, n_rows, n_axes, seed]), min(n_axes // 2, 96)
    odds, spectrum = 1 / np.arange(2, n_topics + 2), np.arange(3, rank + 3) ** -0.4 * 2
    topics = rng.normal(0, rng.uniform(0.4, 0.9), (n_topics, rank))[rng.choice(n_topics, n_rows, p=odds / odds.sum())]
    meaning = (topics + rng.normal(size=(n_rows, rank)) * spectrum).astype(np.float32)
    rows = meaning @ rng.standard_normal((rank, n_axes), np.float32) + 4 * rng.standard_normal(n_axes, np.float32)
    rows += rng.uniform(2, 5) * rng.standard_normal(rows.shape, np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def documents(n_rows, n_words, n_topics, seed):
    """TF-IDF rows of about 80 words each, half from the common vocabulary and half from a topic's own."""
    from scipy.sparse import coo_array
    from sklearn.feature_extraction.text import TfidfTransformer

    rng = np.random.default_rng([2027, n_rows, n_words, seed])
    row = np.repeat(np.arange(n_rows), 5 + rng.lognormal(4.1, 0.6, n_rows).astype(int))
    rank = (n_words ** rng.random(len(row))).astype(int) - 1
    shift = rng.integers(n_words, size=n_topics)[rng.integers(n_topics, size=n_rows)][row]
    word = np.where(rng.random(len(row)) < 0.5, rank, (rank + shift) % n_words)
    counts = coo_array((np.ones(len(row)), (row.astype(np.int32), word.astype(np.int32))), (n_rows, n_words))
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts.tocsr())
