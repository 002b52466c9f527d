"""Decides which rows are for training, and which are held out or fall in each fold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from treeprune.data.copies import Twins
from treeprune.data.dataset import Dataset
from treeprune.data.hashing import random_keys
from treeprune.data.parts import Holdout, Part
from treeprune.errors import InputError, notices
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.support.text import counted

# A table that is worth this many rows is large: a part of it tells as much as the whole.
LARGE = 30_000
# About this many held-out rows are enough for a score, and they are taken a fifth at a time.
_ENOUGH_HELD_OUT, _LARGE_FOLDS = 25_000, 5
# Where events are rarer than one row in this many, it is their number that counts.
_ROWS_PER_EVENT = 20


class Fold(NamedTuple):
    train: Ints
    held_out: Ints


class Resampler:
    """Draws seeded hold-outs, folds and bags from some rows, stratified by class.

    A *block* is rows that stay on one side: a group, or the copies of a row. With times, the
    latest blocks are held out, and earlier blocks' rows from then on are used by neither side.
    """

    def __init__(self, data: Dataset, *, by_row: bool = False) -> None:
        """With `by_row`, copies are ignored, as version 1 of the tree file had it."""
        self.data, self._by_row = data, by_row

    @cached_property
    def blocks(self) -> Ints | None:
        """A code for each row's block, or None if every row is its own."""
        return None if self._by_row else _blocks(self.data)

    def blocks_of(self, rows: Ints) -> Ints:
        """Number the blocks of these rows, from 0."""
        if self.blocks is None:
            return np.arange(len(rows))
        return np.unique(self.blocks[rows], return_inverse=True)[1]

    @property
    def is_plain(self) -> bool:
        return self.data.times is None and self.blocks is None

    def worth(self, per_block: float = 1) -> float:
        """Count the rows that these are worth, given weights, rare events and a block's worth."""
        data, weights = self.data, self.data.weights / (self.data.weights.max(initial=0) or 1)
        limits = [float(weights.sum() ** 2 / (weights @ weights or 1))]
        if self.blocks is not None:
            limits.append(per_block * (int(self.blocks.max()) + 1))
        if data.schema.n_classes:
            counts = np.bincount(data.labels[weights > 0], minlength=1)
            limits.append(_ROWS_PER_EVENT * int(counts.sum() - counts.max()))
        elif data.schema.task in ("count", "survival"):
            limits.append(_ROWS_PER_EVENT * int(np.count_nonzero(data.targets * weights)))
        return min(limits)

    @cached_property
    def is_large(self) -> bool:
        return len(self.data) >= LARGE and self.worth() >= LARGE

    def without_time(self) -> "Resampler":
        return self if self.data.times is None else Resampler(replace(self.data, times=None))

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
            rest, held[part] = self._parted(rest, counts[part], holdout.seed)
        parts = {Part.TRAIN: np.sort(rest)} | {part: np.sort(held[part]) for part in counts}
        if not all(map(len, parts.values())):
            raise InputError(
                "There are too few separate groups or times to hold any out. Check "
                f"{option('group')} and {option('time')}, or give a file of held-out rows."
            )
        return parts

    def folds(self, count: int, seed: int) -> list[Fold]:
        """Deal the rows into folds. There are fewer if rows run short."""
        return list(self._folds(count, seed))

    def folds_for(self, asked: int | None, usual: int, seed: int) -> list[Fold]:
        """Deal the folds that are asked for, or the usual. A large table needs only some."""
        if asked or not (self.is_large and (first := self.fold(_LARGE_FOLDS, seed))):
            return self.folds(asked or usual, seed)
        each = self.worth() * len(first.held_out) / len(self.data)
        return list(islice(self._folds(_LARGE_FOLDS, seed), max(round(_ENOUGH_HELD_OUT / each), 1)))

    def portions(self, rows: Ints, count: int) -> Ints:
        """Number these rows by so many even portions, of whole blocks or else of periods."""
        if self.data.times is None:
            return self.blocks_of(rows) % count
        return np.argsort(np.argsort(self._starts[rows], kind="stable")) * count // len(rows)

    def fold(self, count: int, seed: int) -> Fold | None:
        """Take one of so many folds, where that is enough. With times, it is the latest."""
        return next(self._folds(count, seed), None)

    def bag(self, share: float, random: np.random.Generator) -> Mask:
        """Mark about this share of the rows for one tree of an ensemble. Never none."""
        keys = random.random((len(self.data),), np.float32)
        keys = keys if self.blocks is None else keys[self.blocks]
        return keys <= max(share, keys.min())

    def _parted(self, rows: Ints, count: int, seed: int) -> Fold:
        """Hold out about `count` of these shuffled rows."""
        if self.data.times is not None:
            starts = self._starts[rows]
            return self._at_time(rows, _cut_below(starts, len(rows) - count), np.inf)
        if self.blocks is None:
            chosen = _evenly(count, len(rows))
        else:
            places = self._places(rows, seed)
            chosen = places < np.clip(
                count / max(len(rows), 1),
                np.nextafter(places.min(initial=1), 2),
                places.max(initial=0),
            )
        return Fold(rows[~chosen], rows[chosen])

    def _folds(self, count: int, seed: int) -> Iterator[Fold]:
        order = self._shuffled(seed)
        order = order[self.data.weights[order] > 0]
        if len(order) < 2:
            return
        if self.data.times is not None:
            # The folds share out the later half, so that each learns from enough rows.
            shares = np.linspace(0.5, 1, count + 1)[:-1]
            cuts = np.unique([_cut_below(self._starts[order], int(s * len(order))) for s in shares])
            spans = reversed(list(pairwise([*cuts, np.inf])))
            folds = (self._at_time(np.sort(order), start, stop) for start, stop in spans)
            yield from (fold for fold in folds if all(map(len, fold)))
            return
        rows, fold_of = np.arange(len(self.data), dtype=np.int32), np.full(len(self.data), -1)
        if self.blocks is None:
            fold_of[order] = np.arange(len(order)) % count
        else:
            fold_of[order] = self._places(order, seed) * count
        used = np.flatnonzero(np.bincount(fold_of[order]))
        for k in used if len(used) > 1 else ():
            yield Fold(rows[(fold_of != k) & (fold_of >= 0)], rows[fold_of == k])

    def _shuffled(self, seed: int) -> Ints:
        """Put the rows in random order, class by class."""
        order = np.argsort(random_keys(len(self.data), seed))
        if self.data.schema.n_classes:
            order = order[np.argsort(self.data.labels[order].astype(np.uint16), kind="stable")]
        return order

    def _places(self, rows: Ints, seed: int) -> Floats:
        """Place each row's block from 0 to 1, so that any span has its share of each stratum."""
        assert self.blocks is not None
        blocks, block_of, sizes = np.unique(
            self.blocks[rows], return_inverse=True, return_counts=True
        )
        strata = np.zeros(len(blocks), np.int64)
        if self.data.schema.n_classes:  # a block counts with its rarest class
            rarity = np.argsort(np.argsort(-self.data.class_totals, kind="stable"))
            np.maximum.at(strata, block_of, rarity[self.data.labels[rows]])
        keys = random_keys(len(self.data), seed)[blocks]
        order = np.lexsort((keys, strata))
        totals = np.bincount(strata, sizes)
        before = (
            np.cumsum(sizes[order]) - sizes[order] - (np.cumsum(totals) - totals)[strata[order]]
        )
        places = np.empty(len(blocks))
        places[order] = (before + sizes[order] * 0.5) / totals[strata[order]]
        # Lone blocks of different strata would all lie in the middle.
        return (places + (keys % np.uint64(1000)) * 1e-12)[block_of]

    @cached_property
    def _starts(self) -> Floats:
        """The time at which each row's block begins."""
        assert self.data.times is not None
        if self.blocks is None:
            return self.data.times
        starts = np.full(len(self.data), np.inf)
        np.minimum.at(starts, self.blocks, self.data.times)
        return starts[self.blocks]

    def _at_time(self, rows: Ints, start: float, stop: float) -> Fold:
        assert self.data.times is not None
        starts = self._starts[rows]
        return Fold(rows[self.data.times[rows] < start], rows[(start <= starts) & (starts < stop)])


