"""How the teacher models each kind of target: a link function, and the sizes of its trees."""

from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.outcomes.counts import EVENTS
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats
from treeprune.tree.nodes import Nodes


class Family:
    """Numbers, under squared error. Outputs have a row for each class, or one of values."""

    # Regression trees chase outliers, so a forest's get fewer rows and larger leaves.
    row_share, leaf_rows, boosting_depth = 0.6, 3, 4
    # The variance of a row at its largest, which scales the damping of boosted leaves.
    variance = 1.0
    # What variances are divided by, so that penalties do not depend on the unit of exposure.
    unit = 1.0
    # The most that one boosted tree, or one round of reweighting, may move a score.
    longest_step = np.inf
    # The rounds of reweighting that a linear model needs.
    rounds = 1
    # The say of the forest, boosting and the smooth model, before the rows have theirs.
    shares: tuple[float, ...] = (0.3, 0.4, 0.3)

    def column_chance(self, n_columns: int) -> float:
        """Give the chance that a forest's node considers a column."""
        return 0.25

    def say(self, nodes: Nodes) -> Floats | float:
        """Scale the rows that the teacher's opinion of each node counts for."""
        return 1.0

    def truth(self, data: Dataset) -> Floats:
        """Give the outputs of a perfect model."""
        return data.targets[None]

    def weights(self, data: Dataset) -> Floats:
        """Weigh what each row tells of its truth."""
        return data.weights

    def mean(self, data: Dataset) -> Floats:
        """Give the outputs of a model that knows no column."""
        return np.average(self.truth(data), axis=1, weights=self.weights(data))

    def modelled(self, outputs: Floats) -> Floats:
        """Pick the rows of outputs that need a score of their own."""
        return outputs

    def score_range(self, truth: Floats) -> float:
        return float(np.ptp(truth)) or 1.0

    @property
    def least_variance(self) -> float:
        return 1e-4 * self.unit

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


class Poisson(Family):
    """Rates, by their logarithm. A row tells as much of its rate as it has exposure."""

    row_share, leaf_rows, boosting_depth, rounds = 0.6, 10, 3, 6
    shares: tuple[float, ...] = (0.35, 0.25, 0.4)
    longest_step = 1.5

    def __init__(self, data: Dataset) -> None:
        self.variance = self.unit = float(self.mean(data)[0])

    def say(self, nodes: Nodes) -> Floats | float:
        # A node with hundreds of events keeps its own rate.
        return 3 / (1 + (nodes.stats[:, EVENTS] / 50) ** 2)

    def score_range(self, truth: Floats) -> float:
        return 1.0

    def truth(self, data: Dataset) -> Floats:
        return (data.targets / np.where(data.units > 0, data.units, 1))[None]

    def weights(self, data: Dataset) -> Floats:
        return data.weights * data.units

    def link(self, modelled: Floats) -> Floats:
        return np.log(np.maximum(modelled / self.variance, 1e-9))

    def inverse_link(self, scores: Floats) -> Floats:
        return self.variance * np.exp(scores.clip(-20, 8))

    def completed(self, modelled: Floats) -> Floats:
        return np.maximum(modelled, 1e-3 * self.variance)

    def variances(self, modelled: Floats) -> Floats:
        return modelled


def family_for(data: Dataset, loss: Loss) -> Family:
    schema = data.schema
    if schema.task in ("count", "survival"):
        return Poisson(data)
    if schema.n_classes == 2:
        return Binomial() if loss == "errors" else Risk()
    return Multinomial() if schema.n_classes else Family()
