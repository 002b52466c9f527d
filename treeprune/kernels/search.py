# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""What the numeric and categorical searches share: their state, and the choice of a column."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, double, longlong
from cython import int as int32


@cython.cclass
class Search:
    """One thread's search of a level. `gain` is the best so far, and `slack` the tie margin."""

    def __init__(
        self, *, wanted: cython.const[cython.uchar][:, :], lists: longlong[:, ::1],
        gains: double[:, ::1], split_infos: double[:, ::1], tolerance: double[::1],
        values: cython.const[double][:, :], is_category: cython.uchar[::1],
        starts: longlong[::1], rows: int32[::1], sizes: double[::1], weights: double[::1],
        amounts: double[::1], channels: int32[::1], width: int32[::1], size: double[::1],
        weight: double[::1], impurity: double[::1], unweighted: bint, min_leaf: double,
        entropy: bint, poisson: bint, fractional: bint, c45: bint, ctree: bint,
        directions: int32[::1], charged: cython.uchar[::1], ordered: cython.uchar[::1],
        n_rows: double[::1],
    ) -> None:  # fmt: skip
        self.wanted, self.lists, self.tolerance = wanted, lists, tolerance
        self.gains, self.split_infos = gains, split_infos
        self.values, self.is_category = values, is_category
        self.starts, self.rows, self.sizes, self.weights = starts, rows, sizes, weights
        self.amounts, self.channels, self.width = amounts, channels, width
        self.size, self.weight, self.impurity = size, weight, impurity
        self.unweighted, self.least_leaf, self.directions = unweighted, min_leaf, directions
        # Poisson deviance is an entropy in one channel: the amounts are events, and the weights
        # are exposures.
        self.entropy, self.poisson = entropy or poisson, poisson
        self.fractional, self.c45, self.ctree = fractional, c45, ctree
        self.charged, self.ordered, self.n_rows = charged, ordered, n_rows

    def _enter(self, node: index) -> cython.void:
        """Start on a node. In ctree, a branch also needs a hundredth of its rows."""
        self.gain, self.slack, self.min_leaf = -1.0, self.tolerance[node], self.least_leaf
        if self.ctree:
            self.min_leaf = max(self.least_leaf, self.size[node] / 100)

    def _charge(self, column: index, node: index, freedom: double) -> cython.void:
        """Take from a column of many levels what so many degrees of freedom gain on pure noise."""
        if self.gain >= 0 and self.charged[column]:
            luck: double = self.impurity[node] / max(self.n_rows[node] - 1, 1.0)
            self.gain = max(self.gain - freedom * luck, 0.0)


def first_best(scores: double[:, ::1], tolerance: double[::1]) -> np.ndarray:
    """Find each node's first column with the best score; -1 if they are all -1."""
    # All in floats and with no branch, so that the compiler can take several nodes at once.
    winners = np.full(scores.shape[1], -1.0)
    winner: double[::1] = winners
    bars: double[::1] = np.full(scores.shape[1], -0.5)
    column: index
    node: index
    with cython.nogil:
        for column in range(scores.shape[0]):
            for node in range(scores.shape[1]):
                better: double = scores[column, node] > bars[node]
                winner[node] += better * (column - winner[node])
                bars[node] = max(
                    bars[node], better * (scores[column, node] + tolerance[node]) + (better - 1)
                )
    return winners.astype(np.int32)
