"""Tells copies of a row from rows that are equal by chance, by how unlikely the matches are."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct

from treeprune.data.hashing import cell_hashes, packed, row_hashes, unpacked
from treeprune.settings.fields import Share
from treeprune.support.arrays import Floats, Ints, Mask

# A row that would have this many equals, were the columns independent, is too common to tell.
_COMMON = 0.25
# A column in which this share of all pairs agree has few values, and others may foretell it.
_FEW_VALUED = 0.02
# Matches are copies if they are this many times what chance gives, and this improbable.
_EXCESS, _SURPRISE = 4, log(1e4)
# A sketch holds at most this many rows, so that a tree file stays small.
SKETCH_ROWS, _SKETCH_GROUPS = 8192, 1024
# Another row matches a sketch by accident once in this many.
_SPARSITY = 1 << 17


@dataclass(frozen=True)
class Twins:
    """The sets of rows whose features are all equal."""

    # By set, in rising order of hash: its hash, its size, and whether its rows are copies.
    hashes: Ints
    sizes: Ints
    are_copies: Mask
    # By row, if any set has several.
    set_of: Ints | None

    @classmethod
    def of(cls, values: Floats, columns: Ints | None = None) -> Self:
        by_row = row_hashes(values, columns)
        hashes = np.sort(by_row)
        if np.all(hashes[1:] != hashes[:-1]):
            return cls(hashes, np.ones(len(hashes), np.int64), np.zeros(len(hashes), bool), None)
        hashes, first, set_of, sizes = np.unique(
            by_row, return_index=True, return_inverse=True, return_counts=True
        )
        chosen = values if columns is None else values[columns]
        return cls(hashes, sizes, _are_copies(chosen, first, sizes), set_of)


def _are_copies(values: Floats, first: Ints, sizes: Ints) -> Mask:
    """Mark the repeated sets of uncommon rows, if far more repeat than chance explains."""
    rows, counts = values.shape[1], [_value_counts(column) for column in values]
    equals = rows * np.prod([own[first] / rows for own in counts], axis=0)
    is_rare = equals < _COMMON
    repeated = is_rare & (sizes > 1)
    if not is_surprising(int(repeated.sum()), float(equals[is_rare].sum()) / 2):
        return np.zeros(len(first), bool)
    # However the columns are related, chance gives no more pairs than these lone rows and triples.
    lone, pairs, triples = (int(np.count_nonzero(sizes[is_rare] == size)) for size in (1, 2, 3))
    if is_surprising(pairs, sqrt(1.5 * (lone + 1) * (triples + 1))):
        return repeated
    # Related columns make equal rows likelier, and with them rows that differ in one column.
    distinct, expected = values[:, first[is_rare]], 0.0
    whole = sum(
        (cell_hashes(distinct, np.array([at]))[0] for at in range(len(values))), np.uint64(0)
    )
    for at, own in enumerate(counts):
        near = distinct.shape[1] - len(np.unique(whole - cell_hashes(distinct, np.array([at]))[0]))
        agreement = float(np.mean(own - 1)) / rows
        expected += near * (1 if agreement > _FEW_VALUED else agreement)
    return repeated & is_surprising(int(repeated.sum()), expected)


def _value_counts(column: Floats) -> Ints:
    """Count, for each row, the rows that have its value."""
    import pandas as pd  # late, as every saved tree has a sketch, and most commands need no more

    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return np.bincount(codes)[codes].astype(np.int32)


def is_surprising(count: int, expected: float) -> bool:
    """Tell whether a count is far above its expectation, by Chernoff's bound."""
    expected = max(expected, 1e-300)
    return (
        count > _EXCESS * expected and count * log(count / expected) - count + expected > _SURPRISE
    )


