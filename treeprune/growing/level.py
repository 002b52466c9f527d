"""All the nodes at one depth, and their division into the next."""

from functools import cache

import numpy as np

from treeprune.growing.presorted import Sample
from treeprune.growing.splitter import Splitter
from treeprune.kernels import slots
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, Mask, starts_of

_NO_TABLE = np.empty(0)
# Whole weights up to this much per row look x·lg x up in a table.
_TABLE_PER_ROW = 16


class Level:
    """Node i owns the slots from starts[i] to starts[i + 1]. A slot holds a row, or a share of one.

    A slot's *size* is its true weight. Its *weight* in the search also reflects any costs.
    """

    def __init__(self, depth: int, starts: Ints, origin: Ints, splitter: Splitter) -> None:
        self.depth, self.starts = depth, starts
        # The sample, and so the tree, that each node belongs to.
        self.origin = origin
        # A level outlives its parent but not its child, so two sets of arrays take turns.
        count, turn = int(starts[-1]), depth % 2
        self.rows, self.channels = (
            splitter.scratch.array((name, turn), count, np.int32) for name in ("rows", "channels")
        )
        self.sizes, self.targets, self.amounts, self.totals = (
            splitter.scratch.array((name, turn), count, np.float64)
            for name in ("sizes", "targets", "amounts", "totals")
        )
        self.unweighted = False
        self.xlogx_table: Floats = _NO_TABLE

    def __len__(self) -> int:
        return len(self.origin)

    @classmethod
    def of_roots(cls, samples: list[Sample], splitter: Splitter) -> "Level":
        starts = starts_of(np.array([len(sample.rows) for sample in samples]))
        level = cls(0, starts, np.arange(len(samples)), splitter)
        np.concatenate([sample.rows for sample in samples], out=level.rows)
        np.concatenate([sample.weights for sample in samples], out=level.sizes)
        np.concatenate([sample.targets for sample in samples], out=level.targets)
        if splitter.cost_factors is None:
            level.unweighted = bool(np.all(level.sizes == 1))
            heaviest = max(float(sample.weights.sum()) for sample in samples)
            whole = level.unweighted or not np.any(level.sizes % 1)
            if splitter.entropy and whole and heaviest <= _TABLE_PER_ROW * len(level.rows):
                level.xlogx_table = _xlogx_table(int(heaviest).bit_length())
        level.sum_up(splitter)
        return level

    def sum_up(self, splitter: Splitter) -> None:
        """Work out each node's statistics, and each slot's part in the search."""
        n_nodes, cost_factors = len(self), splitter.cost_factors
        self.weights = self.sizes
        if cost_factors is not None:
            self.weights = self.sizes * cost_factors[self.targets.astype(np.intp)]
        self.stats = np.zeros((n_nodes, splitter.n_classes or 2))
        self.size, self.impurity = np.zeros(n_nodes), np.zeros(n_nodes)
        self.width = np.ones(n_nodes, np.int32)
        # What a gain is multiplied by to be in the target's own units.
        self.scale = np.ones(n_nodes)

        def sum_block(first: int, stop: int) -> None:
            if splitter.n_classes:
                by_class = np.ones(splitter.n_classes) if cost_factors is None else cost_factors
                slots.sum_classes(self, first, stop, by_class, splitter.entropy)
            else:
                slots.sum_numbers(self, first, stop)

        threads.in_runs(sum_block, self.starts)
        self.weight = (
            self.size if cost_factors is None else np.sum(self.stats * cost_factors, axis=1)
        )
        self.tolerance = splitter.tolerance(self)


class Division:
    """How the slots of a level go to its children. A branch of -1 shares a slot among them all."""

    def __init__(self, level: Level, n_children: Ints, branches: Ints, splitter: Splitter) -> None:
        self.splitter = splitter
        self.level, self.n_children, self.branches = level, n_children, branches
        self.parent_starts, self.first_child = level.starts, starts_of(n_children)
        # Padded, so that two threads' cursors never share a cache line.
        self.most_children = int(n_children.max()) + 8
        self.n_shared = np.zeros(len(level), np.int64)
        # The weight that goes whole to each child.
        self.known = np.zeros(self.first_child[-1])
        counts = np.zeros(len(self.known), np.int64)
        threads.in_runs(lambda *run: slots.count_branches(level, self, counts, *run), level.starts)
        self.shares = bool(self.n_shared.any())
        if self.shares:
            counts += np.repeat(self.n_shared, n_children) * (counts > 0)
        self.child_starts = starts_of(counts)
        self.largest_family = int(np.diff(self.child_starts[self.first_child]).max())
        self.moves = splitter.scratch.array("moves", len(level.rows), np.int32)

    def heaviest(self) -> Ints:
        branch = np.zeros(len(self.n_children), np.int32)
        slots.heaviest_branches(self.first_child, self.known, branch)
        return branch

    def parents_of(self, children: Mask) -> Ints:
        return np.flatnonzero(np.diff(starts_of(children)[self.first_child]))

    def children(self) -> Level:
        level, splitter = self.level, self.splitter
        origin = np.repeat(level.origin, self.n_children)
        below = Level(level.depth + 1, self.child_starts, origin, splitter)
        if not self.shares:
            below.unweighted, below.xlogx_table = level.unweighted, level.xlogx_table
        threads.in_runs(lambda *run: slots.move_slots(level, self, below, *run), level.starts)
        below.sum_up(splitter)
        return below


@cache
def _xlogx_table(bits: int) -> Floats:
    counts = np.arange(1 << bits, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))