def _cut_below(times: Floats, count: int) -> float:
    """Find the time with about `count` rows before it, and at least one if there can be."""
    if not len(times):
        return np.inf
    cut = np.partition(times, at := min(max(count, 0), len(times) - 1))[at]
    return float(cut if cut > times.min() else times[times > cut].min(initial=np.inf))


def _blocks(data: Dataset) -> Ints | None:
    """Join each group's rows, and each row's copies."""
    own_row = np.arange(len(data), dtype=np.uint64)
    labellings: list[Ints] = (
        [] if data.groups is None else [np.where(data.groups, data.groups, own_row)]
    )
    twins = Twins.of(data.values)
    if twins.set_of is not None and twins.are_copies.any():
        notices.info("Some rows are copies of others. They stay on one side of each hold-out.")
        alone = len(twins.sizes) + np.arange(len(data))
        labellings.append(np.where(twins.are_copies[twins.set_of], twins.set_of, alone))
    if not labellings:
        return None
    from scipy.sparse import coo_array, csgraph

    firsts = (np.unique(own, return_index=True, return_inverse=True) for own in labellings)
    links = np.concatenate([first[inverse] for _, first, inverse in firsts])
    rows = np.tile(np.arange(len(data)), len(labellings))
    graph = coo_array((np.ones(len(rows), bool), (rows, links)), (len(data), len(data)))
    return csgraph.connected_components(graph, directed=False)[1]


def _evenly(count: int, among: int) -> Mask:
    """Mark `count` evenly spaced places."""
    return np.diff((np.arange(among + 1) * count + among // 2) // among) > 0
