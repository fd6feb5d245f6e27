"""A large array as the columns of a table, with no copy of the whole."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from vnsframe_cluster.data.cells import Numbers

LARGE_ARRAY = 2**22
"""From so many cells, an array is left as it lies. A smaller one is copied into float64, as any table is."""


class ArrayColumns(Sequence[pa.ChunkedArray]):
    """Each column is made when it is asked for, and is not kept."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return self.rows.shape[1]

    def __getitem__(self, column: Any) -> Any:
        return pa.chunked_array([self.rows[:, column].astype(np.float64)])

    def numbers(self, column: int) -> Numbers:
        return Numbers(self.rows[:, column], np.broadcast_to(False, len(self.rows)))
