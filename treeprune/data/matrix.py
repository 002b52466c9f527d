"""Columns as one array of floats, with no copy if they already form one."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from treeprune.reading.cells import as_shown
from treeprune.support import threads
from treeprune.support.arrays import Floats

_EXACT_TYPES = frozenset(map(np.dtype, "d" + np.typecodes["AllInteger"]))
# Beyond this, a whole number may have lost digits, and infinity needs a stand-in.
_LARGEST = 2.0**53 - 1


def are_exact(dtypes: Iterable[object]) -> bool:
    """Tell whether numbers of these types become floats with no reading."""
    return _EXACT_TYPES.issuperset(dtypes)


def as_numbers(rows: NDArray[Any] | pd.DataFrame) -> Floats | None:
    """Turn rows of numbers into columns by rows, or give None if any cell needs reading."""
    if isinstance(rows, pd.DataFrame):
        if not are_exact(rows.dtypes.tolist()):
            return None
        values = rows.to_numpy(np.float64).T
    elif rows.dtype == np.float32:
        values = as_shown(rows.T.astype(np.float64))
    elif are_exact([rows.dtype]):
        values = rows.T.astype(np.float64, copy=False)
    else:
        return None

    def are_too_large(start: int, stop: int) -> bool:
        return bool((abs(values[:, start:stop]) > _LARGEST).any())

    return None if any(threads.in_blocks(are_too_large, len(rows), values.size)) else values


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
