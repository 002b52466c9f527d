"""When the rows of each leaf had their event or were censored, and what follows from that."""

from typing import NamedTuple

import numpy as np

from treeprune.kernels.survival import kaplan_meier, pair_weights
from treeprune.outcomes.scores import ratio
from treeprune.support.arrays import Floats, Ints


class FollowUp(NamedTuple):
    """Entries in any order, each with the weight that ends at one time in one node."""

    node: Ints
    times: Floats
    events: Floats
    censored: Floats

    def take(self, entries: Ints) -> "FollowUp":
        return FollowUp(self.node[entries], *(own[entries] for own in self[1:]))

    def merged(self) -> "FollowUp":
        """Leave one entry for each node and time, in that order."""
        return self.take(np.lexsort((self.times, self.node))).summed()

    def summed(self) -> "FollowUp":
        """Join neighbouring entries of one node and time."""
        node, times, events, censored = self
        firsts = np.flatnonzero((np.diff(node, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0))
        sums = (np.add.reduceat(own, firsts) for own in (events, censored))
        return FollowUp(node[firsts], times[firsts], *sums)

    def concordance(self, risks: Floats) -> float | None:
        """Work out Harrell's C of a risk for each node. There is none without a pair to order."""
        node, times, events, censored = self.take(np.argsort(-self.times, kind="stable"))
        # Rounded, as risks that are equal can differ in their last bits.
        ranks = np.unique(risks.astype(np.float32)[node], return_inverse=True)[1]
        return ratio(*pair_weights(times, ranks, events, censored))


class Curves(NamedTuple):
    """Some Kaplan–Meier curves, one after another: the share that outlasts each time."""

    size: int
    curve: Ints
    times: Floats
    survival: Floats

    @classmethod
    def of(cls, follow_up: FollowUp, count: int) -> "Curves":
        """Estimate a curve for each of so many nodes, from entries in order of node and time."""
        node, times, events, censored = follow_up.summed()
        return cls(count, node, times, kaplan_meier(node.astype(np.int64), events, censored))

    def at(self, time: float) -> Floats:
        """Read each curve at a time. Beyond its last, it stays level."""
        survival, reached = np.ones(self.size), self.times <= time
        np.minimum.at(survival, self.curve[reached], self.survival[reached])
        return survival

    def medians(self) -> Floats:
        """Find when each curve falls to a half, or the middle of its stay there. NaN if never."""
        reaches, passes = np.full((2, self.size), np.nan)
        for first, limit in ((reaches, 0.5 + 1e-9), (passes, 0.5 - 1e-9)):
            is_below = self.survival < limit
            np.fmin.at(first, self.curve[is_below], self.times[is_below])
        return np.where(np.isnan(passes), reaches, reaches / 2 + passes / 2)

    def ends(self) -> Floats:
        """Find the last time of each curve."""
        ends = np.zeros(self.size)
        np.maximum.at(ends, self.curve, self.times)
        return ends
