"""A tree's best prunings by size, given what each node would lose as a leaf."""

import numpy as np

from treeprune.kernels import walks
from treeprune.kernels.knapsack import Knapsack
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes

# Strengths this close are one step of a pruning path.
ROUNDING = 1 + 1e-9


def weakest_links(nodes: Nodes, as_leaf: Floats) -> Floats:
    """Find the cost per leaf that cuts each node: 0 for leaves, and never above its parent's."""
    saving = as_leaf - nodes.sum_children(as_leaf)
    saving[abs(saving) <= 1e-11 * as_leaf] = 0  # rounding
    return np.asarray(walks.weakest_links(nodes.parent, saving))


def link_strengths(tree: Model, loss: Loss = "errors") -> Floats:
    """Find the alpha, in loss per row per leaf, at which cost-complexity pruning cuts each node."""
    as_leaf = protected_losses(tree, tree.outcome.training_losses(loss))
    return np.where(tree.protected, np.inf, weakest_links(tree.nodes, as_leaf) / tree.root.weight)


def protected_losses(tree: Model, as_leaf: Floats) -> Floats:
    """Make each protected split save more than all others do, so that it is cut after them."""
    if not tree.protected.any():
        return as_leaf
    return as_leaf + tree.nodes.sum_up(tree.protected) * 2 * (abs(as_leaf).max() or 1)


def breakpoints(strength: Floats) -> Floats:
    """List zero, and each strength at which the tree shrinks."""
    values = np.unique(np.append(strength[strength < np.inf], 0))
    return values[np.append(values[1:] > values[:-1] * ROUNDING, True)]


def path_sums(nodes: Nodes, strength: Floats, values: Floats, probes: Floats) -> Floats:
    """Sum `values` over the leaves of the tree that each rising probe leaves.

    A node is cut at its `strength`, which never exceeds its parent's, unless that is infinite.
    """
    inner = np.flatnonzero(~nodes.is_leaf)
    added = (nodes.sum_children(values) - values)[inner]
    cut_at = np.searchsorted(probes * ROUNDING, strength[inner])
    cut_at[strength[inner] == np.inf] = len(probes)
    standing = np.cumsum(np.bincount(cut_at, added, len(probes) + 1)[::-1])[::-1]
    return np.asarray(np.maximum(values[0] + standing[1:], 0))


def allot_leaves(nodes: Nodes, as_leaf: Floats, most: int) -> Ints:
    """Count each node's leaves in the cheapest pruning with at most so many; 0 if cut off.

    Of equally cheap prunings, the smallest is taken.
    """
    widths = np.minimum(nodes.sum_up(nodes.is_leaf), most).astype(np.int64)
    knapsack = Knapsack(nodes.first_child, nodes.n_children, np.ascontiguousarray(as_leaf), widths)
    costs = knapsack.costs()
    return np.asarray(knapsack.allot(np.argmax(costs <= costs.min() * (1 + 1e-11)) + 1))


def cut_back(tree: Model, leaves: int) -> Model:
    """Prune the tree to about this size, by its impurity."""
    if tree.n_leaves <= leaves:
        return tree
    strength = link_strengths(tree, "impurity")
    strongest = np.argsort(-strength, kind="stable")
    reached = np.cumsum(np.maximum(tree.nodes.n_children[strongest] - 1, 0)) + 1
    return tree.collapse(strength <= strength[strongest[np.argmax(reached > leaves)]], "ccp")
