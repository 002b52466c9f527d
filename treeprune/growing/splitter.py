"""What an algorithm tells the engine. The defaults are those of plain binary splitting."""

from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from treeprune.data.schema import MANY_LEVELS
from treeprune.growing.criteria import CRITERIA
from treeprune.growing.level import Level, Ratings
from treeprune.growing.presorted import Presorted, Sample
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.support.arrays import Floats, Mask, Scratch
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import Nodes


class Splitter:
    """Chooses the splits. The defaults are CART's, and other algorithms override them."""

    # Whether an impure node is split even when no split gains anything.
    splits_at_zero_gain = True
    # Whether the kernels apply C4.5's conditions and corrections, or ctree's.
    c45 = ctree = False
    # Whether every column needs its true gain, rather than only the best.
    rates_all = False
    # Whether ratings need the entropy of the branch weights.
    rates_split_info = False
    # How many of the largest classes each give an order in which to cut a column of many levels.
    orderings = 32

    def __init__(self, table: Presorted, recipe: Recipe) -> None:
        data = table.data
        self.table, self.recipe, self.scratch = table, recipe, Scratch()
        self.criterion = CRITERIA[recipe.criterion](data)
        self.multiway = ALGORITHMS[recipe.algorithm].multiway
        self.fractional = recipe.missing == "fractional"
        self.min_leaf = recipe.min_leaf
        # Less than two rows' weight is not split, or shared rows would be divided without end.
        lightest = float(np.min(data.weights, where=data.weights > 0, initial=1.0))
        self.min_split = max(recipe.min_split, 2 * recipe.min_leaf, 2 * lightest)
        self.charged = (table.n_codes > MANY_LEVELS) | np.array(
            [bool(column.pooled) for column in table.columns], bool
        )
        self.charged &= recipe.guard_levels and not self.c45
        self.charged &= self.multiway | ~table.is_ordered
        # The codes that a split lists, seen or not. Empty branches are kept as the textbooks draw
        # them, unless there could be thousands, and an ordered level goes with its neighbours.
        lists_all = table.n_codes <= MANY_LEVELS if self.multiway else table.is_ordered
        self.all_codes = np.where(lists_all, table.n_codes, 0)
        self.directions = np.array([column.direction for column in table.columns], np.int32)
        # Values closer than this are not cut apart.
        self.resolution = np.zeros(len(table.columns))

    def prepare(self, samples: list[Sample]) -> None:
        """Get ready to grow trees from these samples."""

    @cached_property
    def emphasis(self) -> Floats:
        """By row, the factor in its weight that stands for no further rows."""
        data = self.table.data
        if data.row_weights is None and not data.schema.target.counted_class_weights:
            return data.weights  # all ones, so a large table needs no second array
        return np.where(data.weights > 0, data.weights / np.maximum(data.counts, 1), 1.0)

    @cached_property
    def is_uneven(self) -> bool:
        """Whether weights in the search are anything but numbers of rows."""
        return self.criterion.cost_factors is not None or bool(np.any(self.emphasis != 1))

    def tolerance(self, level: Level) -> Floats:
        """Give each node's margin within which gains tie, so that rounding never decides."""
        return level.impurity * 1e-10

    def too_small(self, level: Level) -> Mask:
        """Mark the nodes that are not worth a search."""
        return level.size < self.min_split * (1 - 1e-9)

    def allowed(self, level: Level) -> Mask | bool:
        """Mark the columns that each node may split on: columns by nodes."""
        return True

    def priorities(self, level: Level, ratings: Ratings) -> tuple[Floats, Floats]:
        """Rank the columns, with -1 for those that cannot split, and give the tie margins."""
        return ratings.gains, ratings.tolerance

    def annotated(self, nodes: Nodes, level: Level) -> Nodes:
        """Add what else the algorithm records of a level's nodes."""
        return nodes

    def p_values(self, level: Level) -> Floats | None:
        """Give each column's p-value at each node, if the algorithm tests them."""
        return None

    def finish(self, nodes: Nodes, sample: Sample) -> Nodes:
        """Take a last step on each grown tree."""
        return nodes


def splitter_for(table: Presorted, recipe: Recipe) -> Splitter:
    return resolve_name(ALGORITHMS[recipe.algorithm].splitter)(table, recipe)
