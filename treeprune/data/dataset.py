"""Rows as numbers, ready for the kernels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from treeprune.data.schema import Schema
from treeprune.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows under a schema. The arrays may be views of a user's frame: never write."""

    schema: Schema
    # Columns by rows, in any memory order. A gap is NaN, and every other value is finite.
    values: Floats
    # Numbers, or class indices. A class that the schema lacks has the index `n_classes`.
    targets: Floats
    # The weight column, in rows.
    row_weights: Floats | None = None
    # A hash of each row's group (0 for none), and its time, if hold-outs must respect those.
    groups: Ints | None = None
    times: Floats | None = None
    # What each row's count is per, if not 1. In survival the target is the event flag, and this is
    # the cumulative hazard of the training rows at the row's duration.
    exposures: Floats | None = None
    durations: Floats | None = None

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def labels(self) -> Ints:
        return self.targets.astype(np.int32)

    @cached_property
    def weights(self) -> Floats:
        """What each row counts for, in growth, pruning and scores alike."""
        weights = np.ones(len(self)) if self.row_weights is None else self.row_weights
        if by_class := self.schema.target.counted_class_weights:
            return weights * np.array([*by_class, 1.0])[self.labels]
        return weights

    @property
    def counts(self) -> Floats:
        """How many rows each stands for. Whole weights count rows, and others are relative."""
        if self.row_weights is None:
            return np.ones(len(self))
        return np.sign(self.row_weights) if np.any(self.row_weights % 1) else self.row_weights

    @property
    def units(self) -> Floats:
        """Each row's exposure, which is 1 if none was given."""
        return np.ones(len(self)) if self.exposures is None else self.exposures

    @property
    def class_totals(self) -> Floats:
        """The weight of each class, if there are any."""
        if not self.schema.n_classes:
            return np.empty(0)
        return np.bincount(self.labels, self.weights, self.schema.n_classes).astype(np.float64)

    def with_target(self, **changes: Any) -> "Dataset":
        return replace(self, schema=self.schema.with_target(**changes))

    def take(self, rows: Ints) -> "Dataset":
        if len(rows) == len(self) and np.all(rows[1:] > rows[:-1]):
            return self
        by_row = {name: array[rows] for name, array in self.row_arrays().items()}
        return Dataset(self.schema, self.values.take(rows, axis=1), **by_row)

    def with_one_column(self, at: int) -> "Dataset":
        schema = Schema(self.schema.target, self.schema.columns[at : at + 1])
        return Dataset(schema, self.values[at : at + 1], **self.row_arrays())

    def row_arrays(self) -> dict[str, Any]:
        """Give the fields that hold one number a row, by name."""
        names = "targets", "row_weights", "groups", "times", "exposures", "durations"
        return {name: array for name in names if (array := getattr(self, name)) is not None}
