"""Choosing a split by what it leads to: try a few, finish each greedily, keep the cheapest."""

import numpy as np

from treeprune.growing.distilled.objectives import Objective
from treeprune.growing.engine import grow_below
from treeprune.growing.level import Division, Level, Ratings
from treeprune.growing.presorted import Presorted
from treeprune.growing.search import Splits
from treeprune.growing.splitter import Splitter
from treeprune.kernels import walks
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.history import Recipe

# A trial goes this many levels below its node.
_HORIZON = 4


class PricedSplitter(Splitter):
    """Greedy growth that leaves a node alone once it loses too little to pay for a leaf."""

    splits_at_zero_gain = False

    def __init__(
        self, table: Presorted, recipe: Recipe, objective: Objective, least_loss: float
    ) -> None:
        super().__init__(table, recipe)
        self.losses, self.least_loss = objective.grown_losses, least_loss * objective.unit
        self.last_depth = np.inf
        self.emphasis = objective.weights  # they may be whole, but count no rows

    def too_small(self, level: Level) -> Mask:
        slight = self.losses(level.size, level.stats) <= self.least_loss
        return super().too_small(level) | slight | (level.depth >= self.last_depth)


class LookAhead(PricedSplitter):
    """`price` is the loss that a leaf must save."""

    rates_all = True

    def __init__(
        self, table: Presorted, recipe: Recipe, objective: Objective, price: float, tries: int
    ) -> None:
        # It grows a little further than the price allows, to leave the last pruning a choice.
        # Its trials stop early, since a split seldom saves half of a node's loss.
        super().__init__(table, recipe, objective, price / 2)
        self.price, self.tries = price * objective.unit, tries
        self.greedy = PricedSplitter(table, recipe, objective, 2 * price)
        self.greedy.orderings = 4

    def priorities(self, level: Level, ratings: Ratings) -> tuple[Floats, Floats]:
        gains, everyone = ratings.gains, np.arange(len(level))
        priorities = np.full(gains.shape, -1.0)
        as_leaf = self.losses(level.size, level.stats) + self.price
        self.greedy.last_depth = level.depth + _HORIZON
        for rank, columns in enumerate(np.argsort(-gains, axis=0, kind="stable")[: self.tries]):
            nodes = np.flatnonzero(gains[columns, everyone] > ratings.tolerance)
            if not len(nodes):
                break
            saving = as_leaf[nodes] - self._costs(level, ratings, nodes, columns[nodes])
            # Among equal savings, the larger gain wins.
            priorities[columns[nodes], nodes] = np.maximum(saving, 0) + 1e-6 * self.price / (
                1 + rank
            )
        return priorities, np.zeros(len(level))

    def _costs(self, level: Level, ratings: Ratings, nodes: Ints, columns: Ints) -> Floats:
        """Cost each node's best pruning, in loss and leaves, if it is split on this column."""
        chosen = np.full(len(level), -1)
        chosen[nodes] = columns
        splits = Splits(level)
        splits.settle(level, ratings, chosen, self)
        division = Division(level, splits.n_children, splits.branches)
        below, _ = grow_below(
            division.children(self.greedy.scratch), ratings.lists.copy(), self.greedy, division
        )
        # Under one more root, the nodes and all below them are a tree like any other.
        top = 1 + len(nodes)
        n_children = np.concatenate([[1, len(nodes)], np.full(len(nodes), 2), below.n_children])
        parent = np.repeat(np.arange(-1, top + len(below), dtype=np.int32), n_children)
        as_leaf = np.append(
            np.full(top, np.inf), self.losses(below.weight, np.asarray(below.stats)) + self.price
        )
        as_split = np.append(np.zeros(top), np.where(below.is_leaf, np.inf, 0))
        walks.cheapest_subtrees(parent, as_leaf, as_split)
        return as_split[1:top]
