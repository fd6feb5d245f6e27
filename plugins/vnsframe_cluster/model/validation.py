"""Checks of the arrays that a user brings, each naming what is wrong."""

from typing import Any

import numpy as np

from vnsframe import InputError

DENSE_LIMIT = 2**24
"""Sparse rows with at most this many cells are made dense, and so get the fast path."""
THIN_COLUMNS, THIN_SHARE = 1000, 0.03
"""From so many columns, with at most this share of them filled, the kernels for sparse rows are the quicker."""
CACHED_CELLS = 2**17
"""So many can be gone through twice for one fetch from memory."""
LARGEST_VALUE = LARGEST_WEIGHT = 1e100
"""Beyond this, weighted squares overflow."""


def as_rows(data: Any, *, objects: bool = False, matrix: bool = False, thin: bool = False) -> Any:
    """A 2-D float array, a large sparse array, or, if `objects` are allowed and need it, a 1-D array of them.

    With `thin`, even a few sparse rows stay so if they are long and nearly all zeros.
    """
    if hasattr(data, "tocsr"):
        if matrix:
            raise InputError("A sparse cost matrix is ambiguous: give a dense one, with inf for unreachable pairs.")
        if data.shape[0] * data.shape[1] > DENSE_LIMIT or (thin and _is_thin(data)):
            from scipy.sparse import csr_array

            rows = csr_array(data, dtype=np.float32 if data.dtype == np.float32 else float, copy=True)
            rows.sum_duplicates()
            return rows
        data = data.toarray()
    try:
        rows = np.asarray(data) if objects else _as_numbers(data)
        if objects and (rows.ndim != 2 or rows.dtype.kind not in "biuf" or rows.dtype.itemsize == 8):
            return rows if rows.ndim > 1 and len(rows) else _as_objects(data)
        rows = rows if rows.dtype == np.float32 and not objects else rows.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        if objects:
            return _as_objects(data)
        raise InputError(f"The data must be a table of numbers: {error}") from error
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"The data must have at least one row and one column; its shape is {rows.shape}.")
    return rows


def _is_thin(data: Any) -> bool:
    count, length = data.shape
    if length < THIN_COLUMNS or not count or data.nnz > THIN_SHARE * count * length:
        return False
    return not np.isnan(data.tocsr().data).any()


def as_complete_rows(data: Any) -> Any:
    """Rows as means need them: each one whole or else empty."""
    rows = as_rows(data, thin=True)
    if has_missing(rows) and isinstance(rows, np.ndarray) and is_incomplete(rows):
        named = "; ".join(f"row {row}, column {column}" for row, column in np.argwhere(lacking(rows))[:5])
        raise InputError(f"Means cannot use missing values (NaN), such as at {named} (from 0). Medoids can.")
    return rows


def _as_numbers(data: Any) -> np.ndarray:
    """Masked cells, and pandas' NA, become NaN."""
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float), np.nan)
    rows = np.asarray(data)
    if rows.dtype.kind == "c":
        raise TypeError("it is complex")
    return data.to_numpy(float, na_value=np.nan) if rows.dtype == object and hasattr(data, "to_numpy") else rows


def _as_objects(data: Any) -> np.ndarray:
    if not len(data):
        raise InputError("The data must have at least one row.")
    return np.fromiter(data, object, len(data))


