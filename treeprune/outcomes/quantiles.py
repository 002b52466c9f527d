"""A numeric target whose nodes predict a median or another quantile, and lose pinball loss."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.errors import Damaged
from treeprune.kernels.quantiles import sum_quantiles
from treeprune.limits import MAX_MAGNITUDE
from treeprune.outcomes.base import (
    Fields,
    NodeLosses,
    Outcome,
    Pieces,
    Predictions,
    Routed,
    per_weight,
)
from treeprune.outcomes.intervals import explained_interval, mean_interval, share_interval
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.outcomes.scores import FIGURES, Pool, Score, explained
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats, Ints, Mask, starts_of, whole_if_exact
from treeprune.support.figures import brief, number, texts_of, value_texts

# The columns of a node's statistics. Neither adds up from its children.
VALUE, LOSS = 0, 1


class Quantiles(Outcome):
    task = "quantile"
    losses = ("errors", "impurity")
    figures: ClassVar[tuple[str, ...]] = ("d2", "pinball", "mae", "coverage")
    leaf_figure: ClassVar[str] = "pinball"

    @property
    def quantile(self) -> float:
        return self.target.quantile or 0.5

    def own_outputs(self) -> Floats:
        return self.stats[:, [VALUE]]

    def impurities(self) -> Floats:
        return self.stats[:, LOSS].copy()

    def training_losses(self, loss: Loss = "errors") -> Floats:
        return self.impurities()

    def losses_on(
        self, data: Dataset, routed: Iterable[Pieces], loss: Loss, unit: float = 1.0
    ) -> NodeLosses:
        scale = unit / loss_factor(self.quantile)
        return self._walked_losses(self.decisions, data, routed, scale, self.quantile)

    @property
    def loss_unit(self) -> float:
        return 2.0 ** int(np.frexp(self.stats[0, LOSS] / self.weight[0])[1])

    def row_losses(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> Floats:
        return _losses(data.targets - made.values, self.quantile)

    def recount(self, data: Dataset, routed: Iterable[Pieces]) -> tuple[Floats, Floats]:
        rows, leaves, shares = map(np.concatenate, zip(*routed, strict=True))
        targets, weights = data.targets[rows], data.weights[rows] * shares
        by_target = np.argsort(targets)
        by_target = by_target[weights[by_target] > 0]
        owners, items = self._gathered(leaves[by_target], np.arange(len(self.parent)))
        items = by_target[items]
        starts = starts_of(np.bincount(owners, minlength=len(self.parent)))
        weight, value, loss = sum_quantiles(starts, targets[items], weights[items], self.quantile)
        return weight, np.column_stack([value, loss * loss_factor(self.quantile)])

    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        weights, misses = data.weights, data.targets - made.values
        losses, null = self.row_losses(made, data), _null_losses(data)
        score = self._score(len(data), float(weights.sum()), weights @ losses, weights @ null)
        score.mae = float(np.average(abs(misses), weights=weights))
        score.coverage = float(np.average(misses <= 0, weights=weights))
        if detail and len(data) > 1:
            means = {"mae": abs(misses), "pinball": losses / loss_factor(self.quantile)}
            bounds = {name: mean_interval(own, weights) for name, own in means.items()}
            score.intervals = {name: (max(low, 0), high) for name, (low, high) in bounds.items()}
            score.intervals["coverage"] = share_interval(misses <= 0, weights)
            if score.d2 is not None:
                score.intervals["d2"] = explained_interval(losses, null, weights)
        return score

    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        losses = self.stats[:, LOSS]
        return self._score(rows, float(self.weight[0]), losses[is_leaf].sum(), losses[0])

    def _score(self, rows: int, weight: float, total: Any, null: Any) -> Score:
        score = Score(rows, weight, d2=explained(float(total), float(null)))
        score.pinball = float(total) / weight / loss_factor(self.quantile)
        score.mae = float(total) / weight if self.quantile == 0.5 else None
        return score

    @classmethod
    def pooled(cls, folds: Pool, data: Dataset) -> Score:
        means: dict[str, Any] = {name: folds.mean(name) for name in ("pinball", "mae", "coverage")}
        null = _null_losses(data) / loss_factor(data.schema.target.quantile or 0.5)
        return Score(folds.rows, folds.weight, d2=folds.explained("pinball", null, data), **means)

    def node_figures(self, rows: Routed | None = None) -> dict[str, Floats]:
        weight, loss = (
            self.losses_on(*rows, "errors")[:2] if rows else (self.weight, self.training_losses())
        )
        return {"weight": weight, self.leaf_figure: per_weight(loss, weight)}

    def fields(self, nodes: slice) -> Fields:
        arrays = {"weight": whole_if_exact(self.weight[nodes])}
        arrays |= {"value": self.stats[nodes, VALUE], "loss": self.stats[nodes, LOSS]}
        return {name: array.tolist() for name, array in arrays.items()}

    @classmethod
    def from_fields(
        cls, target: Target, field: Callable[[str], list[Any]]
    ) -> tuple[Floats, Floats]:
        return np.array(field("weight")), np.column_stack([field("value"), field("loss")])

    def check(self, is_leaf: Mask) -> None:
        is_possible = np.all(abs(self.stats[:, VALUE]) <= 10 * MAX_MAGNITUDE)
        Damaged.unless(is_possible and self.estimates is None, "a node has an impossible value")

    def described(self, at: Ints) -> Fields:
        return {"loss": self.stats[at, LOSS].tolist()}

    def answers(self, at: Ints) -> list[str]:
        return value_texts(self.decisions[at])

    def certainties(self, at: Ints) -> list[str]:
        return [""] * len(at)

    def outline_columns(self, at: Ints) -> list[list[str]]:
        losses = texts_of(brief, self.node_figures()[self.leaf_figure][at])
        name = FIGURES[self.leaf_figure].name
        return [self.weight_column(at), ["value", *self.answers(at)], [name, *losses]]

    def note(self) -> str:
        return f"Each value is {self.predicted_name()} in the node's training rows."

    def rule_figures(self, at: Ints) -> list[str]:
        losses = texts_of(number, self.node_figures()[self.leaf_figure][at])
        return [f"{FIGURES[self.leaf_figure].name} {loss}" for loss in losses]

    def predicted_name(self, quoted: Callable[[str], str] = str) -> str:
        which = "median" if self.quantile == 0.5 else f"{self.quantile:g} quantile"
        return f"the {which} of {quoted(self.target.name)}"

    def loss_name(self, loss: Loss) -> str:
        return self.measure().name

    def measure(self, loss: Loss = "errors") -> Measure:
        return MEASURES[self.leaf_figure]


class Medians(Quantiles):
    """The median, whose loss people know as the absolute error."""

    figures = ("d2", "mae", "pinball", "coverage")
    leaf_figure = "mae"


def loss_factor(quantile: float) -> float:
    """Give a tree's loss per unit of pinball loss. A median's is the whole absolute error."""
    return 2.0 if quantile == 0.5 else 1.0


def quantile_of(values: Floats, weights: Floats, quantile: float) -> float:
    order = np.argsort(values)
    order = order[weights[order] > 0]
    found = sum_quantiles(np.array([0, len(order)]), values[order], weights[order], quantile)
    return float(found[1, 0])


def _losses(misses: Floats, quantile: float) -> Floats:
    return np.maximum(quantile * misses, (quantile - 1) * misses) * loss_factor(quantile)


def _null_losses(data: Dataset) -> Floats:
    """Work out each row's loss about the quantile of them all."""
    quantile = data.schema.target.quantile or 0.5
    return _losses(data.targets - quantile_of(data.targets, data.weights, quantile), quantile)
