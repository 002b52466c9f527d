"""Seeded, stratified hold-outs and folds."""

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError, counted
from treeprune.settings.run import Whole
from treeprune.support.arrays import Ints, Mask

# The share of the training rows that a method holds out when it is given no validation rows.
VALIDATION_SHARE = 0.25


class Holdout(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How many rows are held out. With the seed, that settles which."""

    validation: Whole = 0
    test: Whole = 0
    seed: Whole = 0

    def parts(self, data: Dataset) -> dict[str, Ints]:
        """The rows of "train", and of "validation" and "test" where there are any."""
        if self.validation + self.test == 0:
            return {"train": np.arange(len(data))}
        if self.validation + self.test >= len(data):
            raise InputError(
                f"Holding out {self.validation + self.test:,} of {counted(len(data), 'row')} "
                "leaves none to train on. Use smaller fractions, or more rows."
            )
        # Test rows are drawn first, so that they are the same with or without validation rows.
        rest, held = _shuffled(data, self.seed), {}
        for name, count in (("test", self.test), ("validation", self.validation)):
            chosen = _evenly(count, len(rest))
            held[name], rest = rest[chosen], rest[~chosen]
        parts = {"train": rest, "validation": held["validation"], "test": held["test"]}
        return {name: np.sort(rows) for name, rows in parts.items() if len(rows)}


def share_of(rows: int, fraction: float | None) -> int:
    """The rows that a fraction asks for: at least one."""
    return max(int(rows * fraction + 0.5), 1) if fraction else 0


def folds(data: Dataset, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Each fold's training rows and held-out rows. There are fewer folds if rows run short."""
    order = _shuffled(data, seed)
    order = order[data.weights[order] > 0]
    if len(order) < 2:
        return []
    count = min(count, len(order))
    rows, fold_of = np.arange(len(data), dtype=np.int32), np.full(len(data), -1)
    fold_of[order] = np.arange(len(order)) % count
    return [
        (rows[(fold_of != fold) & (fold_of >= 0)], rows[fold_of == fold]) for fold in range(count)
    ]


def random_keys(count: int, seed: int) -> Ints:
    """SplitMix64. Saved trees depend on it, and numpy's generators may change between releases."""
    steps = np.arange(count, dtype=np.uint64) + np.uint64((seed << 32 | 1) % 2**64)
    return scrambled(steps * np.uint64(0x9E3779B97F4A7C15))


def scrambled(keys: Ints) -> Ints:
    """Each bit of a result depends on every bit of its key."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(multiplier)
    return keys


def _shuffled(data: Dataset, seed: int) -> Ints:
    """The rows in random order, class by class."""
    order = np.argsort(random_keys(len(data), seed))
    if data.schema.n_classes:
        order = order[np.argsort(data.labels[order].astype(np.uint16), kind="stable")]
    return order


def _evenly(count: int, among: int) -> Mask:
    """Marks `count` evenly spaced places."""
    return np.diff((np.arange(among + 1) * count + among // 2) // among) > 0
