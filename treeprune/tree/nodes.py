"""A tree's nodes as flat, read-only arrays, and the walks over them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from treeprune.kernels import walks
from treeprune.settings.run import METHODS
from treeprune.support.arrays import Floats, Ints, Mask, ranges, starts_of

# In place of a branch: the row enters every branch, by their shares of the training weight.
SHARED = -1
# In place of the gaps' branch: training had none here, so they go where unseen categories go.
NO_GAPS = -2
# The threshold of a split that only asks whether the value is known.
ANY_VALUE = float(np.finfo(np.float64).max)

# Why a node is a leaf: what stopped growth, or the method that cut it. Inner nodes have none.
REASONS = (
    "", "pure", "empty", "too small", "max depth", "no split", "no gain", "fit", *METHODS,
)  # fmt: skip

_RAGGED = ("codes", "code_branches")
_AS_LEAF = {
    "n_children": 0, "column": -1, "threshold": np.nan, "gap": NO_GAPS, "fallback": 0,
    "n_values": 0, "n_codes": 0,
}  # fmt: skip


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
    # Training weight by class or, in regression, the mean and the SSE.
    stats: Floats
    # Class probabilities or values to predict, where they are not simply those of `stats`.
    estimates: Floats | None = None

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False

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

    def sum_up(self, values: Floats | Ints | Mask) -> Floats:
        """For each node, the sum over its subtree."""
        sums = np.array(values, np.float64, order="C")
        walks.sum_up(self.parent, sums.reshape(len(self), -1))
        return sums

    def sum_down(self, values: Floats | Mask) -> Floats:
        """For each node, the sum along its path from the root."""
        sums = np.array(values, np.float64, order="C")
        walks.sum_down(self.parent, sums.reshape(len(self), -1))
        return sums

    def max_up(self, values: Floats) -> Floats:
        """For each node, the largest value in its subtree."""
        largest = values.astype(np.float64)
        walks.max_up(self.parent, largest)
        return largest

    def sum_leaves(self, values: Floats | Mask) -> Floats:
        """For each node, the sum over the leaves of its subtree."""
        return self.sum_up(np.where(self.is_leaf, values, 0.0))

    def sum_children(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.parent[1:], values[1:], len(self)).astype(np.float64, copy=False)

    def below(self, marked: Mask) -> Mask:
        """The nodes that have a marked ancestor."""
        return np.asarray(self.sum_down(marked) > marked)

    def collapse(self, cut: Mask, reason: str) -> "Nodes":
        """The tree with these nodes made leaves."""
        cut = cut & ~self.is_leaf
        kept = np.flatnonzero(~self.below(cut))
        return self.take(kept, cut[kept], reason)

    def take(self, indices: Ints, cut: Mask | None = None, reason: str = "") -> "Nodes":
        """These nodes, with the `cut` ones made leaves. The caller sees that they form a tree."""
        arrays = {
            name: array[indices] for name, array in self._arrays().items() if name not in _RAGGED
        }
        if cut is not None:
            for name, value in (_AS_LEAF | {"reason": REASONS.index(reason)}).items():
                arrays[name][cut] = value
        listed = ranges(self.code_starts[indices], arrays["n_codes"])
        return Nodes(**arrays, codes=self.codes[listed], code_branches=self.code_branches[listed])

    def spliced(self, source: Ints) -> tuple[Ints, Ints]:
        """The tree in which each position holds its source's split, or is a leaf if that is -1.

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
        return Nodes(**{name: np.concatenate([vars(p)[name] for p in parts]) for name in names})

    def _arrays(self) -> dict[str, Any]:
        return {name: array for name in _FIELDS if (array := getattr(self, name)) is not None}


_FIELDS = [field.name for field in fields(Nodes)]


def blank_splits(count: int) -> dict[str, Any]:
    """The split arrays of this many leaves, to be filled in."""
    return {
        name: np.full(count, value, np.float64 if name == "threshold" else np.int32)
        for name, value in _AS_LEAF.items()
    }


def class_totals(counts: Floats) -> Floats:
    """Each row's sum, added in class order as in growth, so that a saved tree keeps every bit."""
    return np.asarray(walks.row_sums(np.ascontiguousarray(counts)))
