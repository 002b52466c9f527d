"""How well probabilities put events before other rows, and how sure a rate is."""

from typing import NamedTuple, Self

import numpy as np

from treeprune.outcomes.base import Predictions
from treeprune.support.arrays import Floats, Ints, Mask

# The standard errors either side of a 95% interval.
Z95 = 1.959963984540054


class Ranking(NamedTuple):
    """The weight of events and of other rows at each distinct probability, highest first."""

    events: Floats
    others: Floats

    @classmethod
    def of(cls, chances: Floats, entry: Ints, is_event: Mask, weights: Floats) -> Self | None:
        """Rank rows by the chance of their entry. There is no ranking without both kinds."""
        distinct, rank = np.unique(-chances, return_inverse=True)
        # Summed apart, as a light class would vanish in the difference of two heavy sums.
        sums = np.bincount(2 * rank[entry] + is_event, weights, 2 * len(distinct))
        others, events = sums.astype(np.float64).reshape(-1, 2).T
        return cls(events, others) if events.any() and others.any() else None

    @property
    def auc(self) -> float:
        ahead = (np.cumsum(self.events) - self.events / 2) / self.events.sum()
        return float(np.average(ahead, weights=self.others))

    @property
    def ks(self) -> float:
        """The largest gap between the shares of events and of other rows above a cut-off."""
        events, others = (np.cumsum(weights) / weights.sum() for weights in self)
        return float(abs(events - others).max())

    @property
    def average_precision(self) -> float:
        found, called = np.cumsum(self.events), np.cumsum(self.events + self.others)
        return float(np.average(found / np.where(called > 0, called, 1), weights=self.events))


def mean_auc(made: Predictions, actual: Ints, weights: Floats) -> float | None:
    """Average, over the classes present, each one's AUC against the rest."""
    is_used = np.bincount(made.entry) > 0
    used, entry = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[made.entry]
    rankings = (
        Ranking.of(made.outputs[used, label], entry, actual == label, weights)
        for label in range(made.outputs.shape[1])
    )
    areas = [ranking.auc for ranking in rankings if ranking]
    return float(np.mean(areas)) if areas else None


def wilson_interval(events: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Bound each rate at 95%, by Wilson's score interval. It is NaN without rows."""
    rows = np.where(rows > 0, rows, np.nan)
    middle = (events + Z95**2 / 2) / (rows + Z95**2)
    half = Z95 * np.sqrt(np.maximum(events * (1 - events / rows), 0) + Z95**2 / 4) / (rows + Z95**2)
    return np.where(events > 0, middle - half, 0 * rows), np.where(
        events < rows, middle + half, rows / rows
    )
