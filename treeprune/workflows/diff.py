"""Compares two trees in their own words and, given a table, by the rows that they treat apart."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from treeprune.data.new_tables import encode_features
from treeprune.errors import InputError, notices
from treeprune.reading.table import read_chunks
from treeprune.reading.tally import Tally
from treeprune.settings.run import Settings
from treeprune.support.arrays import Floats
from treeprune.tree.differences import Differences, are_other, differences, shifts
from treeprune.tree.model import Model
from treeprune.tree.routing import predict
from treeprune.workflows.evaluate import given_data


@dataclass(frozen=True)
class Segment:
    """The rows that end at one node of the old tree and one of the new, given by index."""

    old: int
    new: int
    rows: int
    # The rows whose prediction changed, and the mean change in outputs over all of them.
    changed: int
    shift: float


@dataclass(frozen=True)
class RowChanges:
    rows: int
    # Those in which anything changed, with the largest total change first.
    segments: list[Segment]

    @property
    def changed(self) -> int:
        return sum(segment.changed for segment in self.segments)

    @property
    def shift(self) -> float:
        return sum(segment.shift * segment.rows for segment in self.segments) / (self.rows or 1)


@dataclass(frozen=True)
class Diff:
    trees: Differences
    # If a table was given.
    rows: RowChanges | None = None


def diff(old: Model, new: Model, settings: Settings) -> Diff:
    kinds = [f"a {tree.task} tree for {tree.schema.target.name}" for tree in (old, new)]
    if old.task != new.task:
        raise InputError(f"Cannot compare {kinds[0]} with {kinds[1]}. Give two of one kind.")
    if old.schema.target.name != new.schema.target.name:
        notices.warning(f"This compares {kinds[0]} with {kinds[1]}.")
    has_table = settings.tables.data is not None
    return Diff(differences(old, new), _row_changes(old, new, settings) if has_table else None)


def _row_changes(old: Model, new: Model, settings: Settings) -> RowChanges:
    """Predict the table by both trees, a chunk at a time. It needs no target."""
    reading, expected = settings.reading, old.schema.expected().joined(new.schema.expected())
    # By pair of nodes: its rows, those that changed, and their summed shift.
    totals: dict[int, Floats] = defaultdict(lambda: np.zeros(3))
    for table in read_chunks(given_data(settings), reading, expected):
        before = predict(old, encode_features(table, old.schema, reading, old.used_columns))
        # What there is to say of the cells was counted once already.
        again = replace(table, tally=Tally(), is_chunk=True)
        after = predict(new, encode_features(again, new.schema, reading, new.used_columns))
        changed = are_other(old, new, before.values, after.values)
        shift = shifts(old, new, before.outputs[before.entry], after.outputs[after.entry])
        pairs, pair_of = np.unique(
            before.reached.astype(np.int64) * new.n_nodes + after.reached, return_inverse=True
        )
        sums = np.column_stack([np.bincount(pair_of, own) for own in (None, changed, shift)])
        for pair, own in zip(pairs.tolist(), sums, strict=True):
            totals[pair] += own
    segments = [
        Segment(*divmod(pair, new.n_nodes), int(rows), int(count), float(summed / rows))
        for pair, (rows, count, summed) in totals.items()
        if count or summed
    ]
    segments.sort(key=lambda own: (not own.changed, -own.shift * own.rows, -own.changed))
    return RowChanges(int(sum(own[0] for own in totals.values())), segments)
