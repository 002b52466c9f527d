"""How the teacher models each kind of target: a link function, and the sizes of its trees."""

from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.settings.fields import Task
from treeprune.support.arrays import Floats


class Family:
    """Numbers, under squared error. Outputs have a row for each class, or one of values."""

    # Regression trees chase outliers, so a forest's get fewer rows and larger leaves.
    row_share, leaf_rows, boosting_depth = 0.6, 3, 4
    # The variance of a row at its largest, which scales the damping of boosted leaves.
    variance = 1.0

    def column_chance(self, n_columns: int) -> float:
        """Give the chance that a forest's node considers a column."""
        return 0.25

    def truth(self, data: Dataset) -> Floats:
        """Give the outputs of a perfect model."""
        return data.targets[None]

    def mean(self, data: Dataset) -> Floats:
        """Give the outputs of a model that knows no column."""
        return np.average(self.truth(data), axis=1, weights=data.weights)

    def link(self, outputs: Floats) -> Floats:
        return outputs

    def inverse_link(self, scores: Floats) -> Floats:
        return scores

    def curvatures(self, weights: Floats, outputs: Floats) -> Floats:
        return weights


class Multinomial(Family):
    row_share, leaf_rows, boosting_depth = 0.8, 1, 5
    variance = 0.25

    def column_chance(self, n_columns: int) -> float:
        return (sqrt(n_columns) - 1) / n_columns

    def truth(self, data: Dataset) -> Floats:
        return (data.labels == np.arange(data.schema.n_classes)[:, None]).astype(np.float64)

    def mean(self, data: Dataset) -> Floats:
        return np.bincount(data.labels, data.weights, data.schema.n_classes) / data.weights.sum()

    def link(self, outputs: Floats) -> Floats:
        return np.log(outputs + 1e-9)

    def inverse_link(self, scores: Floats) -> Floats:
        powers = np.exp(scores - scores.max(axis=0))
        return powers / powers.sum(axis=0)

    def curvatures(self, weights: Floats, outputs: Floats) -> Floats:
        return weights * outputs * (1 - outputs)


FAMILIES: dict[Task, Family] = {"classification": Multinomial(), "regression": Family()}
