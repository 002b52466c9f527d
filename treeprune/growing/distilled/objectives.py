"""What the student minimises, and what its leaves must save."""

from abc import ABC, abstractmethod
from math import sqrt
from typing import ClassVar

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.growing.distilled.teacher import Lessons
from treeprune.outcomes.costs import cost_weights, decision_costs
from treeprune.outcomes.counts import DEVIANCE, deviances
from treeprune.outcomes.numbers import SSE
from treeprune.outcomes.ranking import Ranking
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import Nodes
from treeprune.tree.routing import sums_by_node
from treeprune.tree.subtrees import path_sums

# If the root errs on fewer rows than this, the price falls in step, so rare classes get leaves.
_COMMON_ERROR = 0.25
# Each leaf must also save this many real rows' errors, and this many more for each unit of the
# teacher's own error rate, since a teacher learns some of the noise too.
_LEAF_PRICE, _NOISE_PRICE = 0.05, 1.25
# The log loss, in nats, that each leaf must save on the real rows' scale.
_LOG_LEAF_PRICES = {"size": 0.25, "accuracy": 0.05}
_LIKELY_CLASSES, _RISK_KNOTS, _MOST_RISK_LEAVES = 4, 41, 1000
# An ensemble hedges, so its probabilities are raised to this power.
_SHARPNESS = 3
# A lesson weighs as much as its class leads, in whole steps, which keep the entropy search fast.
_LEAD_STEPS = 8


# Removing most of the loss that is left is worth leaves, however little it is: dividing the loss
# by e pays for multiplying the leaves by e to this power.
_LAST_LOSS = 0.4


class Objective(ABC):
    """Lessons as rows for the engine. Losses and prices are per lesson."""

    # What multiplying the leaves by e must save, by what the tree favours.
    size_prices: ClassVar[dict[str, float]]

    # The lesson that each of the engine's rows repeats, and its target and weight there.
    lesson_of: Ints | slice = slice(None)
    targets: Floats
    weights: Floats
    # What the engine counts as a loss of 1 per lesson, and what a real row's loss is divided by.
    unit: float
    row_unit = 1.0
    looks_ahead = True

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        self.lessons, self.rows, self.target = lessons, len(data), data.schema.target
        self.criterion = recipe.criterion
        self.size_price, self.leaf_price = self.size_prices[recipe.favor], 0.0

    @abstractmethod
    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        """Read nodes' losses from the engine's own statistics, in its unit."""

    @abstractmethod
    def losses(self, nodes: Nodes) -> Floats:
        """Work out what each node would lose as a leaf."""

    def merging_losses(self, nodes: Nodes) -> Floats:
        """Give the losses that decide which branches go first."""
        return self.losses(nodes)

    def path_costs(self, nodes: Nodes, strength: Floats, steps: Floats) -> Floats:
        """Cost the tree that each step of the strength leaves."""
        leaves = path_sums(nodes, strength, np.ones(len(nodes)), steps)
        losses = path_sums(nodes, strength, self.losses(nodes) + self.leaf_price, steps)
        return self.cost(losses, leaves)

    def cost(self, loss: Floats, leaves: Floats | Ints) -> Floats:
        """Add the price of their size to whole trees' losses."""
        return loss + self.size_price * np.log(leaves * (loss + 1 / self.rows) ** _LAST_LOSS)


class ExpectedErrors(Objective):
    size_prices: ClassVar = {"size": 0.023, "accuracy": 0.001}

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        self.risks = _risks(lessons.outputs, data.schema.target)
        least, next_least = np.partition(self.risks, 1, axis=1)[:, :2].T
        self.targets = self.risks.argmin(axis=1).astype(np.float64)
        self.weights = np.maximum(np.round((next_least - least) * _LEAD_STEPS), 1)
        self.unit = float(self.weights.sum())
        self.target = Target(self.target.name, self.target.classes)  # the labels hold the costs
        if (costs := decision_costs(data.schema.target)) is not None:
            self.row_unit = _ordinary_mistake(costs)
        self.size_price *= min(self.risks.mean(axis=0).min() / _COMMON_ERROR, 1)
        unseen = lessons.unseen
        wrong = lessons.out_of_bag.argmax(axis=1) != unseen.labels
        noise = float(unseen.weights @ wrong / (unseen.weights.sum() or 1))
        self.leaf_price = (_LEAF_PRICE + _NOISE_PRICE * noise) / len(data)

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return weight - stats.max(axis=1)

    def losses(self, nodes: Nodes) -> Floats:
        return sums_by_node(nodes, self.lessons.values, self.risks).min(axis=1) / len(self.risks)


