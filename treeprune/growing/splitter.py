"""What an algorithm tells the engine. The defaults are those of plain binary splitting."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treeprune.data.preprocessing import unit_weight
from treeprune.data.schema import MANY_LEVELS
from treeprune.growing.presorted import Presorted, Sample
from treeprune.support.arrays import Floats, Mask, Scratch
from treeprune.tree.history import Recipe
from treeprune.tree.losses import cost_weights
from treeprune.tree.nodes import Nodes

if TYPE_CHECKING:
    from treeprune.growing.level import Level
    from treeprune.growing.search import Ratings


class Splitter:
    # A branch for each category, rather than two subsets.
    multiway = False
    # Whether an impure node is split even when no split gains anything.
    splits_at_zero_gain = True
    # Whether the kernels apply C4.5's conditions and corrections.
    c45 = False
    # Whether every column needs its true gain, rather than only the best.
    rates_all = False
    # Whether ratings need the entropy of the branch weights.
    rates_split_info = False

    def __init__(self, table: Presorted, recipe: Recipe) -> None:
        data = table.data
        self.table, self.recipe, self.n_classes = table, recipe, data.schema.n_classes
        self.scratch = Scratch()
        self.entropy = recipe.criterion == "entropy"
        self.fractional = recipe.missing == "fractional"
        self.unit = unit_weight(data.weights)
        self.min_leaf = recipe.min_leaf
        # Less than two rows' weight is not split, or shared rows would be divided without end.
        self.min_split = max(recipe.min_split, 2 * recipe.min_leaf, 2 * self.unit)
        self.charged = (table.n_codes > MANY_LEVELS) | np.array(
            [bool(column.pooled) for column in table.columns], bool
        )
        self.charged &= recipe.guard_levels and not self.c45
        # Values closer than this are not cut apart.
        self.resolution = np.zeros(len(table.columns))

    @cached_property
    def cost_factors(self) -> Floats | None:
        """What each class's weight is multiplied by in the search, if mistakes have costs."""
        data = self.table.data
        if not (self.n_classes and data.schema.target.costs):
            return None
        totals = np.bincount(data.labels, data.weights, self.n_classes).astype(np.float64)
        return cost_weights(data.schema.target, totals)

    def prepare(self, samples: list[Sample]) -> None:
        """Called before trees are grown from these samples."""

    def tolerance(self, level: "Level") -> Floats:
        """Gains closer than this are tied, so that rounding never decides."""
        return level.impurity * 1e-10

    def too_small(self, level: "Level") -> Mask:
        """The nodes that are not worth a search."""
        return level.size < self.min_split * (1 - 1e-9)

    def allowed(self, level: "Level") -> Mask | bool:
        """The columns that each node may split on: columns by nodes."""
        return True

    def priorities(self, level: "Level", ratings: "Ratings") -> tuple[Floats, Floats]:
        """What columns are chosen by, or -1 if they cannot be, and each node's tie margin."""
        return ratings.gains, level.tolerance

    def finish(self, nodes: Nodes, sample: Sample) -> Nodes:
        """A last step on each grown tree."""
        return nodes
