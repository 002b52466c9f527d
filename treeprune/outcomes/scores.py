"""The figures that say how well a tree predicts some rows."""

from collections.abc import Callable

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
    # If the score is cross-validated: the folds, and the headline's standard deviation.
    folds: int | None = None
    spread: float | None = None
    classes: list[ClassScore] | None = None
    # By actual class, then predicted class. A last row holds any classes that the tree lacks.
    confusion: list[list[float]] | None = None

    @property
    def headline(self) -> float | None:
        """The headline figure: accuracy, or R²."""
        return self.r2 if self.accuracy is None else self.accuracy


# How each figure is named and written in tables.
FIGURES: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "accuracy": ("accuracy", share), "r2": ("R²", share), "sse": ("SSE", number),
    "rmse": ("RMSE", number), "mae": ("MAE", number), "cost": ("cost", number),
    "auc": ("AUC", share), "log_loss": ("log loss", share),
}  # fmt: skip


def mean_auc(outputs: Floats, entry: Ints, labels: Ints, weights: Floats) -> float | None:
    """Average, over the classes present, each one's AUC against the rest."""
    is_used = np.bincount(entry) > 0
    used, entry = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[entry]
    areas = []
    for label in range(outputs.shape[1]):
        mine = labels == label
        rank = np.unique(outputs[used, label], return_inverse=True)[1]
        # Summed apart, as a light class would vanish in the difference of two heavy sums.
        negative, positive = (
            np.bincount(2 * rank[entry] + mine, weights, 2 * len(used)).reshape(-1, 2).T
        )
        if positive.any() and negative.any():
            beaten = (np.cumsum(negative) - negative / 2) / negative.sum()
            areas.append(np.average(beaten, weights=positive))
    return float(np.mean(areas)) if areas else None


def confusion(
    names: Names, predicted: Ints, data: Dataset
) -> tuple[list[list[float]], list[ClassScore]]:
    """Make the confusion matrix, and score each class from it."""
    count = len(names)
    cells = data.labels.astype(np.int64) * count + predicted
    matrix = np.bincount(cells, data.weights, (count + 1) * count).reshape(-1, count)
    actual, called = matrix.sum(axis=1), matrix.sum(axis=0)
    classes = [
        ClassScore(name, float(rows), _ratio(right, calls), _ratio(right, rows))
        for name, right, rows, calls in zip(names, matrix.diagonal(), actual, called, strict=False)
    ]
    return (matrix if actual[count] else matrix[:count]).tolist(), classes


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
