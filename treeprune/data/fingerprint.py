"""Knowing a table again, however it was saved, so that training rows never pass for new ones."""

from typing import Literal

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.data.hashing import PIECE_CELLS, as_words, random_keys, scrambled
from treeprune.settings.fields import Count
from treeprune.support import threads
from treeprune.support.arrays import Ints


class Fingerprint(Struct, frozen=True, forbid_unknown_fields=True):
    """Digests of the target and then of each column, taken from the encoded values."""

    rows: Count
    ordered: tuple[str, ...]
    # These tie each value to its row's target, not to its position.
    unordered: tuple[str, ...]
    # Of the whole rows in any order, since small tables can agree in every column by chance.
    whole_rows: str

    @classmethod
    def of(cls, data: Dataset) -> "Fingerprint":
        return _fingerprint(data, len(data))

    def compare(self, data: Dataset) -> Literal["same", "edited", "shuffled", "other"]:
        """Relate the data to the known rows. More rows may follow "same" or "edited" ones."""
        if len(data) < self.rows:
            return "other"
        theirs = _fingerprint(data, self.rows)
        # A column that the file lacks is all gaps, and says nothing either way.
        present = [True, *(not np.isnan(column).all() for column in data.values)]
        ordered = np.equal(self.ordered, theirs.ordered)[present]
        if ordered.all():
            return "same"
        if ordered[0] and ordered[1:].mean() > 0.5:
            return "edited"
        if all(present):
            shuffled = self.whole_rows == theirs.whole_rows
        else:
            shuffled = bool(np.equal(self.unordered, theirs.unordered)[present].all())
        return "shuffled" if shuffled and len(data) == self.rows else "other"


def _fingerprint(data: Dataset, rows: int) -> Fingerprint:
    by_position = random_keys(rows, seed=0) | np.uint64(1)
    by_column = random_keys(len(data.values) + 1, seed=1) | np.uint64(1)
    step = max(PIECE_CELLS // len(by_column), 1)

    # An edited exposure or duration makes another table too.
    beside = data.exposures if data.durations is None else data.durations
    targets = data.targets if beside is None else data.targets + np.pi * beside

    def digest(start: int) -> Ints:
        """Digests are sums over rows, so those of the pieces add up."""
        piece = slice(start, min(start + step, rows))
        words = as_words(np.vstack([targets[piece], data.values[:, piece]]))
        by_target = words[0] * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)
        whole_rows = scrambled(np.einsum("c,cr->r", by_column, words)).sum(keepdims=True)
        by_keys = (np.einsum("cr,r->c", words, keys) for keys in (by_position[piece], by_target))
        return np.concatenate([*by_keys, whole_rows])

    sums = np.sum(threads.each(digest, range(0, rows, step)), axis=0)
    *digests, whole_rows = (f"{number:016x}" for number in sums.tolist())
    count = len(by_column)
    return Fingerprint(rows, tuple(digests[:count]), tuple(digests[count:]), whole_rows)
