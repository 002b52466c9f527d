"""A tree's nodes as flat, read-only arrays, and the walks over them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from treeprune.kernels import walks
from treeprune.outcomes.follow_up import FollowUp
from treeprune.settings.methods import METHODS
from treeprune.support.arrays import Floats, Ints, Mask, ranges, starts_of
from treeprune.support.sparse import Matrix, concatenated

# In place of a branch: the row enters every branch, by their shares of the training weight.
SHARED = -1
# In place of the gaps' branch: training had none here, so they go where unseen categories go.
NO_GAPS = -2
# The threshold of a split that only asks whether the value is known.
ANY_VALUE = float(np.finfo(np.float64).max)

# What can stop growth at a node. Inner nodes have the first.
STOPS = (
    "",
    "pure",
    "empty",
    "too small",
    "max depth",
    "no split",
    "no gain",
    "fit",
    "not significant",
)

_RAGGED = ("codes", "code_branches")
_AS_LEAF = {
    "n_children": 0, "column": -1, "threshold": np.nan, "gap": NO_GAPS, "fallback": 0,
    "n_values": 0, "n_codes": 0,
}  # fmt: skip
_WHOLES = [name for name in _AS_LEAF if name != "threshold"]
_WHOLES_AS_LEAF = np.array([[_AS_LEAF[name]] for name in _WHOLES], np.int32)


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes in breadth-first order, so that siblings are neighbours and follow their parent."""

    # Given in growth and kept through pruning. Everything else refers to nodes by index.
    ids: Ints
    n_children: Ints
    column: Ints
    # Values at or below it take branch 0. NaN in leaves and categorical splits.
    threshold: Floats
    gap: Ints
    # The branch of a category that the split does not list.
    fallback: Ints
    # The distinct values that the split had to choose among.
    n_values: Ints
    # Each categorical split lists this many codes, in rising order, with their branches.
    n_codes: Ints
    codes: Ints
    code_branches: Ints
    reason: Ints
    weight: Floats
    # What these columns are is the outcome's business. Counts of many classes may be sparse.
    stats: Matrix
    # Class probabilities or values to predict, where they are not simply those of `stats`.
    estimates: Floats | None = None
    # In ctree: a split's p-value or, at a leaf that was tested, the least. Otherwise NaN.
    p_values: Floats | None = None
    # In survival, the training times by leaf. `collapse` keeps them, and `take` cannot.
    follow_up: FollowUp | None = None

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.setflags(False)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def is_leaf(self) -> Mask:
        return self.column < 0

    @cached_property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.is_leaf))

    @cached_property
    def first_child(self) -> Ints:
        return (starts_of(self.n_children)[:-1] + 1).astype(np.int32)

    @cached_property
    def parent(self) -> Ints:
        """-1 at the root."""
        return np.repeat(np.arange(-1, len(self), dtype=np.int32), np.insert(self.n_children, 0, 1))

    @cached_property
    def depth(self) -> Ints:
        return self.sum_down(np.ones(len(self))).astype(np.int32) - 1

    @cached_property
    def code_starts(self) -> Ints:
        return starts_of(self.n_codes)

    @cached_property
    def gap_branch(self) -> Ints:
        """Where a gap goes, whether or not training had any."""
        return np.where(self.gap == NO_GAPS, self.fallback, self.gap)

    def widest_leaves(self) -> list[int]:
        """List the indices of the leaves, from the most training weight to the least."""
        leaves = np.flatnonzero(self.is_leaf)
        return leaves[np.argsort(-self.weight[leaves], kind="stable")].tolist()

    def branch_shares(self) -> list[float]:
        """Work out each node's share of a row that its parent shares out."""
        return (self.weight / self.weight[np.maximum(self.parent, 0)]).tolist()

    def reason_names(self, at: Ints | slice = slice(None)) -> list[str]:
        return np.array(leaf_reasons(), object)[self.reason[at]].tolist()

    def routing_arrays(self) -> dict[str, Any]:
        """Give the arrays that a Router takes, by name."""
        names = (
            "column",
            "threshold",
            "weight",
            "fallback",
            "first_child",
            "n_children",
            "code_starts",
        )
        return {name: getattr(self, name) for name in (*names, *_RAGGED)} | {"gap": self.gap_branch}

    def sum_up(self, values: Floats | Ints | Mask) -> Floats:
        """Sum the values over each node's subtree."""
        sums = np.array(values, np.float64, order="C")
        walks.sum_up(self.parent, sums.reshape(len(self), -1))
        return sums

    def sum_down(self, values: Floats | Mask) -> Floats:
        """Sum the values along each node's path from the root."""
        sums = np.array(values, np.float64, order="C")
        walks.sum_down(self.parent, sums.reshape(len(self), -1))
        return sums

    def max_up(self, values: Floats) -> Floats:
        """Find the largest value in each node's subtree."""
        largest = values.astype(np.float64)
        walks.max_up(self.parent, largest)
        return largest

    def sum_leaves(self, values: Floats | Mask) -> Floats:
        """Sum the values over the leaves of each node's subtree."""
        return self.sum_up(np.where(self.is_leaf, values, 0.0))

    def sum_children(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.parent[1:], values[1:], len(self)).astype(np.float64, copy=False)

    def below(self, marked: Mask) -> Mask:
        """Mark the nodes that have a marked ancestor."""
        return np.asarray(self.sum_down(marked) > marked)

    def collapse(self, cut: Mask, reason: str) -> "Nodes":
        """Make leaves of these nodes."""
        cut = cut & ~self.is_leaf
        is_kept = ~self.below(cut)
        pruned = self.take(np.flatnonzero(is_kept), cut[is_kept], reason)
        if self.follow_up is None:
            return pruned
        new_index = np.where(is_kept & (cut | self.is_leaf), np.cumsum(is_kept) - 1.0, 0)
        leaves = self.sum_down(new_index).astype(np.int64)[self.follow_up.node]
        return pruned.replace(follow_up=self.follow_up._replace(node=leaves))

    def take(self, indices: Ints, cut: Mask | None = None, reason: str = "") -> "Nodes":
        """Take these nodes, which must form a tree, with the `cut` ones made leaves."""
        arrays = {
            name: array[indices] for name, array in self._arrays().items() if name not in _RAGGED
        }
        if cut is not None:
            for name, value in (_AS_LEAF | {"reason": leaf_reasons().index(reason)}).items():
                arrays[name][cut] = value
        listed = ranges(self.code_starts[indices], arrays["n_codes"])
        return Nodes(**arrays, codes=self.codes[listed], code_branches=self.code_branches[listed])

    def spliced(self, source: Ints) -> tuple[Ints, Ints]:
        """Lay out the tree in which each position holds its source's split, or none if -1.

        Returns the positions that remain, breadth first, and the node that each holds.
        """
        held = np.where(source < 0, np.arange(len(self)), source)
        n_children = np.where(source < 0, 0, self.n_children[held])
        levels: list[Ints] = [np.zeros(1, np.int64)]
        while len(last := levels[-1]):
            levels.append(ranges(self.first_child[held[last]], n_children[last]))
        positions = np.concatenate(levels)
        return positions, held[positions]

    def replace(self, **changes: Any) -> "Nodes":
        return replace(self, **changes)

    @staticmethod
    def concatenate(parts: Sequence["Nodes"]) -> "Nodes":
        names = parts[0]._arrays()
        joined: dict[str, Any] = {
            n: np.concatenate([vars(p)[n] for p in parts]) for n in names if n != "stats"
        }
        return Nodes(**joined, stats=concatenated([part.stats for part in parts]))

    def _arrays(self) -> dict[str, Any]:
        return {name: array for name in _FIELDS if (array := getattr(self, name)) is not None}


_FIELDS = [field.name for field in fields(Nodes) if field.name != "follow_up"]


def leaf_reasons() -> tuple[str, ...]:
    """List why a node can be a leaf: what stopped growth, or the method that cut it."""
    return (*STOPS, *METHODS)


def blank_splits(count: int) -> dict[str, Any]:
    """Make the split arrays of this many leaves, to be filled in."""
    wholes = _WHOLES_AS_LEAF.repeat(count, axis=1)
    return dict(zip(_WHOLES, wholes, strict=True), threshold=np.full(count, np.nan))
