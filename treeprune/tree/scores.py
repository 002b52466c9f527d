"""How well a tree predicts some rows. Row and class weights count in every figure."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.settings.run import Loss
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.losses import outcome_losses, training_losses
from treeprune.tree.model import Model
from treeprune.tree.routing import Predictions, predict


class ClassScore(Struct):
    name: str
    support: float
    precision: float | None
    recall: float | None


class Score(Struct):
    """A figure is None where it does not apply, is undefined, or was not asked for."""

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
    # If the score is cross-validated: the folds, and the standard deviation of `headline` over them.
    folds: int | None = None
    spread: float | None = None
    classes: list[ClassScore] | None = None
    # By actual class, then predicted class. A last row holds any classes that the tree lacks.
    confusion: list[list[float]] | None = None

    @property
    def headline(self) -> float | None:
        """The headline figure: accuracy, or R²."""
        return self.r2 if self.accuracy is None else self.accuracy


class Summary(Struct):
    """A tree's size, and its scores by "train", "validation" and "test"."""

    depth: int
    nodes: int
    leaves: int
    scores: dict[str, Score]


def summarise(tree: Model, scores: dict[str, Score]) -> Summary:
    return Summary(tree.depth, tree.n_nodes, tree.n_leaves, scores)


@dataclass(frozen=True)
class Scorer:
    """Predictions beside the truth."""

    predictions: Predictions
    data: Dataset

    @classmethod
    def of(cls, tree: Model, data: Dataset) -> "Scorer":
        return cls(predict(tree, data.values), data)

    def losses(self, loss: Loss = "errors") -> Floats:
        """Each row's loss, before its weight. In regression, its squared error."""
        made, tree = self.predictions, self.predictions.tree
        if not tree.classifies:
            return (made.values - self.data.targets) ** 2
        return outcome_losses(
            loss, tree.schema.target, made.outputs, made.support, made.entry, made.labels,
            self.data.labels,
        )  # fmt: skip

    def total(self, loss: Loss = "errors") -> float:
        return float(np.sum(self.data.weights * self.losses(loss)))

    def score(self, *, detail: bool = False) -> Score:
        """The main figures and, with `detail`, AUC and those of each class."""
        made, data, weights = self.predictions, self.data, self.data.weights
        weight = float(weights.sum())
        if weight == 0:
            return Score(len(data), 0)
        if not made.tree.classifies:
            score = _regression_score(len(data), weight, self.total(), _variation(data))
            score.mae = float(np.average(abs(made.values - data.targets), weights=weights))
            return score
        score = Score(
            len(data),
            weight,
            accuracy=float(np.average(made.labels == data.labels, weights=weights)),
            sse=self.total("brier"),
            cost=self.total() if data.schema.target.costs else None,
            log_loss=self.total("log") / weight,
        )
        if detail:
            self._add_detail(score)
        return score

    def _add_detail(self, score: Score) -> None:
        made, data = self.predictions, self.data
        names = data.schema.target.classes
        count = len(names)
        cells = data.labels.astype(np.int64) * count + made.labels
        confusion = np.bincount(cells, data.weights, (count + 1) * count).reshape(-1, count)
        actual, predicted = confusion.sum(axis=1), confusion.sum(axis=0)
        score.confusion = confusion[: count + bool(actual[count])].tolist()
        score.classes = [
            ClassScore(name, float(rows), _ratio(right, called), _ratio(right, rows))
            for name, right, rows, called in zip(
                names, confusion.diagonal(), actual, predicted, strict=False
            )
        ]
        score.auc = _auc(made.outputs, made.entry, data.labels, data.weights)


def training_score(tree: Model, rows: int) -> Score:
    """The score on the training rows, from the leaves' statistics alone.

    It equals the score of the predictions unless some row was shared among branches.
    """
    nodes = tree.nodes
    weight = float(nodes.weight[0])

    def total(loss: Loss) -> float:
        return float(training_losses(tree, loss)[nodes.is_leaf].sum())

    if not tree.classifies:
        return _regression_score(rows, weight, total("errors"), float(nodes.stats[0, 1]))
    right = nodes.stats[np.arange(len(nodes)), tree.labels][nodes.is_leaf].sum()
    return Score(
        rows,
        weight,
        accuracy=min(float(right) / weight, 1.0),
        sse=total("brier"),
        cost=total("errors") if tree.schema.target.costs else None,
        log_loss=total("log") / weight,
    )


def pooled(scores: list[Score], data: Dataset, repeats: int) -> Score:
    """One score from those of the folds that covered the data, each of `repeats` times."""
    scores = [score for score in scores if score.weight]
    weight = sum(score.weight for score in scores) / repeats

    def total(name: str, per_row: bool = False) -> float:
        return float(sum(getattr(s, name) * (s.weight if per_row else 1) for s in scores) / repeats)

    if data.schema.n_classes:
        score = Score(len(data), weight, total("accuracy", True) / weight, total("sse"))
        score.log_loss = total("log_loss", True) / weight
        score.cost = total("cost") if data.schema.target.costs else None
    else:
        score = _regression_score(len(data), weight, total("sse"), _variation(data))
        score.mae = total("mae", True) / weight
    by_fold = [headline for s in scores if (headline := s.headline) is not None]
    score.folds = len(scores) // repeats
    score.spread = float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else None
    return score


def _variation(data: Dataset) -> float:
    """The targets' SSE about their mean: exactly 0 if they are all equal."""
    shifted = data.targets - data.targets[np.argmax(data.weights)]
    return float(np.sum(data.weights * (shifted - np.average(shifted, weights=data.weights)) ** 2))


def _regression_score(rows: int, weight: float, sse: float, variation: float) -> Score:
    r2 = 1 - sse / variation if variation > 0 else None
    return Score(rows, weight, sse=sse, r2=r2, rmse=sqrt(sse / weight))


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _auc(outputs: Floats, entry: Ints, labels: Ints, weights: Floats) -> float | None:
    """The mean over the classes present of each one's AUC against the rest."""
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
