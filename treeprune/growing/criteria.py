"""The criteria that splits are rated by, each with its kernel for summing up nodes."""

from collections.abc import Callable
from functools import cache

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.level import Criterion, Level
from treeprune.kernels import slots
from treeprune.kernels.quantiles import sum_quantiles
from treeprune.outcomes.costs import cost_weights
from treeprune.outcomes.quantiles import loss_factor
from treeprune.settings.fields import CriterionName
from treeprune.support.arrays import Floats

# Whole weights up to this much per row look x·lg x up in a table.
_TABLE_PER_ROW = 16
_BIT_DEVIANCE = 2 * np.log(2)


class SquaredError(Criterion):
    def sum_up(self, level: Level) -> None:
        level.stats = np.zeros((len(level), 2))
        level.run(
            slots.sum_numbers, targets=level.targets, amounts=level.amounts, totals=level.totals,
            stats=level.stats, size=level.size, impurity=level.impurity, scale=level.scale,
        )  # fmt: skip


class Poisson(Criterion):
    poisson = True

    def __init__(self, data: Dataset) -> None:
        self.exposures, self.reweighs = data.exposures, data.exposures is not None

    def sum_up(self, level: Level) -> None:
        level.stats = np.zeros((len(level), 3))
        if self.exposures is not None:
            level.weights = level.sizes * self.exposures[level.rows]
        level.run(
            slots.sum_counts, targets=level.targets, weights=level.weights, amounts=level.amounts,
            totals=level.totals, stats=level.stats, size=level.size, impurity=level.impurity,
        )  # fmt: skip
        level.weight, level.stats[:, 2] = level.stats[:, 1].copy(), level.impurity * _BIT_DEVIANCE
        # Scaled gains are divided by the weight, and users expect a deviance per row.
        level.scale = _BIT_DEVIANCE * level.weight / np.maximum(level.size, 1e-300)


class Pinball(Criterion):
    quantile: float

    def __init__(self, data: Dataset) -> None:
        self.quantile = data.schema.target.quantile or 0.5
        self.ranks = np.argsort(np.argsort(data.targets, kind="stable"))

    def sum_up(self, level: Level) -> None:
        node = level.node
        order = np.argsort(node * len(self.ranks) + self.ranks[level.rows])
        level.size[:], values, losses = sum_quantiles(
            level.starts, level.targets[order], level.sizes[order], self.quantile
        )
        level.stats = np.column_stack([values, losses * loss_factor(self.quantile)])
        level.channels[order] = np.arange(1, len(order) + 1) - level.starts[node]
        # In units of the node's mean loss, no offset or unit of the target can drown a split.
        unit = np.where(losses > 0, losses / np.maximum(level.size, 1e-300), 1)
        level.totals[:] = (level.targets - values[node]) / unit[node]
        level.impurity[:], level.scale = losses / unit, unit * loss_factor(self.quantile)


class Gini(Criterion):
    def __init__(self, data: Dataset) -> None:
        self.n_classes = data.schema.n_classes
        self.cost_factors = cost_weights(data.schema.target, data.class_totals)

    def sum_up(self, level: Level) -> None:
        factors, level.stats = self.cost_factors, np.zeros((len(level), self.n_classes))
        if factors is not None:
            level.weights = level.sizes * factors[level.targets.astype(np.intp)]
        level.run(
            slots.sum_classes, targets=level.targets, weights=level.weights, amounts=level.amounts,
            channels=level.channels, totals=level.totals, counts=level.stats, size=level.size,
            width=level.width, impurity=level.impurity, entropy=self.entropy,
            cost_factors=np.ones(self.n_classes) if factors is None else factors,
        )  # fmt: skip
        if factors is not None:
            level.weight = np.sum(level.stats * factors, axis=1)


class Entropy(Gini):
    entropy = True

    def xlogx_table(self, roots: Level) -> Floats:
        heaviest = float(roots.size.max())
        whole = roots.unweighted or (self.cost_factors is None and not np.any(roots.sizes % 1))
        if whole and heaviest <= _TABLE_PER_ROW * len(roots.rows):
            return _xlogx_table(int(heaviest).bit_length())
        return super().xlogx_table(roots)


CRITERIA: dict[CriterionName, Callable[[Dataset], Criterion]] = {
    "sse": lambda data: SquaredError(), "gini": Gini, "entropy": Entropy, "poisson": Poisson,
    "absolute": Pinball,
}  # fmt: skip


@cache
def _xlogx_table(bits: int) -> Floats:
    counts = np.arange(1 << bits, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))
