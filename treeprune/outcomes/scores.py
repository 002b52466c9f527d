"""The figures that say how well a tree predicts some rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.settings.fields import Names
from treeprune.support.arrays import Floats, Ints
from treeprune.support.figures import number, share


class ClassScore(Struct):
    name: str
    support: float
    precision: float | None
    recall: float | None


class Score(Struct):
    """A tree's figures on some rows. None does not apply, is undefined, or was not asked for."""

    rows: int
    weight: float
    accuracy: float | None = None
    # In classification, that of the class probabilities.
    sse: float | None = None
    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    cost: float | None = None
    log_loss: float | None = None
    auc: float | None = None
    # The accuracy of always predicting the commonest training class.
    base_rate: float | None = None
    # These four are about the event.
    precision: float | None = None
    recall: float | None = None
    ks: float | None = None
    average_precision: float | None = None
    # The mean Poisson deviance, and the events over those that the tree expects.
    deviance: float | None = None
    actual_to_expected: float | None = None
    # The mean pinball loss, and the share of rows at or below their predicted quantile.
    pinball: float | None = None
    coverage: float | None = None
    # The share of the deviance, or of the pinball loss, that the tree explains.
    d2: float | None = None
    # Harrell's C.
    concordance: float | None = None
    # If the score is cross-validated: the folds, and the headline's standard deviation.
    folds: int | None = None
    spread: float | None = None
    # The population stability index of the leaves, less what chance would give.
    drift: float | None = None
    # The 95% intervals of the main figures, by name.
    intervals: dict[str, tuple[float, float]] | None = None
    classes: list[ClassScore] | None = None
    # By actual class, then predicted class. A last row holds any classes that the tree lacks.
    confusion: list[list[float]] | None = None

    @property
    def headline(self) -> float | None:
        """The headline figure: accuracy, R², concordance or D²."""
        figures = self.accuracy, self.r2, self.concordance, self.d2
        return next((figure for figure in figures if figure is not None), None)


@dataclass(frozen=True)
class Pool:
    """The scores of folds that covered some rows `repeats` times. Figures may be undefined."""

    scores: list[Score]
    repeats: int

    @property
    def rows(self) -> int:
        return round(self.total("rows") or 0)

    @property
    def weight(self) -> float:
        return self.total("weight") or 0.0

    def total(self, name: str) -> float | None:
        values = [value for score in self.scores if (value := getattr(score, name)) is not None]
        return float(sum(values) / self.repeats) if values else None

    def mean(self, name: str) -> float | None:
        known = [score for score in self.scores if getattr(score, name) is not None]
        return ratio(sum(getattr(s, name) * s.weight for s in known), sum(s.weight for s in known))

    def explained(self, name: str, null: Floats, data: Dataset) -> float | None:
        """Give the D² of a mean loss, against these losses of the rows under one prediction."""
        own = [(getattr(s, name) * s.weight, s.d2) for s in self.scores]
        whole = float(data.weights @ null)
        if data.times is not None:  # a trend between the folds is nothing that the trees foresaw
            by_fold = (loss / (1 - d2) for loss, d2 in own if loss and d2 is not None)
            whole = sum(by_fold) / self.repeats or whole
        return explained(sum(loss for loss, _ in own) / self.repeats, whole)


class Figure(NamedTuple):
    """How a field of Score is named and written in tables."""

    name: str
    text: Callable[[float | None], str]


_FIGURES: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "accuracy": ("accuracy", share), "base_rate": ("base rate", share), "r2": ("R²", share),
    "concordance": ("concordance", share), "d2": ("D²", share), "sse": ("SSE", number),
    "pinball": ("pinball", number), "coverage": ("coverage", share),
    "deviance": ("deviance", number), "actual_to_expected": ("actual/expected", share),
    "rmse": ("RMSE", number), "mae": ("MAE", number), "cost": ("cost", number),
    "auc": ("AUC", share), "log_loss": ("log loss", share), "ks": ("KS", share),
    "average_precision": ("average precision", share), "precision": ("precision", share),
    "recall": ("recall", share), "drift": ("drift", share),
}  # fmt: skip
FIGURES = {field: Figure(*own) for field, own in _FIGURES.items()}


def confusion(
    names: Names, predicted: Ints, data: Dataset
) -> tuple[list[list[float]], list[ClassScore]]:
    """Make the confusion matrix, and score each class from it."""
    count = len(names)
    cells = data.labels.astype(np.int64) * count + predicted
    matrix = np.bincount(cells, data.weights, (count + 1) * count).reshape(-1, count)
    actual, called = matrix.sum(axis=1), matrix.sum(axis=0)
    classes = [
        ClassScore(name, float(rows), ratio(right, calls), ratio(right, rows))
        for name, right, rows, calls in zip(names, matrix.diagonal(), actual, called, strict=False)
    ]
    return (matrix if actual[count] else matrix[:count]).tolist(), classes


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def explained(loss: float, null: float) -> float | None:
    return 1 - loss / null if null > 0 else None
