"""Training rows with every column sorted, once, for all the trees that are grown from them."""

from dataclasses import dataclass

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.kernels import lists
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Sample:
    """The rows that one tree grows from: distinct, and all of some weight."""

    rows: Ints
    weights: Floats
    targets: Floats

    @classmethod
    def of(cls, data: Dataset, rows: Ints | None = None) -> "Sample":
        """Take these rows of the data, or all of them."""
        rows = np.flatnonzero(data.weights) if rows is None else rows[data.weights[rows] > 0]
        if len(rows) == len(data):
            return cls(np.arange(len(data)), data.weights, data.targets)
        return cls(rows, data.weights[rows], data.targets[rows])


class Presorted:
    """Unless it `keeps` the sorted lists, it sorts again for each growth, in half the memory."""

    def __init__(self, data: Dataset, *, keeps: bool = True) -> None:
        self.data, self.columns, self._keeps = data, data.schema.columns, keeps
        self.values = _as_searched(data)
        self.n_codes = np.array([column.n_codes for column in self.columns], np.int32)
        self.most_codes = int(self.n_codes.max(initial=0))
        self.is_category = np.array([column.kind == "category" for column in self.columns], bool)
        self.is_ordered = np.array([column.ordered for column in self.columns], bool)
        self._marks = (data.targets == 1).view(np.uint8)
        self._lists: Ints | None = None

    def lists_for(self, samples: list[Sample]) -> Ints:
        """Make fresh lists for a level whose nodes are the samples."""
        n_columns, n_rows = self.values.shape
        if not self._keeps and len(samples) == 1 and len(samples[0].rows) == n_rows:
            return self._sorted()
        result = np.empty((n_columns, sum(len(sample.rows) for sample in samples)), np.int64)
        master = self.sorted_lists() if self._keeps else None
        moves, spans, start = [], [], 0
        for sample in samples:
            spans.append(slice(start, start + len(sample.rows)))
            moves.append(np.full(n_rows, -1, np.int32))
            moves[-1][sample.rows] = np.arange(start, start := start + len(sample.rows))

        def select(first: int, stop: int) -> None:
            source = (
                np.empty((stop - first, n_rows), np.int64) if master is None else master[first:stop]
            )
            if master is None:
                self._sort(first, source)
            for move, span in zip(moves, spans, strict=True):
                lists.select(source, move, result[first:stop, span])

        threads.in_blocks(select, n_columns, self.values.size * len(samples))
        return result

    def sorted_lists(self) -> Ints:
        if self._lists is None:
            self._lists = self._sorted()
        return self._lists

    def _sorted(self) -> Ints:
        result = np.empty(self.values.shape, np.int64)
        threads.in_blocks(
            lambda first, stop: self._sort(first, result[first:stop]), len(result), result.size
        )
        return result

    def _sort(self, first: int, words: Ints) -> None:
        """Fill these lists with those of the columns from `first` on."""
        for column, own in enumerate(words, first):
            lists.sort_column(np.ascontiguousarray(self.values[column]), self._marks, own)


def _as_searched(data: Dataset) -> Floats:
    """Fill any imputed gaps, and turn two-valued columns into 0 and 1."""
    values = data.values
    for at, column in enumerate(data.schema.columns):
        if column.fill is None and column.cut is None:
            continue
        values = values.copy() if values is data.values else values
        if column.fill is not None:
            values[at, np.isnan(values[at])] = column.fill
        if column.cut is not None:
            values[at] = np.heaviside(values[at] - column.cut, 0)
    return values
