"""How each node does on the rows that reach it."""

from dataclasses import dataclass

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.support.arrays import Floats
from treeprune.tree.losses import class_counts, losses_on, training_losses
from treeprune.tree.model import Model


@dataclass(frozen=True)
class Figures:
    """By node. A row that is shared among branches counts in each, by its share."""

    weight: Floats
    # Accuracy or, in regression, RMSE. NaN where no row arrives.
    quality: Floats


def training_figures(tree: Model) -> Figures:
    """From the nodes' own statistics, so the training table is not needed."""
    if tree.classifies:
        return _accuracies(tree, tree.nodes.stats)
    return _errors(tree.nodes.weight, training_losses(tree))


def figures_on(tree: Model, data: Dataset) -> Figures:
    if tree.classifies:
        return _accuracies(tree, class_counts(tree.nodes, data))
    losses = losses_on(tree, data)
    return _errors(losses.weight, losses.loss)


def widest_leaves(tree: Model) -> list[int]:
    """The indices of the leaves, from the most training weight to the least."""
    leaves = np.flatnonzero(tree.nodes.is_leaf)
    return leaves[np.argsort(-tree.nodes.weight[leaves], kind="stable")].tolist()


def _accuracies(tree: Model, counts: Floats) -> Figures:
    weight = counts.sum(axis=1)
    return Figures(weight, _per_row(counts[np.arange(len(counts)), tree.labels], weight))


def _errors(weight: Floats, sse: Floats) -> Figures:
    return Figures(weight, np.sqrt(_per_row(sse, weight)))


def _per_row(totals: Floats, weight: Floats) -> Floats:
    return totals / np.where(weight > 0, weight, np.nan)
