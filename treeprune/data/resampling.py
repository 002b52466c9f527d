"""Decides which rows are for training, and which are held out or fall in each fold."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError
from treeprune.settings.fields import Whole
from treeprune.settings.options import SamplingOptions
from treeprune.support.arrays import Ints, Mask
from treeprune.support.text import counted

# The share of the training rows that a method holds out when it is given no validation rows.
VALIDATION_SHARE = 0.25


class Part(StrEnum):
    """What some rows are to a tree."""

    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"
    # Each row was scored by another tree, which was made in the same way without it.
    CROSS_VALIDATED = "cross-validated"

    def __repr__(self) -> str:
        return repr(self.value)


class Holdout(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How many rows are held out. With the seed, that settles which."""

    validation: Whole = 0
    test: Whole = 0
    seed: Whole = 0

    @classmethod
    def asked_for(cls, rows: int, options: SamplingOptions) -> Self:
        validation = share_of(rows, options.validation_fraction)
        test = share_of(rows, options.test_fraction)
        return cls(validation, test, options.seed if validation or test else 0)

    def with_validation(self, rows: int, seed: int) -> "Holdout":
        """Hold out the usual share for validation, unless some rows already are."""
        rows -= self.test
        count = self.validation or max(min(share_of(rows, VALIDATION_SHARE), rows - 1), 0)
        return Holdout(count, self.test, seed)

    def counts(self) -> dict[Part, int]:
        """Count the rows of each part that is held out."""
        counts = {Part.VALIDATION: self.validation, Part.TEST: self.test}
        return {part: count for part, count in counts.items() if count}


class Fold(NamedTuple):
    train: Ints
    held_out: Ints


@dataclass(frozen=True)
class Resampler:
    """Draws seeded hold-outs and folds from some rows, stratified by class."""

    data: Dataset

    def parts(self, holdout: Holdout) -> dict[Part, Ints]:
        """Find the training rows, and the rows of each part that is held out."""
        rows, counts = len(self.data), holdout.counts()
        if not counts:
            return {Part.TRAIN: np.arange(rows)}
        if sum(counts.values()) >= rows:
            raise InputError(
                f"Holding out {sum(counts.values()):,} of {counted(rows, 'row')} "
                "leaves none to train on. Use smaller fractions, or more rows."
            )
        # Test rows are drawn first, so that they are the same with or without validation rows.
        rest, held = self._shuffled(holdout.seed), {}
        for part in reversed(counts):
            chosen = _evenly(counts[part], len(rest))
            held[part], rest = np.sort(rest[chosen]), rest[~chosen]
        return {Part.TRAIN: np.sort(rest)} | {part: held[part] for part in counts}

    def split(self, holdout: Holdout) -> dict[Part, Dataset]:
        return {part: self.data.take(rows) for part, rows in self.parts(holdout).items()}

    def folds(self, count: int, seed: int) -> list[Fold]:
        """Deal the rows into folds. There are fewer if rows run short."""
        order = self._shuffled(seed)
        order = order[self.data.weights[order] > 0]
        if len(order) < 2:
            return []
        count = min(count, len(order))
        rows, fold_of = np.arange(len(self.data), dtype=np.int32), np.full(len(self.data), -1)
        fold_of[order] = np.arange(len(order)) % count
        return [
            Fold(rows[(fold_of != k) & (fold_of >= 0)], rows[fold_of == k]) for k in range(count)
        ]

    def _shuffled(self, seed: int) -> Ints:
        """Put the rows in random order, class by class."""
        order = np.argsort(random_keys(len(self.data), seed))
        if self.data.schema.n_classes:
            order = order[np.argsort(self.data.labels[order].astype(np.uint16), kind="stable")]
        return order


def share_of(rows: int, fraction: float | None) -> int:
    """Count the rows that a fraction asks for: at least one."""
    return max(int(rows * fraction + 0.5), 1) if fraction else 0


def random_keys(count: int, seed: int) -> Ints:
    """Draw keys by SplitMix64, which saved trees depend on. numpy's generators may change."""
    steps = np.arange(count, dtype=np.uint64) + np.uint64((seed << 32 | 1) % 2**64)
    return scrambled(steps * np.uint64(0x9E3779B97F4A7C15))


def scrambled(keys: Ints) -> Ints:
    """Mix keys so that each bit of a result depends on every bit of its key."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(multiplier)
    return keys


def _evenly(count: int, among: int) -> Mask:
    """Mark `count` evenly spaced places."""
    return np.diff((np.arange(among + 1) * count + among // 2) // among) > 0
