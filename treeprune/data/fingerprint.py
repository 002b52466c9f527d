"""Knowing a table again, however it was saved, so that training rows never pass for new ones."""

from functools import reduce
from typing import Literal

import numpy as np
from msgspec import Struct

from treeprune import threads
from treeprune.arrays import Floats, Ints
from treeprune.data.dataset import Dataset
from treeprune.data.holdout import random_keys, scrambled
from treeprune.settings import Count

_SIXTEEN, _FORTY_FOUR = np.uint64(16), np.uint64(44)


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
        """How the data relates to the known rows. More rows may follow "same" or "edited" ones."""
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
    by_target = _words(data.targets[:rows]) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)
    columns = [data.targets, *data.values]

    by_column = random_keys(len(columns), seed=1) | np.uint64(1)
    ordered, unordered = [""] * len(columns), [""] * len(columns)

    def digest(start: int, stop: int) -> Ints:
        """Returns these columns' part in each row's key."""
        keys = np.zeros(rows, np.uint64)
        for at in range(start, stop):
            words = _words(columns[at][:rows])
            ordered[at], unordered[at] = f"{words @ by_position:016x}", f"{words @ by_target:016x}"
            words *= by_column[at]
            keys += words
        return keys

    keys = reduce(np.add, threads.in_blocks(digest, len(columns), rows * len(columns)))
    return Fingerprint(rows, tuple(ordered), tuple(unordered), f"{scrambled(keys).sum():016x}")


def _words(values: Floats) -> Ints:
    """The values' bits, without the last few, which a spreadsheet may round."""
    bits = (np.fmax(values, np.finfo(np.float64).min) + 0.0).view(np.uint64)
    bits += np.uint64(1 << 15)
    return (bits >> _SIXTEEN) ^ (bits >> _FORTY_FOUR)
