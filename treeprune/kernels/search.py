# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""What the numeric and categorical searches share: their state, and the choice of a column."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double


@cython.cclass
class Search:
    """One thread's search of a level. `gain` is the best so far, and `slack` the tie margin."""

    def __init__(self, level: object, ratings: object, table: object, rules: object) -> None:
        self.wanted, self.lists = ratings.wanted, ratings.lists
        self.gains, self.split_infos = ratings.gains, ratings.split_infos
        self.values, self.is_category = table.values, table.is_category
        self.starts, self.rows, self.sizes = level.starts, level.rows, level.sizes
        self.weights, self.amounts, self.channels = level.weights, level.amounts, level.channels
        self.width, self.size, self.weight = level.width, level.size, level.weight
        self.impurity, self.tolerance = level.impurity, level.tolerance
        self.unweighted, self.min_leaf = level.unweighted, rules.min_leaf
        self.entropy, self.fractional, self.c45 = rules.entropy, rules.fractional, rules.c45


def first_best(scores: double[:, ::1], tolerance: double[::1]) -> np.ndarray:
    """For each node, the first column with the best score; -1 if they are all -1."""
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
