"""When the rows of each leaf had their event or were censored."""

from typing import NamedTuple

import numpy as np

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
        node, times, events, censored = self.take(np.lexsort((self.times, self.node)))
        firsts = np.flatnonzero((np.diff(node, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0))
        sums = (np.add.reduceat(own, firsts) for own in (events, censored))
        return FollowUp(node[firsts], times[firsts], *sums)
