"""Scores in the units and words that a report's readers know."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

from treeprune.outcomes.scores import Score
from treeprune.support.figures import significant


class Measure(NamedTuple):
    """One way to say how well a tree predicts."""

    name: str
    # What a tree does that has this figure, and what any loss behind it adds up to.
    claim: str
    total: str
    of_score: Callable[[Score], float | None]
    # From the loss per unit of weight.
    of_loss: Callable[[float], float] = float
    is_share: bool = False

    def text(self, value: float | None) -> str:
        if value is None or value != value:
            return "–"
        return f"{value:z.1%}" if self.is_share else significant(value, 4)

    def written(self, score: Score | None) -> str:
        return self.text(None if score is None else self.of_score(score))


def _per_row(total: float | None, score: Score) -> float | None:
    return None if total is None else total / score.weight


# By the field of Score that each rests on, where there is one.
MEASURES = {
    "accuracy": Measure(
        "accuracy", "is right {} of the time", "number of errors",
        lambda score: score.accuracy, lambda loss: 1 - loss, is_share=True,
    ),
    "cost": Measure(
        "cost per row", "costs {} per row in errors", "cost of the errors",
        lambda score: _per_row(score.cost, score),
    ),
    # The errors, weighed as class weights or a cut-off imply. No score records that.
    "weighted": Measure(
        "weighted errors per row", "makes {} weighted errors per row", "weighted number of errors",
        lambda score: None,
    ),
    "auc": Measure(
        "AUC", "ranks a row with the event above one without {} of the time (AUC)", "",
        lambda score: score.auc, is_share=True,
    ),
    "recall": Measure(
        "recall", "finds {} of the events", "", lambda score: score.recall, is_share=True
    ),
    "sse": Measure(
        "Brier loss", "has a Brier loss of {} (lower is better)", "total Brier loss",
        lambda score: _per_row(score.sse, score),
    ),
    "log_loss": Measure(
        "log loss", "has a log loss of {} (lower is better)", "total log loss",
        lambda score: score.log_loss,
    ),
    "rmse": Measure(
        "RMSE", "is typically off by {} (RMSE)", "sum of squared errors",
        lambda score: score.rmse, sqrt,
    ),
    "r2": Measure(
        "R²", "explains {} of the variance", "", lambda score: score.r2, is_share=True
    ),
    "mae": Measure(
        "mean absolute error", "is off by {} on average", "sum of absolute errors",
        lambda score: score.mae,
    ),
    "pinball": Measure(
        "pinball loss", "has a pinball loss of {} (lower is better)", "total pinball loss",
        lambda score: score.pinball,
    ),
    "deviance": Measure(
        "mean deviance", "has a mean deviance of {} (lower is better)", "total deviance",
        lambda score: score.deviance,
    ),
    "concordance": Measure(
        "concordance", "tells which of two rows has its event first {} of the time (Harrell’s C)",
        "", lambda score: score.concordance, is_share=True,
    ),
    "d2": Measure(
        "D²", "explains {} of the loss of one answer for all rows (D²)", "",
        lambda score: score.d2, is_share=True,
    ),
    "actual_to_expected": Measure(
        "actual/expected", "has {} times the events that it expects", "",
        lambda score: score.actual_to_expected,
    ),
}  # fmt: skip
