"""Knowing a table again, however it was saved, so that training rows never pass for new ones."""

from typing import Literal

import numpy as np
from msgspec import Struct

from treeprune import threads
from treeprune.arrays import Floats, Ints
from treeprune.data.dataset import Dataset
from treeprune.data.holdout import random_keys
from treeprune.settings import Count

_SIXTEEN, _FORTY_FOUR = np.uint64(16), np.uint64(44)


class Fingerprint(Struct, frozen=True, forbid_unknown_fields=True):
    """Digests of the target and then of each column, taken from the encoded values."""

    rows: Count
    ordered: tuple[str, ...]
    # These tie each value to its row's target, not to its position.
    unordered: tuple[str, ...]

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
        shuffled = (
            len(data) == self.rows and np.equal(self.unordered, theirs.unordered)[present].all()
        )
        return "shuffled" if shuffled else "other"


def _fingerprint(data: Dataset, rows: int) -> Fingerprint:
    by_position = random_keys(rows, seed=0) | np.uint64(1)
    by_target = _words(data.targets[:rows]) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)
    columns = [data.targets, *data.values]

    def digest(start: int, stop: int) -> list[tuple[str, str]]:
        words = (_words(column[:rows]) for column in columns[start:stop])
        return [(f"{w @ by_position:016x}", f"{w @ by_target:016x}") for w in words]

    blocks = threads.in_blocks(digest, len(columns), rows * len(columns))
    ordered, unordered = zip(*(pair for block in blocks for pair in block), strict=True)
    return Fingerprint(rows, ordered, unordered)


def _words(values: Floats) -> Ints:
    """The values' bits, without the last few, which a spreadsheet may round."""
    bits = (np.fmax(values, np.finfo(np.float64).min) + 0.0).view(np.uint64)
    bits += np.uint64(1 << 15)
    return (bits >> _SIXTEEN) ^ (bits >> _FORTY_FOUR)
