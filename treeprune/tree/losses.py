"""What each node would lose as a leaf, on its training rows or on others."""

from dataclasses import dataclass

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.kernels import walks
from treeprune.settings.run import Loss
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes, class_totals
from treeprune.tree.routing import descend, route
from treeprune.tree.subtrees import weakest_links


@dataclass(frozen=True)
class NodeLosses:
    """By node, over the rows that reach it: their weight, their loss, and its square."""

    weight: Floats
    loss: Floats
    # For standard errors.
    squares: Floats


def outcome_losses(
    loss: Loss, target: Target, outputs: Floats, support: Floats, entry: Ints, predicted: Ints,
    actual: Ints,
) -> Floats:  # fmt: skip
    """The loss of each pair of an entry in `outputs`, which predicts a class, and a true class."""
    n_classes = len(target.classes)
    if loss in ("errors", "impurity"):
        if not target.costs:
            return (predicted != actual).astype(np.float64)
        return np.vstack([target.costs, np.ones(n_classes)])[actual, predicted]
    chance = np.where(actual < n_classes, outputs[entry, np.minimum(actual, n_classes - 1)], 0)
    if loss == "brier":
        return np.maximum(np.einsum("ij,ij->i", outputs, outputs)[entry] - 2 * chance + 1, 0)
    # One more row, spread evenly over the classes, keeps every chance above zero.
    rows = support[entry]
    return -np.log((rows * chance + 1 / n_classes) / (rows + 1))


def training_losses(tree: Model, loss: Loss = "errors") -> Floats:
    """From the nodes' own statistics. In regression every loss is the SSE."""
    nodes = tree.nodes
    if not tree.classifies:
        return nodes.stats[:, 1] + nodes.weight * (nodes.stats[:, 0] - tree.outputs[:, 0]) ** 2
    if loss == "impurity":
        return impurities(tree)
    if loss == "errors" and not tree.schema.target.costs:
        return np.maximum(nodes.weight - nodes.stats[np.arange(len(nodes)), tree.labels], 0)
    return _class_losses(tree, nodes.stats, loss).loss


def losses_on(tree: Model, data: Dataset, loss: Loss = "errors", scale: float = 1.0) -> NodeLosses:
    """A row that is shared among branches counts in each, by its share.

    Regression errors are measured in units of `scale`.
    """
    nodes = tree.nodes
    if tree.classifies:
        return _class_losses(tree, class_counts(nodes, data), loss)
    weight, sums = np.zeros(len(nodes)), np.zeros((len(nodes), 2))
    values = tree.outputs[:, 0] / scale
    for pieces in route(nodes, data.values):
        weights = data.weights[pieces.rows] * pieces.shares
        weight += np.bincount(pieces.leaves, weights, len(nodes))
        targets = data.targets[pieces.rows] / scale
        walks.add_squared_errors(nodes.parent, values, pieces.leaves, targets, weights, sums)
    return NodeLosses(nodes.sum_up(weight), sums[:, 0].copy(), sums[:, 1].copy())


def class_counts(nodes: Nodes, data: Dataset) -> Floats:
    """The weight that reaches each node, by class. Unknown classes fill one more column."""
    width = data.schema.n_classes + 1
    counts = np.zeros(len(nodes) * width)
    for pieces in route(nodes, data.values):
        cells = pieces.leaves * width + data.labels[pieces.rows]
        np.add.at(counts, cells, data.weights[pieces.rows] * pieces.shares)
    walks.sum_up(nodes.parent, counts.reshape(-1, width))
    return counts.reshape(-1, width)


def recounted(nodes: Nodes, data: Dataset) -> Nodes:
    """The same splits, with the statistics of these rows. No split may share a row."""
    if data.schema.n_classes:
        counts = np.ascontiguousarray(class_counts(nodes, data)[:, :-1])
        return nodes.replace(stats=counts, weight=class_totals(counts))
    leaves, origin = descend(nodes, data.values).astype(np.int64), data.targets[0]
    weight, shift = (
        nodes.sum_up(np.bincount(leaves, amounts, len(nodes)))
        for amounts in (data.weights, data.weights * (data.targets - origin))
    )
    means, sums = origin + shift / np.where(weight, weight, 1), np.zeros((len(nodes), 2))
    targets, weights = np.ascontiguousarray(data.targets), np.ascontiguousarray(data.weights)
    walks.add_squared_errors(nodes.parent, means, leaves, targets, weights, sums)
    return nodes.replace(stats=np.column_stack([means, sums[:, 0]]), weight=weight)


def _class_losses(tree: Model, counts: Floats, loss: Loss) -> NodeLosses:
    node, actual = np.nonzero(counts)
    weights = counts[node, actual]
    each = outcome_losses(
        loss, tree.schema.target, tree.outputs, tree.nodes.weight, node, tree.labels[node], actual
    )
    weight, total, squares = (
        np.bincount(node, weights * each**power, len(counts)).astype(np.float64)
        for power in range(3)
    )
    return NodeLosses(weight, total, squares)


def cost_weights(target: Target, totals: Floats) -> Floats:
    """Costs as class weights: what missing each class costs, scaled to keep the total weight."""
    miss_costs = np.sum(target.costs, axis=1) if target.costs else np.zeros(len(totals))
    if not miss_costs @ totals:
        return np.ones(len(totals))
    # A class that costs nothing to miss keeps a trace of weight, so that shares stay defined.
    return np.maximum(miss_costs * totals.sum() / (miss_costs @ totals), 1e-9)


def costed_counts(tree: Model) -> Floats:
    """The class counts as growth saw them, which is with costs as class weights."""
    counts, target = tree.nodes.stats, tree.schema.target
    return counts * cost_weights(target, counts[0]) if target.costs else counts


def minority_weights(tree: Model) -> tuple[Floats, Floats]:
    """The n and e of the count-based methods: each node's weight, and that outside its majority."""
    counts = costed_counts(tree)
    weights = class_totals(counts)
    return weights, np.maximum(weights - counts.max(axis=1), 0)


def link_strengths(tree: Model, loss: Loss = "errors") -> Floats:
    """The alpha, in loss per row per leaf, at which cost-complexity pruning cuts each node."""
    return weakest_links(tree.nodes, training_losses(tree, loss)) / float(tree.nodes.weight[0])


def impurities(tree: Model) -> Floats:
    """Each node's weight times its impurity, by the criterion that grew the tree."""
    if not tree.classifies:
        return tree.nodes.stats[:, 1].copy()
    counts = costed_counts(tree)
    node, label = np.nonzero(counts)
    weights = counts[node, label]
    shares = weights / np.bincount(node, weights)[node]
    each = -np.log2(shares) if tree.recipe.criterion == "entropy" else 1 - shares
    return np.bincount(node, weights * each, len(counts)).astype(np.float64)


def split_gains(tree: Model) -> Floats:
    """The fall in weighted impurity at each split."""
    impurity = impurities(tree)
    return np.where(
        tree.nodes.is_leaf, 0, np.maximum(impurity - tree.nodes.sum_children(impurity), 0)
    )
