"""A numeric target: a node predicts its mean, and loses its squared error."""

from collections.abc import Callable, Iterable
from math import frexp, sqrt
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.errors import Damaged, InputError
from treeprune.limits import MAX_MAGNITUDE
from treeprune.outcomes.base import (
    ESTIMATED,
    Fields,
    NodeLosses,
    Outcome,
    Pieces,
    Predictions,
    Routed,
    per_weight,
)
from treeprune.outcomes.intervals import explained_interval, mean_interval
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.outcomes.scores import Pool, Score
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats, Ints, Mask, whole_if_exact
from treeprune.support.figures import number, significant, texts_of, value_texts

# The columns of a node's statistics.
MEAN, SSE = 0, 1


class Numbers(Outcome):
    task = "regression"
    losses = ("errors", "impurity")
    figures = ("r2", "sse", "rmse", "mae")
    leaf_figure = "rmse"

    @property
    def mean(self) -> Floats:
        return self.stats[:, MEAN]

    @property
    def sse(self) -> Floats:
        return self.stats[:, SSE]

    def own_outputs(self) -> Floats:
        return self.mean[:, None].copy()

    def impurities(self) -> Floats:
        return self.sse.copy()

    def training_losses(self, loss: Loss = "errors") -> Floats:
        return self.sse + self.weight * (self.mean - self.decisions) ** 2

    def losses_on(
        self, data: Dataset, routed: Iterable[Pieces], loss: Loss, unit: float = 1.0
    ) -> NodeLosses:
        return self._walked_losses(self.decisions, data, routed, sqrt(unit))

    @property
    def loss_unit(self) -> float:
        # A power of four, so that scaling by it or its root loses nothing.
        return 4.0 ** (frexp(self.sse[0] / self.weight[0])[1] // 2)

    def row_losses(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> Floats:
        return (made.values - data.targets) ** 2

    def recount(self, data: Dataset, routed: Iterable[Pieces]) -> tuple[Floats, Floats]:
        routed, origin = list(routed), data.targets[0]
        rows, leaves, shares = map(np.concatenate, zip(*routed, strict=True))
        weights = data.weights[rows] * shares
        weight, shift = (
            self._sum_up(np.bincount(leaves, amounts, len(self.parent)).astype(np.float64))
            for amounts in (weights, weights * (data.targets[rows] - origin))
        )
        means = origin + shift / np.where(weight, weight, 1)
        return weight, np.column_stack([means, self._walked_losses(means, data, routed).loss])

    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        sse = self.total_loss(made, data)
        score = _score(len(data), float(data.weights.sum()), sse, _variation(data))
        score.mae = float(np.average(abs(made.values - data.targets), weights=data.weights))
        if detail and len(data) > 1:
            score.intervals = _intervals(made.values - data.targets, data, score)
        return score

    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        sse = float(self.training_losses()[is_leaf].sum())
        return _score(rows, float(self.weight[0]), sse, float(self.sse[0]))

    @classmethod
    def pooled(cls, folds: Pool, data: Dataset) -> Score:
        variation = _variation(data)
        if data.times is not None:  # a trend between the folds is nothing that the trees foresaw
            variation = sum(s.sse / (1 - s.r2) for s in folds.scores if s.sse and s.r2 is not None)
            variation = variation / folds.repeats or _variation(data)
        score = _score(folds.rows, folds.weight, folds.total("sse") or 0.0, variation)
        score.mae = folds.mean("mae")
        return score

    @classmethod
    def check_rows(cls, data: Dataset) -> None:
        if np.ptp(data.targets) * sqrt(data.weights.sum()) > 1e154:
            raise InputError(
                f"Under these weights, the squared errors of {data.schema.target.name!r} would "
                "overflow. Rescale it, or the weights."
            )

    def node_figures(self, rows: Routed | None = None) -> dict[str, Floats]:
        weight, sse = (
            self.losses_on(*rows, "errors")[:2] if rows else (self.weight, self.training_losses())
        )
        return {"weight": weight, "rmse": np.sqrt(per_weight(sse, weight))}

    def fields(self, nodes: slice) -> Fields:
        arrays = {
            "weight": whole_if_exact(self.weight[nodes]),
            "mean": self.mean[nodes],
            "sse": self.sse[nodes],
        }
        return {name: array.tolist() for name, array in arrays.items()}

    @classmethod
    def from_fields(
        cls, target: Target, field: Callable[[str], list[Any]]
    ) -> tuple[Floats, Floats]:
        return np.array(field("weight")), np.column_stack([field("mean"), field("sse")])

    def check(self, is_leaf: Mask) -> None:
        Damaged.unless(
            np.all(abs(self.mean) <= 10 * MAX_MAGNITUDE), "a node has an impossible mean"
        )

    def described(self, at: Ints) -> Fields:
        return {"sse": self.sse[at].tolist()}

    def answers(self, at: Ints) -> list[str]:
        return value_texts(self.decisions[at])

    def certainties(self, at: Ints) -> list[str]:
        spread = np.sqrt(self.sse[at] / np.maximum(self.weight[at], 1e-300))
        return texts_of(lambda value: f"± {significant(value, 3)}" if value else "", spread)

    def outline_columns(self, at: Ints) -> list[list[str]]:
        return [self.weight_column(at), ["value", *self.answers(at)], ["", *self.certainties(at)]]

    def note(self) -> str:
        note = "± is the standard deviation of the training rows."
        return note if self.estimates is None else f"{note} Values {ESTIMATED}"

    def rule_figures(self, at: Ints) -> list[str]:
        return texts_of(lambda rmse: f"RMSE {number(rmse)}", self.node_figures()["rmse"][at])

    def loss_name(self, loss: Loss) -> str:
        return "mean squared error"

    def measure(self, loss: Loss = "errors") -> Measure:
        return MEASURES["rmse"]


def _variation(data: Dataset) -> float:
    """Sum the targets' squares about their mean: exactly 0 if they are all equal."""
    shifted = data.targets - data.targets[np.argmax(data.weights)]
    return float(np.sum(data.weights * (shifted - np.average(shifted, weights=data.weights)) ** 2))


def _score(rows: int, weight: float, sse: float, variation: float) -> Score:
    r2 = 1 - sse / variation if variation > 0 else None
    return Score(rows, weight, sse=sse, r2=r2, rmse=sqrt(sse / weight))


def _intervals(errors: Floats, data: Dataset, score: Score) -> dict[str, tuple[float, float]]:
    weights = data.weights
    (low, high), (least, most) = (mean_interval(own, weights) for own in (errors**2, abs(errors)))
    found = {"rmse": (sqrt(max(low, 0)), sqrt(high)), "mae": (max(least, 0), most)}
    if score.r2 is not None:
        spread = (data.targets - np.average(data.targets, weights=weights)) ** 2
        found["r2"] = explained_interval(errors**2, spread, weights)
    return found
