"""How each column differs from cluster to cluster."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.report.answer import Answer


class Profile(NamedTuple):
    """One column, over all rows and cluster by cluster."""

    name: str
    overall: str
    cells: list[str]
    leanings: np.ndarray
    """How far each cluster is from all rows: from -1 to 1."""


def column_profiles(answer: Answer) -> list[Profile]:
    """The columns that separate the clusters most come first."""
    dataset = answer.dataset
    if dataset.is_matrix:
        return []
    profiles = [
        (_of_numbers if feature.categories is None else _of_categories)(answer, feature, values)
        for feature, values in zip(dataset.schema.features, dataset.schema.encode(dataset.table), strict=True)
    ]
    return sorted(profiles, key=lambda profile: -float(profile.leanings**2 @ answer.sizes))


def _of_numbers(answer: Answer, feature: Feature, values: np.ndarray) -> Profile:
    weights, means = answer.problem.space.weights, answer.means(values)
    if not (known := ~np.isnan(values) & (answer.labels >= 0)).all():
        values, weights = values[known], weights[known]
    total = weights.sum() or np.nan
    mean = np.einsum("i,i", values, weights) / total
    offsets = values - mean
    deviation = np.sqrt(np.einsum("i,i,i", offsets, offsets, weights) / total)
    varies = deviation > 1e-12 * abs(mean)
    leanings = np.nan_to_num((means - mean) / (2 * deviation)).clip(-1, 1) if varies else np.zeros(len(means))
    return Profile(feature.name, feature.format(mean), list(map(feature.format, means)), leanings)


def _of_categories(answer: Answer, feature: Feature, codes: np.ndarray) -> Profile:
    names, k = feature.categories or ("",), len(answer.order)
    known = ~np.isnan(codes) & (answer.labels >= 0)
    pairs = answer.labels[known] * len(names) + codes[known].astype(int)
    counts = np.bincount(pairs, answer.problem.space.weights[known], k * len(names)).reshape(k, -1)
    counts = np.vstack([counts.sum(axis=0), counts])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    commonest, share = shares.argmax(axis=1), shares.max(axis=1)
    overall, *cells = (
        f"{names[code][:30]} {own:.0%}" if own else "-" for code, own in zip(commonest, share, strict=True)
    )
    return Profile(feature.name, overall, cells, np.maximum(share - shares[0, commonest], 0.0)[1:])
