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
    """With `once`, the first growth on all the rows takes the sorted lists instead of a copy."""

    def __init__(self, data: Dataset, *, once: bool = False) -> None:
        self.data, self.columns, self._once = data, data.schema.columns, once
        self.values = _as_searched(data)
        self.n_codes = np.array([column.n_codes for column in self.columns], np.int32)
        self.most_codes = int(self.n_codes.max(initial=0))
        self.is_category = np.array([column.kind == "category" for column in self.columns], bool)
        self.is_ordered = np.array([column.ordered for column in self.columns], bool)
        self._lists: Ints | None = None

    def lists_for(self, samples: list[Sample]) -> Ints:
        """Make fresh lists for a level whose nodes are the samples."""
        master = self.sorted_lists()
        n_columns, n_rows = master.shape
        if self._once and len(samples) == 1 and np.array_equal(samples[0].rows, np.arange(n_rows)):
            self._lists = None
            return master
        result = np.empty((n_columns, sum(len(sample.rows) for sample in samples)), np.int64)
        moves, spans, start = [], [], 0
        for sample in samples:
            spans.append(slice(start, start + len(sample.rows)))
            moves.append(np.full(n_rows, -1, np.int32))
            moves[-1][sample.rows] = np.arange(start, start := start + len(sample.rows))

        def select(first: int, stop: int) -> None:
            for move, span in zip(moves, spans, strict=True):
                lists.select(master[first:stop], move, result[first:stop, span])

        threads.in_blocks(select, n_columns, master.size * len(samples))
        return result

    def sorted_lists(self) -> Ints:
        if self._lists is None:
            result = np.empty(self.values.shape, np.int64)
            marks = (self.data.targets == 1).view(np.uint8)

            def sort(first: int, stop: int) -> None:
                for column in range(first, stop):
                    lists.sort_column(
                        np.ascontiguousarray(self.values[column]), marks, result[column]
                    )

            threads.in_blocks(sort, len(result), result.size)
            self._lists = result
        return self._lists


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
