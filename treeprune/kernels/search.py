# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""What the numeric and categorical searches share: state, luck, and the choice of a column."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, double, longlong
from cython import int as int32

SLOT = cython.declare(cython.const[longlong], 0x7FFFFFFF)
# The rows of `by_class`.
WHOLE = cython.declare(cython.const[index], 0)
REST = cython.declare(cython.const[index], 1)
SQUARES = cython.declare(cython.const[index], 2)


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
        is_uneven: bint, emphasis: cython.const[double][:], targets: double[::1],
        n_classes: index,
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
        self.charged, self.ordered = charged, ordered
        self.is_uneven, self.emphasis = is_uneven, emphasis
        self.targets, self.n_classes = targets, n_classes
        # A node's weight in each class: whole, cut by leverage, and times each row's own.
        self.by_class = np.empty((3, max(n_classes, 1)))

    def _enter(self, node: index) -> cython.void:
        """Start on a node. In ctree, a branch also needs a hundredth of its rows."""
        self.gain, self.slack, self.min_leaf = -1.0, self.tolerance[node], self.least_leaf
        if self.ctree:
            self.min_leaf = max(self.least_leaf, self.size[node] / 100)

    def _charge(self, column: index, node: index, freedom: double) -> cython.void:
        """Take from a column of many levels what so many degrees of freedom gain on pure noise."""
        if self.gain >= 0 and self.charged[column]:
            luck: double = self.impurity[node] / max(self._effective_rows(column, node) - 1, 1.0)
            self.gain = max(self.gain - freedom * luck, 0.0)

    def _effective_rows(self, column: index, node: index) -> double:
        """Count the rows of equal weight on which a column's levels would be as lucky.

        A level fits a row for free as far as the row outweighs the rest of it. So luck is the
        share of the impurity that goes when each row's weight is cut by that leverage.
        """
        if not self.is_uneven:
            return self.size[node]
        label: index
        i: index = self.starts[node]
        levels: double = 0
        for label in range(self.by_class.shape[1]):
            self.by_class[WHOLE, label] = self.by_class[REST, label] = 0
            self.by_class[SQUARES, label] = 0
        while i < self.starts[node + 1]:
            end, rank = i, self.lists[column, i] >> 32
            weight: double = 0
            while end < self.starts[node + 1] and self.lists[column, end] >> 32 == rank:
                weight += self.weights[self.lists[column, end] & SLOT]
                end += 1
            levels += 1
            while i < end:
                slot = self.lists[column, i] & SLOT
                per_size = self.emphasis[self.rows[slot]] / self.sizes[slot]
                own = per_size * self.weights[slot]
                mass = self.sizes[slot] if self.poisson else self.weights[slot]
                label = cython.cast(index, self.targets[slot]) if self.n_classes else 0
                self.by_class[WHOLE, label] += mass
                leverage: double = own / max(weight - own, 1e-300)
                self.by_class[REST, label] += mass * max(1 - leverage, 0.0)
                self.by_class[SQUARES, label] += mass * mass * per_size
                i += 1
        lost: double = 1 - self._share_kept()
        # A split in two takes only part of a small luck, but all of a large one.
        by_leverage: double = levels / max(lost * (1 + lost), 1e-300)
        # Each overrates luck somewhere: this in small levels, and Kish's if few rows are heavy.
        return max(by_leverage, self._kish_size())

    def _kish_size(self) -> double:
        """Give Kish's size, or less if the heavy rows are the minority, where most luck lies."""
        label: index
        whole: double = 0
        squares: double = 0
        purity: double = 0
        error_squares: double = 0
        for label in range(self.by_class.shape[1]):
            whole += self.by_class[WHOLE, label]
            squares += self.by_class[SQUARES, label]
            purity += self.by_class[WHOLE, label] * self.by_class[WHOLE, label]
        if not squares:
            return 0.0
        purity /= whole * whole
        for label in range(self.by_class.shape[1]):
            error: double = 1 - 2 * self.by_class[WHOLE, label] / whole + purity
            error_squares += self.by_class[SQUARES, label] * error
        return whole * whole / max(squares, error_squares / max(1 - purity, 1e-12))

    def _share_kept(self) -> double:
        """Give the share of the Gini impurity or, without classes, of the weight that is left."""
        label: index
        whole: double = 0
        rest: double = 0
        whole_pairs: double = 0
        rest_pairs: double = 0
        for label in range(self.by_class.shape[1]):
            whole_pairs += whole * self.by_class[WHOLE, label]
            rest_pairs += rest * self.by_class[REST, label]
            whole += self.by_class[WHOLE, label]
            rest += self.by_class[REST, label]
        if whole_pairs > 0 and rest > 0:  # Gini impurity is twice the pairs over the weight
            return rest_pairs / rest / (whole_pairs / whole)
        return rest / max(whole, 1e-300)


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