class ExpectedLogLoss(Objective):
    """The student grows on the teacher's probabilities: a lesson is a row for each likely class.

    Losses are shares of the root's, so that a rare class earns leaves as a common one does.
    """

    size_prices: ClassVar = {"size": 0.033, "accuracy": 0.0105}
    looks_ahead = False

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        self._loss_of = _brier_losses if recipe.loss == "brier" else _log_losses
        chances = lessons.outputs
        self.row_unit = float(self._loss_of(chances.mean(axis=0)[None])[0]) or 1.0
        self.unit = self._root_loss = len(chances) * self.row_unit
        self.leaf_price = _LOG_LEAF_PRICES[recipe.favor] / len(data) / self.row_unit
        # How well a tree ranks rows goes with the root of the loss that it can explain.
        self.explained = max(1 - self._loss_of(chances).sum() / self.unit, 1e-6)
        self.size_price *= sqrt(self.explained)
        self._set_rows(chances)

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return self._loss_of(stats)

    def losses(self, nodes: Nodes) -> Floats:
        sums = sums_by_node(nodes, self.lessons.values, self.lessons.outputs)
        return self._loss_of(sums) / self._root_loss

    def _set_rows(self, chances: Floats) -> None:
        likeliest = np.argsort(-chances, axis=1, kind="stable")[:, :_LIKELY_CLASSES]
        weights = np.take_along_axis(chances, likeliest, axis=1)
        self.lesson_of, place = np.nonzero(weights > 1e-3)
        self.targets = likeliest[self.lesson_of, place].astype(np.float64)
        self.weights = weights[self.lesson_of, place]


class RiskRanking(ExpectedLogLoss):
    """Two classes. Splits regress on a scale of risk whose variance in a leaf is the AUC lost."""

    # What multiplying the leaves by e must add to the AUC that the teacher expects.
    auc_prices: ClassVar = {"size": 0.015, "accuracy": 0.0045}

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        self._auc_price = self.auc_prices[recipe.favor]

    def path_costs(self, nodes: Nodes, strength: Floats, steps: Floats) -> Floats:
        others, events = sums_by_node(nodes, self.lessons.values, self.lessons.outputs).T
        order = np.argsort(-events / np.maximum(events + others, 1e-300))
        cut_at, parent_cut_at = (
            strength[order],
            np.append(np.inf, strength[nodes.parent[1:]])[order],
        )
        leaves, areas = path_sums(nodes, strength, np.ones(len(nodes)), steps), np.zeros(len(steps))
        for at in np.flatnonzero(leaves <= _MOST_RISK_LEAVES):
            own = order[(cut_at <= steps[at]) & (parent_cut_at > steps[at])]
            areas[at] = Ranking(events[own], others[own]).auc
        # Each leaf must still save its log loss. The AUC goes with the root of that saving.
        per_leaf = self.leaf_price * 0.35 / sqrt(self.explained)
        return per_leaf * leaves + self._auc_price * np.log(leaves) - areas

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return stats[:, SSE]

    def merging_losses(self, nodes: Nodes) -> Floats:
        return _squared_errors(nodes, self.lessons.values, self.targets) / self.unit

    def _set_rows(self, chances: Floats) -> None:
        if (factors := cost_weights(self.target, chances.sum(axis=0))) is not None:
            chances = chances * factors / (chances @ factors)[:, None]
        self.targets, self.weights = _ranking_scale(chances[:, 1]), np.ones(len(chances))
        self.target, self.criterion = Target(self.target.name), "sse"
        self.unit = len(chances) * (float(self.targets.var()) or 1.0) / self.explained


class UnexplainedVariance(Objective):
    size_prices: ClassVar = {"size": 0.036, "accuracy": 0.0135}

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        self.targets, self.weights = lessons.outputs[:, 0].copy(), np.ones(len(lessons.outputs))
        variance = float(np.cov(data.targets, aweights=data.weights, ddof=0))
        self.row_unit = variance or 1.0
        self.unit = len(self.targets) * self.row_unit

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return stats[:, SSE]

    def losses(self, nodes: Nodes) -> Floats:
        return _squared_errors(nodes, self.lessons.values, self.targets) / self.unit