class Sketch(Struct, frozen=True, forbid_unknown_fields=True):
    """Short hashes of some training rows, which can recognise a row but not give it back.

    It leaves out rows that have equals by chance, as new rows would match those too.
    """

    hashes: str
    # It holds the rows whose hashes lie in this first share of their range, cut into so many slots.
    coverage: Annotated[float, Meta(gt=0, le=1)]
    slots: Annotated[int, Meta(ge=1, le=2**53)]
    # The share of the training rows that are of the kind that it holds.
    share: Share
    # The chance that a new row equals one of those.
    chance: Share

    @classmethod
    def of(cls, values: Floats, columns: Ints | None = None, most: int = SKETCH_ROWS) -> Self:
        twins, rows = Twins.of(values, columns), values.shape[1]
        is_held = (twins.sizes == 1) | twins.are_copies
        # Good and Turing: a new row meets a lone one as often as rows come in pairs. Where none
        # do, the columns say how far below one pair the chance is.
        pairs = int(np.count_nonzero(twins.sizes[~is_held] == 2))
        chance = 2 * (sqrt(pairs) + 1) ** 2 / rows
        if not pairs:
            chance = min(chance, 100 * rows * _collision_chance(values, columns))
        share = float(twins.sizes[is_held].sum() / rows)
        return cls._holding(twins.hashes[is_held], most, share, min(chance, 1.0))

    @classmethod
    def of_groups(cls, hashes: Ints) -> Self:
        distinct = np.unique(hashes[hashes != 0])
        return cls._holding(distinct, _SKETCH_GROUPS, share=1.0, chance=0.0)

    @classmethod
    def _holding(cls, hashes: Ints, most: int, share: float, chance: float) -> Self:
        """Hold the `most` lowest of some hashes, which are in rising order."""
        coverage = 1.0 if len(hashes) <= most else float(hashes[most]) / 2.0**64
        slots = max(min(len(hashes), most), 1) * _SPARSITY
        places = _places(hashes[:most], coverage, slots)
        steps = np.diff(places, prepend=0)[np.diff(places, prepend=-1) > 0]
        return cls(packed(steps, 5), coverage, slots, share, chance)

    def places(self) -> Ints:
        return np.cumsum(unpacked(self.hashes, 5, max(self.slots // _SPARSITY, 1)))

    def known_share(self, hashes: Ints) -> float:
        """Estimate the share of these groups that training had."""
        places = _places(hashes, self.coverage, self.slots)
        is_found = np.isin(places[places < self.slots], self.places())
        found = len(np.intersect1d(places, self.places()))
        return float(is_found.mean()) if is_surprising(found, len(is_found) / _SPARSITY) else 0.0

    def look_up(self, values: Floats, columns: Ints | None = None) -> tuple[Mask, Mask]:
        """Mark the rows that it can check, and those that are training rows."""
        places = _places(row_hashes(values, columns), self.coverage, self.slots)
        is_checked, is_found = places < self.slots, np.isin(places, self.places())
        checked, is_evidence = int(is_checked.sum()), is_found
        if is_found.any():  # a row that is common in this file may meet training's by chance
            held, chosen = (
                self.slots / _SPARSITY / self.coverage,
                values if columns is None else values[columns],
            )
            shares = [(_value_counts(own)[is_found] - 1) / len(places) for own in chosen]
            is_evidence = is_found.copy()
            is_evidence[is_found] = held * np.prod(shares, axis=0) < _COMMON
        found, expected = (
            len(np.unique(places[is_evidence])),
            checked * (self.chance + 1 / _SPARSITY),
        )
        if not (is_surprising(found, expected) or _is_far_more(found, expected, checked)):
            return is_checked, np.zeros(len(places), bool)
        # Training rows bring their common ones along. If those explain the rest, none is new.
        common = is_found.sum() * (1 / self.share - 1) if self.share else 0.0
        if checked - is_found.sum() <= common + 3 * sqrt(common / (self.share or 1)):
            return is_checked, is_checked
        return is_checked, is_found


def _is_far_more(found: int, expected: float, checked: int) -> bool:
    """Tell whether matches that chance would make common are still clearly too many."""
    return found > 1.5 * expected + 5 * sqrt(expected * max(1 - expected / max(checked, 1), 0)) + 5


def _places(hashes: Ints, coverage: float, slots: int) -> Ints:
    return np.minimum(hashes / 2.0**64 / coverage * slots, slots).astype(np.int64)


def _collision_chance(values: Floats, columns: Ints | None) -> float:
    """Estimate, from some rows, the chance that two are equal if the columns are independent."""
    sample = values[:, :: max(values.shape[1] // 500, 1)]
    ordered = np.sort(np.fmax(sample if columns is None else sample[columns], -np.inf), axis=1)
    is_new = np.insert(ordered[:, 1:] != ordered[:, :-1], 0, True, axis=1)
    place = np.arange(ordered.shape[1])
    earlier = place - np.maximum.accumulate(np.where(is_new, place, 0), axis=1)
    return float(np.prod((2 * earlier.sum(axis=1) + 1) / len(place) ** 2))
