"""Which columns are profiled: the clustered ones, and those of the others that hold numbers, dates or categories."""

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.data.kinds import kind_of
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
    chosen = _other_columns(dataset)[: max(FEWEST_OTHER_COLUMNS, MOST_OTHER_CELLS // len(table))]
    profiles = shared_out(lambda feature: _profile(table, feature, groups, True), features, len(table))
    others = shared_out(lambda column: _other_profile(dataset, column, groups), chosen, len(table))
    return [*profiles, *filter(None, others)]


def _other_columns(dataset: Dataset) -> list[int]:
    """Without the weights, whose total says more than their mean, weighted by themselves, would."""
    table, weights = dataset.table, weight_column(dataset.table, dataset.options) if dataset.left_out else None
    columns = [column for column, name in enumerate(table.names) if name in dataset.left_out and column != weights]
    rows = np.unique(np.random.default_rng(0).integers(len(table), size=ROWS_TO_JUDGE))
    sample = table.take(rows) if columns and len(table) > ROWS_TO_JUDGE else table
    return [column for column in columns if describes_rows(sample, column, dataset.left_out[table.names[column]])]


def _other_profile(dataset: Dataset, column: int, groups: Groups) -> Profile | None:
    """A column that cannot be read, as for a slip among its numbers, is no reason to refuse a report."""
    table = attrs.evolve(dataset.table, notes=[], declared=dict(dataset.table.declared))
    if "classes" in dataset.left_out[table.names[column]]:
        table.declared[column] = Kind.CATEGORY
    try:
        if kind_of(table, column) is Kind.NUMBER:
            numbers = table.numbers(column)
            return NumberProfile(Feature(table.names[column], column, unit=numbers.unit), numbers.values, groups, False)
        return _profile(table, Feature.of(table, column, takes_categories=True), groups, False)
    except InputError:
        return None


def _profile(table: Table, feature: Feature, groups: Groups, clustered: bool) -> Profile:
    kind = NumberProfile if feature.categories is None and feature.levels is None else CategoryProfile
    return kind(feature, feature.encode(table, feature.position), groups, clustered)