class ExpectedDeviance(Objective):
    """Rates. Losses are shares of the root's deviance on the real rows, as D² has them."""

    size_prices: ClassVar = {"size": 0.04, "accuracy": 0.012}

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        self.targets, self.weights = lessons.outputs[:, 0].copy(), np.ones(len(lessons.outputs))
        self.target = Target(self.target.name, task="count")
        self._rate = float(self.targets.mean())
        null = deviances(data.targets, data.units, float(lessons.family.mean(data)[0]))
        self.row_unit = float(np.average(null, weights=data.weights)) or 1.0
        exposure = float(np.average(data.units, weights=data.weights))
        self.unit = len(self.targets) * self.row_unit / exposure
        self._at_root = deviances(self.targets, self.weights, self._rate)
        # Counts are mostly noise, so the price goes with what there is to explain.
        self.size_price *= sqrt(np.clip(self._at_root.sum() / self.unit, 1e-6, 1))
        self.leaf_price = _LOG_LEAF_PRICES[recipe.favor] * 2 / len(data) / self.row_unit

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return stats[:, DEVIANCE]

    def losses(self, nodes: Nodes) -> Floats:
        terms = np.column_stack([self.targets, self.weights, self._at_root])
        events, count, at_root = sums_by_node(nodes, self.lessons.values, terms).T
        return np.maximum(at_root - deviances(events, count, self._rate), 0) / self.unit


class HazardRanking(Objective):
    """Survival. Splits regress on a scale of hazard whose variance in a leaf is the C lost."""

    size_prices: ClassVar = {"size": 0.029, "accuracy": 0.011}

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        super().__init__(data, lessons, recipe)
        hazards = np.log(lessons.outputs[:, 0])
        self.targets, self.weights = _ranking_scale(hazards), np.ones(len(hazards))
        self.target, self.criterion = Target(self.target.name), "sse"
        # Losses are shares of what the teacher knows, and real rows' are put on that scale.
        self.unit = len(hazards) * (float(self.targets.var()) or 1.0)
        # A share is worth as much as the teacher's order beats chance, which is Somers' D.
        somers = float(np.tanh(abs(hazards - np.roll(hazards, len(hazards) // 3)) / 2).mean())
        self.size_price /= max(somers, 0.01)
        known = deviances(lessons.outputs[:, 0], self.weights, float(lessons.outputs.mean()))
        exposure = float(np.average(data.units, weights=data.weights))
        self.row_unit = float(known.mean()) * exposure or 1.0

    def grown_losses(self, weight: Floats, stats: Floats) -> Floats:
        return stats[:, SSE]

    def losses(self, nodes: Nodes) -> Floats:
        return _squared_errors(nodes, self.lessons.values, self.targets) / self.unit

    def cost(self, loss: Floats, leaves: Floats | Ints) -> Floats:
        return loss + self.size_price * np.log(leaves)


def objective_for(data: Dataset, lessons: Lessons, recipe: Recipe) -> Objective:
    if data.schema.task == "survival":
        return HazardRanking(data, lessons, recipe)
    if data.schema.task == "count":
        return ExpectedDeviance(data, lessons, recipe)
    if not data.schema.n_classes:
        return UnexplainedVariance(data, lessons, recipe)
    if recipe.loss == "errors":
        return ExpectedErrors(data, lessons, recipe)
    return (RiskRanking if data.schema.n_classes == 2 else ExpectedLogLoss)(data, lessons, recipe)


def _ranking_scale(risks: Floats) -> Floats:
    """Rescale risks so that their variance in a leaf measures the pairs that it misorders."""
    # A leaf misorders its rows by their spread in risk times their spread in rank, so each
    # step of the scale is the geometric mean of the two.
    ordered = np.sort(risks)
    knots = np.unique(np.quantile(ordered, np.linspace(0, 1, _RISK_KNOTS), method="nearest"))
    ranks = ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")
    scale = np.append(0, np.cumsum(np.sqrt(np.diff(knots) * np.diff(ranks))))
    return np.interp(risks, knots, scale)


def _squared_errors(nodes: Nodes, values: Floats, targets: Floats) -> Floats:
    powers = np.vander(targets - targets.mean(), 3, increasing=True)
    count, total, squares = sums_by_node(nodes, values, powers).T
    return np.maximum(squares - total * (total / np.maximum(count, 1)), 0)


def _log_losses(counts: Floats) -> Floats:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return -np.sum(counts * np.log(np.maximum(shares, 1e-300)), axis=1)


def _brier_losses(counts: Floats) -> Floats:
    weight = counts.sum(axis=1)
    return weight - np.sum(counts**2, axis=1) / np.maximum(weight, 1e-300)


def _risks(probabilities: Floats, target: Target) -> Floats:
    """Work out what predicting each class should lose, where an ordinary mistake loses 1."""
    if (costs := decision_costs(target)) is not None:
        # Not sharpened, as that would move the point at which one class becomes the cheaper.
        costs -= costs.min(axis=1, keepdims=True)
        return probabilities @ costs / _ordinary_mistake(costs)
    sharpened = probabilities**_SHARPNESS
    return 1 - sharpened / sharpened.sum(axis=1, keepdims=True)


def _ordinary_mistake(costs: Floats) -> float:
    return float(costs.sum() / (costs.size - len(costs)) or 1)
