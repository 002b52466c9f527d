"""Putting columns together into one array, with no copy if they already form one."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from treeprune.support.arrays import Floats


def stacked(columns: Sequence[Floats], rows: int) -> Floats:
    """Stack columns into one array of float64, columns by rows."""
    if rows and (step := _even_spacing(columns)):
        first = columns[0]
        return as_strided(first, (len(columns), rows), (step, first.strides[0]), writeable=False)
    values = np.empty((len(columns), rows))
    for index, column in enumerate(columns):
        values[index] = column
    return values


def _even_spacing(columns: Sequence[Floats]) -> int | None:
    """Measure the bytes between columns, if they are evenly spaced views of one array."""
    if len(columns) < 2 or (owner := columns[0].base) is None or columns[0].strides[0] <= 0:
        return None
    for column in columns:
        if column.base is not owner or column.dtype != np.float64:
            return None
        if column.strides != columns[0].strides:
            return None
    steps = set(np.diff([column.ctypes.data for column in columns]).tolist())
    return step if len(steps) == 1 and (step := steps.pop()) > 0 else None