def magnitude(rows: Any) -> float:
    """The largest absolute value, or NaN if any cell is."""
    values = rows if isinstance(rows, np.ndarray) else rows.data
    values = values.T if values.flags.f_contiguous else values
    step = max(1, CACHED_CELLS * len(values) // max(values.size, 1))
    blocks = (values[start : start + step] for start in range(0, len(values) if values.size else 0, step))
    return float(np.abs([(block.min(), block.max()) for block in blocks]).max(initial=0))


def has_missing(rows: Any) -> bool:
    """Whether any cell is NaN. Infinite and overflowing values are refused."""
    if magnitude(rows) <= LARGEST_VALUE:
        return False
    values = rows if isinstance(rows, np.ndarray) else rows.data
    if (huge := np.abs(values) > np.float64(LARGEST_VALUE)).any():
        raise InputError(f"The data holds {values[huge][0]}{_first(huge)}; values must be finite and within ±1e100.")
    return True


def as_dense(rows: Any) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def empty_rows(rows: np.ndarray) -> np.ndarray:
    """For each row, whether it has no values."""
    empty = np.isnan(rows[:, 0])
    if empty.any():
        empty[empty] = np.isnan(rows[empty]).all(axis=1)
    return empty


def zero_rows(rows: Any) -> np.ndarray:
    if not isinstance(rows, np.ndarray):
        return abs(rows).sum(axis=1) == 0
    zero = rows[:, 0] == 0
    for start in range(0, len(rows), step := max(1, CACHED_CELLS // rows.shape[1])):
        if zero[start : start + step].any():
            zero[start : start + step] = ~rows[start : start + step].any(axis=1)
    return zero


def lacking(rows: np.ndarray) -> np.ndarray:
    """The missing cells of the rows that have some values."""
    missing = np.isnan(rows)
    return missing & ~missing.all(axis=1, keepdims=True)


def is_incomplete(rows: np.ndarray) -> bool:
    return bool(lacking(rows).any())


def _first(cells: np.ndarray) -> str:
    return (
        " at row {}, column {} (from 0)".format(*np.unravel_index(cells.argmax(), cells.shape))
        if cells.ndim == 2
        else ""
    )


def as_floats(given: Any, what: str) -> np.ndarray:
    try:
        return np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers; got {given!r:.80}.") from None


def as_weights(weights: Any, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if weights is None else as_floats(weights, "The weights")
    if weights.shape != (n_rows,):
        raise InputError(
            f"There must be one weight for each of the {n_rows} rows; the weights' shape is {weights.shape}."
        )
    if not 0 <= weights.min() <= weights.max() <= LARGEST_WEIGHT:
        row = np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT))
        raise InputError(
            f"Row {row} (from 0) has the weight {weights[row]:g}; weights must be at least 0, and at most 1e100."
        )
    if not weights.any():
        raise InputError("All weights are zero; at least one weight must be above zero.")
    return weights


def as_sites(sites: Any, n_sites: int, what: str) -> np.ndarray:
    """Distinct site numbers."""
    found = np.asarray(sites)
    if found.ndim != 1 or (found.size and found.dtype.kind not in "iu"):
        raise InputError(f"The {what} must be a list of whole numbers from 0 to {n_sites - 1}; got {sites!r:.80}.")
    if found.size and not 0 <= found.min() <= found.max() < n_sites:
        raise InputError(
            f"The {what} include {found[(found < 0) | (found >= n_sites)][0]}; they must be from 0 to {n_sites - 1}."
        )
    if len(set(found.tolist())) < len(found):
        raise InputError(f"The {what} include {np.bincount(found).argmax()} more than once; they must be distinct.")
    return found.astype(np.int32)


def survey_matrix(matrix: np.ndarray) -> tuple[float, bool]:
    """The largest finite cost, and whether any is infinite. NaN, negative costs and similarities are refused."""
    step = max(1, 2**16 // matrix.shape[1])
    extremes = np.array([(block.min(), block.max()) for block in np.split(matrix, range(step, len(matrix), step))])
    least, most = extremes[:, 0].min(), extremes[:, 1].max()
    if np.isnan(least):
        raise InputError(f"The cost matrix holds NaN{_first(np.isnan(matrix))}; use inf for an unreachable pair.")
    if most < np.inf and _are_similarities(matrix):
        raise InputError(
            "This looks like a similarity matrix: each row is largest on the diagonal. "
            "Give distances, such as 1 − similarity."
        )
    largest = most if most < np.inf else np.max(matrix, where=matrix < np.inf, initial=0)
    if least < -1e-6 * largest:
        raise InputError(
            f"The cost matrix holds the negative value {least:g}{_first(matrix == least)}; costs must be at least 0."
        )
    return float(largest), bool(most == np.inf)


def _are_similarities(matrix: np.ndarray) -> bool:
    """A few costs to separate sites may peak on the diagonal by chance, but are then neither level there nor mutual."""
    if not len(matrix) == matrix.shape[1] > 1:
        return False
    peaks = all(row.argmax() == i and (row == row[i]).sum() == 1 for i, row in enumerate(matrix))
    return peaks and (len(matrix) > 5 or not np.ptp(matrix.diagonal()) or np.allclose(matrix, matrix.T))
