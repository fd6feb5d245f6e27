"""Which columns are profiled: the clustered ones, and those of the others that hold numbers, dates or categories."""

from itertools import islice

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.data.kinds import as_text, kind_of
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.roles import describes_rows, weight_column
from vnsframe_cluster.data.table import Kind, Table
from vnsframe_cluster.report.grouping import Groups
from vnsframe_cluster.report.profiles import CategoryProfile, NumberProfile, Profile

MOST_OTHER_CELLS, FEWEST_OTHER_COLUMNS = 10_000_000, 10
"""Columns that were not clustered are read for the report alone, so only the first of very many are."""
ROWS_TO_JUDGE = 1000


def column_profiles(dataset: Dataset, groups: Groups) -> list[Profile]:
    """The clustered columns and then the others, each in the file's order."""
    table, features = dataset.table, () if dataset.is_matrix else dataset.schema.features

    def clustered(feature: Feature) -> Profile:
        return _profile(feature, feature.encode(table, feature.position), groups, True)

    profiles = shared_out(clustered, features, len(table))
    return [*profiles, *(_other_profiles(dataset, groups) if dataset.left_out else ())]


def _other_profiles(dataset: Dataset, groups: Groups) -> list[Profile]:
    """Without the weights, whose total says more than their mean, weighted by themselves, would."""
    table, rows = dataset.table, np.arange(len(dataset.table))
    if len(table) > ROWS_TO_JUDGE:
        rows = np.sort(np.random.default_rng(0).choice(len(table), ROWS_TO_JUDGE, replace=False))
    sample, weights = attrs.evolve(table.take(rows), notes=[]), weight_column(table, dataset.options)
    reasons = {column: dataset.left_out[name] for column, name in enumerate(table.names) if name in dataset.left_out}
    columns = (column for column, why in reasons.items() if column != weights and describes_rows(sample, column, why))

    def profile(column: int) -> Profile | None:
        try:
            return _profile(*_read(table, sample, column, "classes" in reasons[column]), groups, False)
        except InputError:  # A column of dates with a slip in it is no reason to refuse a report.
            return None

    chosen = list(islice(columns, max(FEWEST_OTHER_COLUMNS, MOST_OTHER_CELLS // len(table))))
    return list(filter(None, shared_out(profile, chosen, len(table))))


def _read(table: Table, sample: Table, column: int, holds_classes: bool) -> tuple[Feature, np.ndarray]:
    """Each distinct text is read once. A word among numbers counts as missing."""
    kind = Kind.CATEGORY if holds_classes else kind_of(sample, column)
    if kind in (Kind.NUMBER, Kind.ELEMENT):
        return Feature.of(sample, column, takes_categories=False), table.numbers(column).values
    places, texts = table.distinct(column)
    distinct = attrs.evolve(sample, columns=[as_text(list(texts))] * len(table.columns))
    if kind is not Kind.DATE and kind_of(distinct, column) is not kind:
        distinct.declared, distinct.missing = {column: kind}, table.marks(column)
    feature = Feature.of(sample if kind is Kind.DATE else distinct, column, takes_categories=True)
    return feature, feature.encode(distinct, column)[places]


def _profile(feature: Feature, values: np.ndarray, groups: Groups, clustered: bool) -> Profile:
    kind = NumberProfile if feature.categories is None and feature.levels is None else CategoryProfile
    return kind(feature, values, groups, clustered)
