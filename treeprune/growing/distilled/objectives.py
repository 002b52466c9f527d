"""What the student minimises, and what its leaves must save."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.growing.distilled.teacher import Lessons
from treeprune.outcomes.costs import decision_costs
from treeprune.outcomes.numbers import SSE
from treeprune.settings.fields import Task
from treeprune.support.arrays import Floats
from treeprune.tree.nodes import Nodes
from treeprune.tree.routing import sums_by_node

# If the root errs on fewer rows than this, the price falls in step, so rare classes get leaves.
_COMMON_ERROR = 0.25
# Each leaf must also save this many real rows' errors, and this many more for each unit of the
# teacher's own error rate, since a teacher learns some of the noise too.
_LEAF_PRICE, _NOISE_PRICE = 0.05, 1.25
# An ensemble hedges, so its probabilities are raised to this power.
_SHARPNESS = 3
# A lesson weighs as much as its class leads, in whole steps, which keep the entropy search fast.
_LEAD_STEPS = 8


class Objective(ABC):
    """Lessons as targets and weights for the engine. Losses and prices are per lesson."""

    # What multiplying the leaves by e must save, by what the tree favours.
    size_prices: ClassVar[dict[str, float]]

    targets: Floats
    weights: Floats
    # What the engine counts as a loss of 1 per lesson.
    unit: float

    def __init__(self, data: Dataset, lessons: Lessons, favor: str) -> None:
        self.lessons, self.size_price, self.leaf_price = lessons, self.size_prices[favor], 0.0

    @abstractmethod
    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        """Read nodes' losses from the engine's own statistics, in its unit."""

    @abstractmethod
    def losses(self, nodes: Nodes) -> Floats:
        """Work out what each node would lose as a leaf."""


class ExpectedErrors(Objective):
    size_prices: ClassVar = {"size": 0.023, "accuracy": 0.001}

    def __init__(self, data: Dataset, lessons: Lessons, favor: str) -> None:
        super().__init__(data, lessons, favor)
        self.risks = _risks(lessons.outputs, data.schema.target)
        least, next_least = np.partition(self.risks, 1, axis=1)[:, :2].T
        self.targets = self.risks.argmin(axis=1).astype(np.float64)
        self.weights = np.maximum(np.round((next_least - least) * _LEAD_STEPS), 1)
        self.unit = float(self.weights.sum())
        self.size_price *= min(self.risks.mean(axis=0).min() / _COMMON_ERROR, 1)
        unseen = lessons.unseen
        wrong = lessons.out_of_bag.argmax(axis=1) != unseen.labels
        noise = float(unseen.weights @ wrong / (unseen.weights.sum() or 1))
        self.leaf_price = (_LEAF_PRICE + _NOISE_PRICE * noise) / len(data)

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return weight - stats.max(axis=1)

    def losses(self, nodes: Nodes) -> Floats:
        return sums_by_node(nodes, self.lessons.values, self.risks).min(axis=1) / len(self.risks)


class UnexplainedVariance(Objective):
    size_prices: ClassVar = {"size": 0.036, "accuracy": 0.0135}

    def __init__(self, data: Dataset, lessons: Lessons, favor: str) -> None:
        super().__init__(data, lessons, favor)
        self.targets, self.weights = lessons.outputs[:, 0].copy(), np.ones(len(lessons.outputs))
        variance = float(np.cov(data.targets, aweights=data.weights, ddof=0))
        self.unit = len(self.targets) * (variance or 1.0)

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return stats[:, SSE]

    def losses(self, nodes: Nodes) -> Floats:
        powers = np.vander(self.targets - self.targets.mean(), 3, increasing=True)
        count, total, squares = sums_by_node(nodes, self.lessons.values, powers).T
        return np.maximum(squares - total * (total / np.maximum(count, 1)), 0) / self.unit


OBJECTIVES: dict[Task, type[Objective]] = {
    "classification": ExpectedErrors,
    "regression": UnexplainedVariance,
}


def _risks(probabilities: Floats, target: Target) -> Floats:
    """Work out what predicting each class should lose, where an ordinary mistake loses 1."""
    if (costs := decision_costs(target)) is not None:
        # Not sharpened, as that would move the point at which one class becomes the cheaper.
        costs -= costs.min(axis=1, keepdims=True)
        return probabilities @ costs / (costs.sum() / (costs.size - len(costs)) or 1)
    sharpened = probabilities**_SHARPNESS
    return 1 - sharpened / sharpened.sum(axis=1, keepdims=True)
