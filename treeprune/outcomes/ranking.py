"""How well probabilities put events before other rows."""

from math import sqrt
from typing import NamedTuple, Self

import numpy as np

from treeprune.outcomes.base import Predictions
from treeprune.outcomes.intervals import Z95
from treeprune.support.arrays import Floats, Ints, Mask, distinct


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

    def auc_interval(self, n_events: float, n_others: float) -> tuple[float, float]:
        """Bound the AUC at 95%, by DeLong's variance."""
        auc, variance = self.auc, 0.0
        ahead, passed = ((np.cumsum(own) - own / 2) / own.sum() for own in self)
        for wins, weights, rows in (
            (ahead, self.others, n_others),
            (1 - passed, self.events, n_events),
        ):
            variance += np.average((wins - auc) ** 2, weights=weights) / max(rows - 1, 1)
        return max(auc - Z95 * sqrt(variance), 0.0), min(auc + Z95 * sqrt(variance), 1.0)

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
    used, entry = distinct(made.entry)
    rankings = (
        Ranking.of(made.outputs[used, label], entry, actual == label, weights)
        for label in range(made.outputs.shape[1])
    )
    areas = [ranking.auc for ranking in rankings if ranking]
    return float(np.mean(areas)) if areas else None
