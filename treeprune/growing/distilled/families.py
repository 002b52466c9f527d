"""How the teacher models each kind of target: a link function, and the sizes of its trees."""

from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats


class Family:
    """Numbers, under squared error. Outputs have a row for each class, or one of values."""

    # Regression trees chase outliers, so a forest's get fewer rows and larger leaves.
    row_share, leaf_rows, boosting_depth = 0.6, 3, 4
    # The variance of a row at its largest, which scales the damping of boosted leaves.
    variance = 1.0
    # The rounds of reweighting that a linear model needs.
    rounds = 1
    # The say of the forest, boosting and the smooth model, before the rows have theirs.
    shares: tuple[float, ...] = (0.3, 0.4, 0.3)

    def column_chance(self, n_columns: int) -> float:
        """Give the chance that a forest's node considers a column."""
        return 0.25

    def truth(self, data: Dataset) -> Floats:
        """Give the outputs of a perfect model."""
        return data.targets[None]

    def mean(self, data: Dataset) -> Floats:
        """Give the outputs of a model that knows no column."""
        return np.average(self.truth(data), axis=1, weights=data.weights)

    def modelled(self, outputs: Floats) -> Floats:
        """Pick the rows of outputs that need a score of their own."""
        return outputs

    def link(self, modelled: Floats) -> Floats:
        return modelled

    def inverse_link(self, scores: Floats) -> Floats:
        return scores

    def completed(self, modelled: Floats) -> Floats:
        """Make whole and possible outputs from the modelled ones."""
        return modelled

    def variances(self, modelled: Floats) -> Floats:
        return np.ones(modelled.shape)


class Multinomial(Family):
    """Several classes, each modelled as a number from 0 to 1."""

    row_share, leaf_rows, boosting_depth = 0.8, 1, 5
    # Boosting grows a tree a round for each class, which costs more than it adds.
    shares: tuple[float, ...] = (0.6, 0.0, 0.4)

    def column_chance(self, n_columns: int) -> float:
        return (sqrt(n_columns) - 1) / n_columns

    def truth(self, data: Dataset) -> Floats:
        return (data.labels == np.arange(data.schema.n_classes)[:, None]).astype(np.float64)

    def completed(self, modelled: Floats) -> Floats:
        chances = np.maximum(modelled, 1e-9)
        return chances / chances.sum(axis=0)


class Binomial(Multinomial):
    """Two classes, by the log odds of the second."""

    variance, rounds, shares = 0.25, 6, (0.45, 0.35, 0.2)

    def modelled(self, outputs: Floats) -> Floats:
        return outputs[1:]

    def link(self, modelled: Floats) -> Floats:
        return np.log(modelled + 1e-9) - np.log(1 - modelled + 1e-9)

    def inverse_link(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(-scores.clip(-30, 30)))

    def completed(self, modelled: Floats) -> Floats:
        return np.vstack([1 - modelled, modelled])

    def variances(self, modelled: Floats) -> Floats:
        return modelled * (1 - modelled)


class Risk(Binomial):
    """Two classes whose probabilities matter, which takes larger leaves and shallower trees."""

    leaf_rows, boosting_depth, shares = 5, 3, (0.3, 0.35, 0.35)


def family_for(schema: Schema, loss: Loss) -> Family:
    if schema.n_classes == 2:
        return Binomial() if loss == "errors" else Risk()
    return Multinomial() if schema.n_classes else Family()
