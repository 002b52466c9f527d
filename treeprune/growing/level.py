"""All the nodes at one depth, and their division into the next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from threading import get_ident
from typing import Any

import numpy as np

from treeprune.growing.presorted import Sample
from treeprune.kernels import slots
from treeprune.kernels.lists import Partition
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, Mask, Scratch, starts_of

_NO_TABLE = np.empty(0)


class Criterion(ABC):
    """How nodes are summed up for the search. The kernels rate splits by squares or by entropy."""

    entropy = False
    # Whether amounts are events and weights are exposures, to be rated by deviance.
    poisson = False
    # If set, splits are rated by the pinball loss about this quantile, in a search of their own.
    quantile: float | None = None
    # Whether a slot's weight in the search can differ from its size, other than through costs.
    reweighs = False
    # 0 if the search sees one channel of amounts.
    n_classes = 0
    # What each class's weight is multiplied by in the search, if mistakes have costs.
    cost_factors: Floats | None = None

    @abstractmethod
    def sum_up(self, level: "Level") -> None:
        """Fill in each node's statistics and impurity, and each slot's amount."""

    def xlogx_table(self, roots: "Level") -> Floats:
        """Tabulate x·lg x for the counts below these roots, if that would speed the search."""
        return _NO_TABLE


class Level:
    """The nodes at one depth. Node i owns the slots from starts[i] to starts[i + 1].

    A slot holds a row, or a share of one. Its *size* is its true weight, and its *weight* in the
    search also reflects any costs.
    """

    stats: Floats

    def __init__(
        self, depth: int, starts: Ints, origin: Ints, criterion: Criterion, scratch: Scratch
    ) -> None:
        self.depth, self.starts, self.criterion, self.scratch = depth, starts, criterion, scratch
        # The sample, and so the tree, that each node belongs to.
        self.origin = origin
        # A level outlives its parent but not its child, so two sets of arrays take turns.
        count, turn = int(starts[-1]), depth % 2
        self.rows, self.channels = (
            scratch.array((name, turn), count, np.int32) for name in ("rows", "channels")
        )
        self.sizes, self.targets, self.amounts, self.totals = (
            scratch.array((name, turn), count, np.float64)
            for name in ("sizes", "targets", "amounts", "totals")
        )
        self.size, self.impurity = np.zeros((2, len(origin)))
        self.weights, self.weight = self.sizes, self.size
        # By node: its channels, and what puts a gain into the target's own units.
        self.width, self.scale = np.ones(len(origin), np.int32), np.ones(len(origin))
        self.unweighted = False
        self.xlogx_table: Floats = _NO_TABLE

    def __len__(self) -> int:
        return len(self.origin)

    @classmethod
    def of_roots(cls, samples: list[Sample], criterion: Criterion, scratch: Scratch) -> "Level":
        starts = starts_of(np.array([len(sample.rows) for sample in samples]))
        level = cls(0, starts, np.arange(len(samples)), criterion, scratch)
        np.concatenate([sample.rows for sample in samples], out=level.rows)
        np.concatenate([sample.weights for sample in samples], out=level.sizes)
        np.concatenate([sample.targets for sample in samples], out=level.targets)
        is_plain = criterion.cost_factors is None and not criterion.reweighs
        level.unweighted = is_plain and bool(np.all(level.sizes == 1))
        criterion.sum_up(level)
        level.xlogx_table = criterion.xlogx_table(level)
        return level

    @cached_property
    def node(self) -> Ints:
        """Each slot's node."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def run(self, kernel: Callable[..., None], **arguments: object) -> None:
        """Call a kernel of `slots` on runs of the nodes, in threads."""
        threads.in_runs(
            partial(kernel, starts=self.starts, sizes=self.sizes, **arguments), self.starts
        )


class Ratings:
    """The best split of each column at each node, as arrays of columns by nodes.

    Gains and split infos are multiplied by the node's weight. A gain of -1 means no split.
    """

    def __init__(self, lists: Ints, wanted: Mask, tolerance: Floats, with_split_info: bool) -> None:
        shape = len(lists), len(tolerance)
        # If it is by node alone, a stride of 0 repeats it for every column.
        strides = (0, 1) if wanted.ndim == 1 else wanted.strides
        self.lists, self.wanted = lists, np.ndarray(shape, np.uint8, wanted, 0, strides)
        # By node: gains closer than this are tied, so that rounding never decides.
        self.tolerance = tolerance
        self.gains, self.cuts = np.empty(shape), np.empty(shape, np.int32)
        self.split_infos = np.zeros(shape if with_split_info else (0, 1))
        # The searches that fill these in, and then settle the chosen splits, by kind and thread.
        self.searches: dict[Hashable, Any] = {}


class Division:
    """How the slots of a level go to its children. A branch of -1 shares a slot among them all."""

    def __init__(self, level: Level, n_children: Ints, branches: Ints) -> None:
        self.level, self.n_children, self.branches = level, n_children, branches
        self.first_child = starts_of(n_children)
        # Padded, so that two threads' cursors never share a cache line.
        self.most_children = int(n_children.max()) + 8
        self.n_shared = np.zeros(len(level), np.int64)
        # The weight that goes whole to each child.
        self.known = np.zeros(self.first_child[-1])
        counts = np.zeros(len(self.known), np.int64)
        level.run(
            slots.count_branches, first_child=self.first_child, branches=branches, known=self.known,
            n_shared=self.n_shared, unweighted=level.unweighted, counts=counts,
        )  # fmt: skip
        self.shares = bool(self.n_shared.any())
        if self.shares:
            counts += np.where(counts > 0, np.repeat(self.n_shared, n_children), 0)
        self.child_starts = starts_of(counts)
        families = self.child_starts[self.first_child]
        self.largest_family = int((families[1:] - families[:-1]).max())
        self.moves = level.scratch.array("moves", len(level.rows), np.int32)

    def arrays(self) -> dict[str, Any]:
        """Give what the kernels that move slots and words both take, by name."""
        names = "first_child", "child_starts", "branches", "moves", "most_children"
        return {name: getattr(self, name) for name in names}

    def heaviest(self) -> Ints:
        branch = np.zeros(len(self.n_children), np.int32)
        slots.heaviest_branches(self.first_child, self.known, branch)
        return branch

    def parents_of(self, children: Mask) -> Ints:
        passed = starts_of(children)[self.first_child]
        return (passed[1:] > passed[:-1]).nonzero()[0]

    def partition(self, source: Ints, target: Ints, parents: Ints) -> Partition:
        """Make the kernel with which this thread deals these parents' words."""
        spare = self.level.scratch.array(get_ident(), self.largest_family + 1, np.int64)
        return Partition(
            source, target, parents, spare, starts=self.level.starts, n_shared=self.n_shared,
            **self.arrays(),
        )  # fmt: skip

    def children(self, scratch: Scratch) -> Level:
        level = self.level
        origin = np.repeat(level.origin, self.n_children)
        below = Level(level.depth + 1, self.child_starts, origin, level.criterion, scratch)
        if not self.shares:
            below.unweighted, below.xlogx_table = level.unweighted, level.xlogx_table
        level.run(
            slots.move_slots, rows=level.rows, targets=level.targets, known=self.known,
            new_rows=below.rows, new_sizes=below.sizes, new_targets=below.targets, **self.arrays(),
        )  # fmt: skip
        level.criterion.sum_up(below)
        return below
