"""Finds a numeric target that is a slip of the keyboard, and not the end of a long tail."""

import numpy as np
import pandas as pd

from treeprune.data.dataset import Dataset
from treeprune.growing.algorithms import grow
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.history import Recipe
from treeprune.tree.routing import descend

_LEAST_ROWS, _MOST_SLIPS, _LEAF_ROWS, _TAIL_ROWS = 40, 3, 10, 30
# In a long tail, the logarithms of the largest errors are spaced exponentially. A slip stands this
# many mean spacings clear of the rest, and this many times as far out.
_SPACINGS, _LEAST_RATIO = 8, 2.5


def slips(data: Dataset) -> list[int]:
    """Find the rows that alone would steer the tree, and lie far from all that are like them."""
    rows = np.flatnonzero(data.weights)
    targets = data.targets[rows]
    if len(rows) < _LEAST_ROWS or not len(data.values):
        return []
    distances = abs(targets - np.median(targets))
    squares = (distances / (distances.max() or 1)) ** 2
    if squares.sum() > min(100, len(rows) / 25):  # no one row holds much of the variance
        return []
    # A rough tree of the ranks, which no slip can steer, says what like rows have.
    ranks = np.searchsorted(np.sort(targets), targets).astype(np.float64)
    ranked = Dataset(data.schema, data.take(rows).values, ranks)
    leaves = descend(
        grow(ranked, Recipe("cart", "sse", "direction", min_leaf=_LEAF_ROWS)).nodes, ranked.values
    )
    usual = pd.Series(targets).groupby(leaves).transform("median").to_numpy()
    errors = abs(targets - usual)
    if not errors.any():
        return []
    found = _detached(errors)
    if targets.min() > 0:  # the errors of prices grow with them, so ratios show a slip more sharply
        found = np.union1d(found, _detached(targets / usual))
    found = found[
        errors[found] > np.linalg.norm(np.delete(errors, found) / errors.max()) * errors.max() / 4
    ]
    # Two in one leaf are a pattern.
    found = found[np.bincount(leaves[found], minlength=leaves.max() + 1)[leaves[found]] == 1]
    return rows[found].tolist()


def _detached(errors: Floats) -> Ints:
    """Find the few largest errors that are clear of the tail of the others."""
    order = np.argsort(-errors)[: min(_TAIL_ROWS, len(errors) // 3) + _MOST_SLIPS]
    logs = np.log(np.maximum(errors[order], errors[order[0]] * 1e-12 + 1e-300))
    steps = -np.diff(logs)
    spacings = steps * np.arange(1, len(logs))
    for count in range(_MOST_SLIPS, 0, -1):
        is_clear = steps[count - 1] > max(
            _SPACINGS * spacings[count:].mean() / count, np.log(_LEAST_RATIO)
        )
        if is_clear and errors[order[-1]] > 0:
            return order[:count]
    return order[:0]
