"""Permutation tests of each column's independence of the target, in quadratic form.

Hothorn, Hornik and Zeileis's statistic is (n − 1) times the share of the variance that the one
explains in the other, and is about χ². Rows with a gap in a column take no part in its test.
Under relative weights, n is Kish's effective size.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from treeprune.growing.level import Level
from treeprune.growing.splitter import Splitter
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, Mask, starts_of


class Tests(NamedTuple):
    """Columns by nodes. The p-value allows for the columns tested, and is NaN without a test."""

    statistics: Floats
    freedom: Floats
    p_values: Floats


def independence_tests(splitter: Splitter, level: Level, is_open: Mask, targets: Floats) -> Tests:
    """Test every column at the open nodes. `targets` holds each slot's class or score."""
    from scipy.special import chdtrc

    table, slots = splitter.table, np.flatnonzero(is_open[level.node])
    rows, n_classes = level.rows[slots], level.criterion.n_classes
    by_slot = level.node[slots], level.sizes[slots], splitter.emphasis[rows], targets[slots]
    whole = _Rows(*by_slot, len(level), n_classes)

    def test(at: int) -> tuple[Floats, Floats]:
        values = table.values[at][rows]
        known = ~np.isnan(values)
        own, values = (whole, values) if known.all() else (whole.where(known), values[known])
        if table.is_category[at] and not table.is_ordered[at]:
            return own.against_levels(values.astype(np.int64), int(table.n_codes[at]))
        return own.against_numbers(values)

    statistics, freedom = np.swapaxes(threads.each(test, range(len(table.columns))), 0, 1)
    is_tested = (freedom > 0) & np.isfinite(statistics)
    p = np.where(is_tested, chdtrc(np.maximum(freedom, 1), np.maximum(statistics, 0)), np.nan)
    with np.errstate(divide="ignore"):
        adjusted = -np.expm1(np.log1p(-p) * is_tested.sum(axis=0))
    return Tests(np.where(is_tested, statistics, np.nan), freedom, adjusted)


class _Rows:
    """The rows of some nodes, in node order. Each test gives statistics and degrees of freedom."""

    def __init__(
        self, node: Ints, weights: Floats, emphasis: Floats, targets: Floats, n_nodes: int,
        n_classes: int,
    ) -> None:  # fmt: skip
        self._node, self._weights, self._emphasis, self._targets = node, weights, emphasis, targets
        self._n_nodes, self._n_classes = n_nodes, n_classes
        self._lengths = np.bincount(node, minlength=n_nodes)
        self._size = self._sums(weights)
        self._n_rows = self._size * _over(self._size, self._sums(weights * emphasis))
        if n_classes:
            self._cell = node * n_classes + targets.astype(np.int64)
            self._class_sizes = np.bincount(self._cell, weights, n_nodes * n_classes)
            self._freedom = np.count_nonzero(self._class_sizes.reshape(n_nodes, -1), axis=1) - 1.0
        else:
            self._scores, self._squares = self._centred(targets)
            self._freedom = np.ones(n_nodes)

    def where(self, kept: Mask) -> "_Rows":
        node, weights, emphasis = self._node[kept], self._weights[kept], self._emphasis[kept]
        return _Rows(node, weights, emphasis, self._targets[kept], self._n_nodes, self._n_classes)

    def against_numbers(self, values: Floats) -> tuple[Floats, Floats]:
        amounts, squares = self._centred(values)
        if self._n_classes:
            sums = np.bincount(self._cell, amounts, len(self._class_sizes))
            explained = _over(sums**2, self._class_sizes).reshape(self._n_nodes, -1).sum(axis=1)
        else:
            explained = self._sums(amounts * self._scores / self._weights) ** 2 / self._squares
        return (self._n_rows - 1) * explained / squares, self._freedom

    def against_levels(self, codes: Ints, n_codes: int) -> tuple[Floats, Floats]:
        group, keys = pd.factorize(self._node * n_codes + codes)
        owner, sizes = keys // n_codes, np.bincount(group, self._weights)
        if self._n_classes:
            cell, pairs = pd.factorize(group * self._n_classes + self._cell % self._n_classes)
            own, label = np.divmod(pairs, self._n_classes)
            margins = sizes[own] * self._class_sizes[owner[own] * self._n_classes + label]
            terms = np.bincount(cell, self._weights) ** 2 / margins
            explained = np.bincount(owner[own], terms, self._n_nodes) - 1.0
        else:
            between = np.bincount(group, self._scores) ** 2 / sizes
            explained = np.bincount(owner, between, self._n_nodes) / self._squares
        levels = np.bincount(owner, minlength=self._n_nodes)
        return (self._n_rows - 1) * explained, np.maximum(levels - 1, 0) * self._freedom

    def _centred(self, values: Floats) -> tuple[Floats, Floats]:
        """Weigh the values about their node's mean. Their squares sum to NaN if all are equal."""
        scaled = values / (abs(values).max(initial=0) or 1)
        firsts = np.append(scaled, 0)[starts_of(self._lengths)[:-1]]
        scaled -= np.repeat(firsts, self._lengths)
        scaled -= np.repeat(_over(self._sums(self._weights * scaled), self._size), self._lengths)
        amounts = self._weights * scaled
        squares = self._sums(amounts * scaled)
        return amounts, np.where(squares > 0, squares, np.nan)

    def _sums(self, values: Floats) -> Floats:
        sums, filled = np.zeros(self._n_nodes), self._lengths > 0
        sums[filled] = np.add.reduceat(values, starts_of(self._lengths)[:-1][filled])
        return sums


def _over(totals: Floats | Ints, weights: Floats | Ints) -> Floats:
    return totals / np.where(weights > 0, weights, 1)
