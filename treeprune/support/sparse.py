"""A matrix that is mostly zeros. scipy has one, but takes longer to import than a tree to show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from treeprune.support.arrays import Floats, Ints, Mask, joined, ranges, starts_of


@dataclass(frozen=True, eq=False)
class SparseRows:
    """The cells that are not zero, row by row. numpy takes it for the dense matrix."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: "Matrix") -> "SparseRows":
        if isinstance(matrix, SparseRows):
            return matrix
        places = np.flatnonzero(matrix != 0)
        rows, columns = np.divmod(places, matrix.shape[1])
        starts = starts_of(np.bincount(rows, minlength=len(matrix)))
        return cls(starts, columns.astype(np.int32), matrix.take(places), matrix.shape[1])

    @cached_property
    def rows(self) -> Ints:
        """The row of each cell."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def sums(self, factors: Floats | Mask | float = 1.0) -> Floats:
        """Sum each row from left to right, with a factor for each cell."""
        return np.bincount(self.rows, self.values * factors, len(self)).astype(
            np.float64, copy=False
        )

    def largest(self) -> Floats:
        """Find each row's largest cell, or 0."""
        largest = np.zeros(len(self))
        np.maximum.at(largest, self.rows, self.values)
        return largest

    def times(self, by_column: Floats) -> "SparseRows":
        return replace(self, values=self.values * by_column[self.columns])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, key: Any) -> Any:
        """Take some rows, which stay sparse. One row, and any other part, is dense."""
        if isinstance(key, tuple):
            return self._cells(*key)
        if isinstance(key, int):
            return np.asarray(self[np.array([key])])[0]
        firsts = self.starts[:-1][key]
        cells = ranges(firsts, lengths := self.starts[1:][key] - firsts)
        return SparseRows(starts_of(lengths), self.columns[cells], self.values[cells], self.width)

    def _cells(self, rows: Any, columns: Any) -> Any:
        if isinstance(columns, slice):
            return np.asarray(self[rows])[..., columns]
        rows = np.arange(len(self))[rows] if isinstance(rows, slice) else rows
        wanted = np.multiply(rows, self.width, dtype=np.int64) + columns
        if not len(self.values):
            return np.zeros(wanted.shape)
        found = np.searchsorted(self._places[:-1], wanted)
        return np.where(self._places[found] == wanted, self.values[found], 0.0)

    @cached_property
    def _places(self) -> Ints:
        """Each cell's index in the flattened matrix."""
        return self.rows * self.width + self.columns

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        matrix = np.zeros(self.shape, dtype)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def setflags(self, write: bool) -> None:
        self.values.setflags(write=write)


Matrix: TypeAlias = Floats | SparseRows


def concatenated(parts: Sequence[Any]) -> Any:
    """Join arrays by their rows. The result is sparse if any part is."""
    if not any(isinstance(part, SparseRows) for part in parts):
        return joined(parts)
    sparse = list(map(SparseRows.of, parts))
    return SparseRows(
        starts_of(np.concatenate([np.diff(part.starts) for part in sparse])),
        np.concatenate([part.columns for part in sparse]),
        np.concatenate([part.values for part in sparse]),
        sparse[0].width,
    )
