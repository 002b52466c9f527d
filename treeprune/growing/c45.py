"""C4.5 as Weka's J48 grows it: the best gain ratio among the columns of at least average gain."""

import numpy as np

from treeprune.growing.level import Level, Ratings
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.support.arrays import Floats, Mask
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import ANY_VALUE, Nodes

SMALL = 1e-6
RESOLUTION = 1e-5
# J48's resolution would blind it to a column whose whole range is below this.
TINY_RANGE = 1e-3
# A column with at least this many levels per row does not count towards the average gain.
MANY_LEVELS_PER_ROW = 0.3


class C45(Splitter):
    c45 = rates_all = rates_split_info = True
    # Columns by trees: whether a column's gain counts towards the average.
    averaged: Mask

    def __init__(self, table: Presorted, recipe: Recipe) -> None:
        super().__init__(table, recipe)
        low, high = np.fmin.reduce(table.values, axis=1), np.fmax.reduce(table.values, axis=1)
        self.resolution = np.where(high >= low + TINY_RANGE, RESOLUTION, 0.0)

    def prepare(self, samples: list[Sample]) -> None:
        rows = np.array([sample.weights.sum() for sample in samples])
        many = self.table.n_codes[:, None] >= MANY_LEVELS_PER_ROW * rows
        self.averaged = ~many | many.all(axis=0)

    def tolerance(self, level: Level) -> Floats:
        return SMALL * level.weight

    def priorities(self, level: Level, ratings: Ratings) -> tuple[Floats, Floats]:
        gains, valid = ratings.gains, ratings.gains >= 0
        counted = valid & self.averaged[:, level.origin]
        with np.errstate(divide="ignore", invalid="ignore"):
            average = np.sum(gains, axis=0, where=counted) / np.sum(counted, axis=0)
            ratios = gains / ratings.split_infos
        eligible = valid & (gains >= average - 0.001 * level.weight) & (ratios > SMALL)
        return np.where(eligible, ratios, -1), np.full(len(level), SMALL)

    def finish(self, nodes: Nodes, sample: Sample) -> Nodes:
        """Drop the subtrees that save no training errors, and move cuts onto real values."""
        factors, counts = self.criterion.cost_factors, np.asarray(nodes.stats)
        counts = counts if factors is None else counts * factors
        errors = counts.sum(axis=1) - counts.max(axis=1)
        nodes = nodes.collapse(nodes.sum_leaves(errors) >= errors - 0.001, "no gain")
        threshold = nodes.threshold.copy()
        numeric = threshold < ANY_VALUE
        for column in np.unique(nodes.column[numeric]):
            values = np.sort(self.table.values[column][sample.rows])
            mine = numeric & (nodes.column == column)
            threshold[mine] = values[np.searchsorted(values, threshold[mine], "right") - 1]
        return nodes.replace(threshold=threshold)
