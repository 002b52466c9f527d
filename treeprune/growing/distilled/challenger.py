"""A plain pruned tree, which replaces the student where it is clearly better.

An ensemble blurs exact rules and learns little from a handful of rows. A plain tree does neither.
"""

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.profile import sampled_rows
from treeprune.data.resampling import Resampler
from treeprune.growing.distilled.objectives import Objective
from treeprune.growing.greedy import grow_each
from treeprune.tree import path
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes
from treeprune.tree.scores import row_losses
from treeprune.tree.subtrees import ROUNDING, link_strengths

_FOLDS, _FEW_ROWS, _MOST_ROWS = 5, 30, 30_000


def challenger(student: Model, data: Dataset, objective: Objective) -> Nodes | None:
    """Find a plain tree whose held-out loss and size beat the student's, on its training rows."""
    recipe, loss = student.recipe, student.recipe.loss
    data = data.take(np.unique(sampled_rows(len(data), _MOST_ROWS)))
    folds = Resampler(data).folds(_FOLDS if len(data) > _FEW_ROWS else len(data), recipe.seed)
    if not folds:
        return None
    plain = structs.replace(recipe, algorithm="cart")
    trees = grow_each(data, plain, [np.arange(len(data)), *(fold.train for fold in folds)])
    tree = next(trees)
    strength = link_strengths(tree, loss)
    trials = (
        (trial, link_strengths(trial, loss), data.take(fold.held_out))
        for trial, fold in zip(trees, folds, strict=True)
    )
    sizes = path.choose(tree, strength, trials, loss, within=0)
    own = row_losses(student, data, loss).sum() / data.weights.sum()
    losses = np.append(sizes.held_out + sizes.standard_errors, own) / objective.row_unit
    leaves = np.append(sizes.leaves, student.n_leaves)
    costs = objective.cost(losses, leaves)
    if recipe.max_leaves:
        costs = np.where(leaves <= recipe.max_leaves, losses, np.inf)
    # Size alone must not win: the student has already weighed its own smaller trees.
    costs[:-1][sizes.held_out - 2 * sizes.standard_errors > own] = np.inf
    best = int(np.argmin(costs))
    if costs[best] >= costs[-1] or leaves[best] == 1:
        return None
    return tree.nodes.collapse(strength <= sizes.strengths[best] * ROUNDING, "fit")
