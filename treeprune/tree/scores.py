"""Scores a tree, or each of its nodes, on some rows."""

from typing import Self

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.outcomes import OUTCOMES
from treeprune.outcomes.base import NodeLosses
from treeprune.outcomes.scores import Pool, Score
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.routing import predict, route


class Summary(Struct):
    """A tree's size, and its score on each part of the rows."""

    depth: int
    nodes: int
    leaves: int
    scores: dict[Part, Score]

    @classmethod
    def of(cls, tree: Model, scores: dict[Part, Score]) -> Self:
        return cls(tree.depth, tree.n_nodes, tree.n_leaves, scores)

    @property
    def held_out(self) -> Score | None:
        """The score that estimates how the tree does on new rows."""
        return self.scores.get(Part.TEST) or self.scores.get(Part.CROSS_VALIDATED)


def score(tree: Model, data: Dataset, *, detail: bool = False) -> Score:
    """Work out the main figures and, with `detail`, those that take longer."""
    if not data.weights.any():
        return Score(len(data), 0)
    return tree.outcome.score(predict(tree, data.values), data, detail)


def row_losses(tree: Model, data: Dataset, loss: Loss) -> Floats:
    """Work out each row's loss, times its weight."""
    return data.weights * tree.outcome.row_losses(predict(tree, data.values), data, loss)


def losses_on(tree: Model, data: Dataset, loss: Loss = "errors", unit: float = 1.0) -> NodeLosses:
    """Total what each node loses as a leaf. A shared row counts in each branch, by its share."""
    return tree.outcome.losses_on(data, route(tree.nodes, data.values), loss, unit)


def recounted(tree: Model, data: Dataset) -> Model:
    """Keep the tree's splits, and take its statistics from these rows."""
    weight, stats = tree.counted.recount(data, route(tree.nodes, data.values))
    nodes = tree.nodes.replace(weight=weight, stats=stats, p_values=None)
    return followed(tree.with_nodes(nodes), data)


def followed(tree: Model, data: Dataset) -> Model:
    """Give the leaves the survival times of these training rows, if they have any."""
    if data.durations is None:
        return tree
    follow_up = tree.counted.follow_up_of(data, route(tree.nodes, data.values))
    return tree.with_nodes(tree.nodes.replace(follow_up=follow_up))


def pooled(scores: list[Score], data: Dataset, repeats: int) -> Score:
    """Make one score from those of folds that covered the data `repeats` times."""
    scores = [score for score in scores if score.weight]

    result = OUTCOMES[data.schema.task].pooled(Pool(scores, repeats), data)
    by_fold = [headline for score in scores if (headline := score.headline) is not None]
    result.folds = len(scores) // repeats
    result.spread = float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else None
    return result


def node_figures(tree: Model, data: Dataset) -> dict[str, Floats]:
    return tree.outcome.node_figures((data, route(tree.nodes, data.values)))
