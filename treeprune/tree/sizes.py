"""A tree's best prunings by size, given what each node would lose as a leaf."""

import numpy as np

from treeprune.arrays import Floats, Ints
from treeprune.kernels import walks
from treeprune.kernels.knapsack import Knapsack
from treeprune.tree.nodes import Nodes


def weakest_links(nodes: Nodes, as_leaf: Floats) -> Floats:
    """The cost per leaf at which each node is cut: 0 for leaves, and never above its parent's."""
    saving = as_leaf - nodes.sum_children(as_leaf)
    saving[abs(saving) <= 1e-11 * as_leaf] = 0  # rounding
    return np.asarray(walks.weakest_links(nodes.parent, saving))


def allot_leaves(nodes: Nodes, as_leaf: Floats, most: int) -> Ints:
    """The leaves under each node in the cheapest pruning with at most so many; 0 if cut off.

    Of equally cheap prunings, the smallest is taken.
    """
    widths = np.minimum(nodes.sum_up(nodes.is_leaf), most).astype(np.int64)
    knapsack = Knapsack(nodes, np.ascontiguousarray(as_leaf), widths)
    costs = knapsack.costs()
    return np.asarray(knapsack.allot(np.argmax(costs <= costs.min() * (1 + 1e-11)) + 1))
