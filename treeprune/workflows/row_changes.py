"""Counts the rows of a table that two trees treat apart."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from treeprune.data.new_tables import encode_features
from treeprune.reading.table import read_chunks
from treeprune.reading.tally import Tally
from treeprune.settings.run import Settings
from treeprune.support.arrays import Floats
from treeprune.tree.differences import RowChanges, Segment, are_other, shifts
from treeprune.tree.model import Model
from treeprune.tree.routing import predict
from treeprune.workflows.parts import given_data


def row_changes(old: Model, new: Model, settings: Settings) -> RowChanges:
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
        shift = shifts(old, new, before.probabilities, after.probabilities)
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
