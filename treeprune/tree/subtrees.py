"""A tree's best prunings by size, given what each node would lose as a leaf."""

import numpy as np

from treeprune.kernels import walks
from treeprune.kernels.knapsack import Knapsack
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.nodes import Nodes

# Strengths this close are one step of a pruning path.
ROUNDING = 1 + 1e-9


def weakest_links(nodes: Nodes, as_leaf: Floats) -> Floats:
    """The cost per leaf at which each node is cut: 0 for leaves, and never above its parent's."""
    saving = as_leaf - nodes.sum_children(as_leaf)
    saving[abs(saving) <= 1e-11 * as_leaf] = 0  # rounding
    return np.asarray(walks.weakest_links(nodes.parent, saving))


def breakpoints(strength: Floats) -> Floats:
    """Zero, and each strength at which the tree shrinks."""
    values = np.unique(np.append(strength, 0))
    return values[np.append(values[1:] > values[:-1] * ROUNDING, True)]


def path_sums(nodes: Nodes, strength: Floats, values: Floats, probes: Floats) -> Floats:
    """The sum of `values` over the leaves of the tree that each rising probe leaves.

    A node is cut at its `strength`, which never exceeds its parent's.
    """
    inner = np.flatnonzero(~nodes.is_leaf)
    added = (nodes.sum_children(values) - values)[inner]
    cut_at = np.searchsorted(probes * ROUNDING, strength[inner])
    standing = np.cumsum(np.bincount(cut_at, added, len(probes) + 1)[::-1])[::-1]
    return np.asarray(np.maximum(values[0] + standing[1:], 0))


def allot_leaves(nodes: Nodes, as_leaf: Floats, most: int) -> Ints:
    """The leaves under each node in the cheapest pruning with at most so many; 0 if cut off.

    Of equally cheap prunings, the smallest is taken.
    """
    widths = np.minimum(nodes.sum_up(nodes.is_leaf), most).astype(np.int64)
    knapsack = Knapsack(nodes, np.ascontiguousarray(as_leaf), widths)
    costs = knapsack.costs()
    return np.asarray(knapsack.allot(np.argmax(costs <= costs.min() * (1 + 1e-11)) + 1))
