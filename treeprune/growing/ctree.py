"""Conditional inference trees: split on the column least likely to be independent of the target."""

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.criteria import SquaredError
from treeprune.growing.independence import Tests, independence_tests
from treeprune.growing.level import Criterion, Level, Ratings
from treeprune.growing.presorted import Presorted
from treeprune.growing.splitter import Splitter
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import STOPS, Nodes

_SIGNIFICANCE = 0.05
# If the best column has no split that is allowed, the next is tried.
_TRIES = 2
# Smaller p-values are tied, and the larger statistic wins.
_LEAST_P = 1.5e-154


class Ctree(Splitter):
    rates_all = ctree = True

    def __init__(self, table: Presorted, recipe: Recipe) -> None:
        super().__init__(table, recipe)
        self.charged[:] = False  # the test already allows for a column's levels
        self.significance = recipe.significance or _SIGNIFICANCE
        self.scores = self.criterion = _Scores(self.criterion, table.data)
        self._tested: tuple[Level, Tests] | None = None

    def tests(self, level: Level) -> Tests:
        if self._tested is None or self._tested[0] is not level:
            is_open = ~self.too_small(level) & (level.impurity > 0)
            targets = self.scores.of(level)
            self._tested = level, independence_tests(self, level, is_open, targets)
        return self._tested[1]

    def p_values(self, level: Level) -> Floats:
        return self.tests(level).p_values

    def allowed(self, level: Level) -> Mask:
        tests = self.tests(level)
        return (_ranks(tests) < _TRIES) & (tests.p_values < self.significance)

    def priorities(self, level: Level, ratings: Ratings) -> tuple[Floats, Floats]:
        is_possible = self.allowed(level) & (ratings.gains >= 0)
        return np.where(is_possible, _TRIES - _ranks(self.tests(level)), -1.0), np.zeros(len(level))

    def annotated(self, nodes: Nodes, level: Level) -> Nodes:
        """Record each split's p-value or, at a leaf that was tested, the least."""
        if not (self._tested and self._tested[0] is level):
            return nodes.replace(p_values=np.full(len(level), np.nan))
        by_column = self.p_values(level)
        least = np.fmin.reduce(by_column, axis=0)
        is_weak = (nodes.reason == STOPS.index("no split")) & (least >= self.significance)
        return nodes.replace(
            p_values=np.where(nodes.is_leaf, least, by_column[nodes.column, np.arange(len(level))]),
            reason=np.where(is_weak, np.uint8(STOPS.index("not significant")), nodes.reason),
        )


def _ranks(tests: Tests) -> Ints:
    """Rank each node's columns, from the most significant."""
    order = np.lexsort((-tests.statistics, np.maximum(tests.p_values, _LEAST_P)), axis=0)
    return np.argsort(order, axis=0)


class _Scores(Criterion):
    """Keeps a criterion's statistics, but rates splits by the scores' two-sample statistic."""

    def __init__(self, base: Criterion, data: Dataset) -> None:
        self._base, self._data = base, data
        self.n_classes, self.cost_factors = base.n_classes, base.cost_factors

    def of(self, level: Level) -> Floats:
        """Give each slot's class or score: its target, less the events that are expected."""
        if (exposures := self._data.exposures) is None:
            return level.targets
        expected = exposures[level.rows]
        if self._data.durations is None:  # log-rank scores keep the rate of all training rows, 1
            events, units = (
                np.bincount(level.node, level.sizes * own) for own in (level.targets, expected)
            )
            expected = expected * (events / np.where(units, units, 1))[level.node]
        return level.targets - expected

    def sum_up(self, level: Level) -> None:
        self._base.sum_up(level)
        if self._base.poisson:
            stats, targets = level.stats, level.targets
            level.targets, level.weights, level.weight = self.of(level), level.sizes, level.size
            level.impurity[:] = 0
            SquaredError().sum_up(level)
            level.stats, level.targets = stats, targets
