# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The search for the best threshold in numeric columns."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, cfunc, double, exceptval, inline, longlong, nogil
from cython import int as int32
from cython.cimports.libc.math import log2

SLOT = cython.declare(longlong, 0xFFFFFFFF)
GAP = cython.declare(longlong, 0x7FFFFFFF)
# Sums of fractional weights fall just short of the limits that they should meet.
NEARLY = cython.declare(double, 1 - 1e-9)


@cython.final
@cython.cclass
class CutSearch:
    """One thread's search of a level. A *cut* is the position of the first row on the right."""

    lists: longlong[:, ::1]
    values: cython.const[double][:, :]
    resolution: double[::1]
    xlogx_table: double[::1]
    starts: longlong[::1]
    rows: int32[::1]
    sizes: double[::1]
    weights: double[::1]
    amounts: double[::1]
    channels: int32[::1]
    totals: double[::1]
    width: int32[::1]
    size: double[::1]
    weight: double[::1]
    tolerance: double[::1]
    unweighted: bint
    whole: bint
    entropy: bint
    fractional: bint
    c45: bint
    min_leaf: double
    n_classes: index

    # Tallies for the node and column at hand, and the best cut so far.
    total: double[::1]
    gaps: double[::1]
    left: double[::1]
    terms: double[::1]
    column: index
    start: index
    n_channels: index
    total_weight: double
    slack: double
    gain: double
    cut: index
    cut_weight: double

    def __init__(self, level: object, lists: np.ndarray, table: object, rules: object) -> None:
        self.lists, self.values, self.resolution = lists, table.values, rules.resolution
        self.starts, self.rows, self.sizes = level.starts, level.rows, level.sizes
        self.weights, self.amounts, self.channels = level.weights, level.amounts, level.channels
        self.totals, self.width, self.tolerance = level.totals, level.width, level.tolerance
        self.size, self.weight = level.size, level.weight
        self.unweighted, self.xlogx_table = level.unweighted, level.xlogx_table
        self.whole = len(level.xlogx_table) > 0
        self.entropy, self.fractional, self.c45 = rules.entropy, rules.fractional, rules.c45
        self.min_leaf, self.n_classes = rules.min_leaf, rules.n_classes
        # Padded, so that two threads' tallies never share a cache line.
        self.total, self.gaps, self.left, self.terms = np.empty((4, rules.n_classes + 16))

    def rate(self, columns: longlong[::1], ratings: object) -> None:
        """Record the best cut of these columns at every node that wants it."""
        wanted: cython.const[cython.uchar][:, :] = ratings.wanted
        gains: double[:, ::1] = ratings.gains
        split_infos: double[:, ::1] = ratings.split_infos
        cuts: int32[:, ::1] = ratings.cuts
        c: index
        node: index
        with cython.nogil:
            for c in range(columns.shape[0]):
                column = self.column = columns[c]
                for node in range(wanted.shape[1]):
                    if not wanted[column, node]:
                        continue
                    self._search(node)
                    gains[column, node], cuts[column, node] = self.gain, self.cut
                    if split_infos.shape[0] and self.gain >= 0:
                        split_infos[column, node] = self._split_info(self.weight[node])

    def assign(self, nodes: longlong[::1], cuts: int32[::1], splits: object) -> None:
        """Give each slot of these nodes its branch, and note the values beside each cut."""
        columns: int32[::1] = splits.column
        branches: int32[::1] = splits.branches
        gap_branch: int32[::1] = splits.gap
        n_values: int32[::1] = splits.n_values
        below: double[::1] = splits.below
        above: double[::1] = splits.above
        n: index
        i: index
        cut: index
        distinct: index
        gap: int32
        with cython.nogil:
            for n in range(nodes.shape[0]):
                node, cut = nodes[n], abs(cuts[n])
                column = self.column = columns[node]
                gap = -1 if self.fractional else cuts[n] > 0
                distinct, previous = 0, self.lists[column, self.starts[node]] >> 32
                for i in range(self.starts[node], self.starts[node + 1]):
                    word = self.lists[column, i]
                    if word >> 32 == GAP:
                        branches[word & SLOT] = gap_branch[node] = gap
                    else:
                        branches[word & SLOT] = i >= cut
                        distinct += word >> 32 != previous
                        previous = word >> 32
                n_values[node] = distinct + 1
                below[node], above[node] = self._value(cut - 1), self._value(cut)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _search(self, node: index) -> cython.void:
        """Leaves a gain of -1 if there is no cut, and a negated cut if gaps go left."""
        start: index = self.starts[node]
        known: index = self.starts[node + 1]
        k: index
        self.gain, self.cut = -1, 0
        if self.lists[self.column, start] >> 32 == self.lists[self.column, known - 1] >> 32:
            return
        self.start, self.n_channels, self.slack = start, self.width[node], self.tolerance[node]
        self.total_weight = self.weight[node]
        for k in range(self.n_channels):
            self.total[k], self.gaps[k], self.left[k] = self.totals[start + k], 0, 0
        gap_weight = gap_size = 0.0
        while self.lists[self.column, known - 1] >> 32 == GAP:
            known -= 1
            slot = self.lists[self.column, known] & SLOT
            self.gaps[self.channels[slot] if self.n_channels > 1 else 0] += self.amounts[slot]
            gap_weight += self.weights[slot]
            gap_size += self.sizes[slot]

        if self.fractional:
            self.total_weight -= gap_weight
            for k in range(self.n_channels):
                self.total[k] -= self.gaps[k]
            if self.c45:
                self._search_c45(known, self.size[node] - gap_size)
            else:
                self._scan(
                    self._first_cut(known, self.min_leaf), self._last_cut(known, self.min_leaf), 0
                )
            return
        if self.c45 and gap_size == 0:
            self._search_c45(known, self.size[node])
            return

        # Gaps go right, where they may even be alone. Then they try the left.
        last = self._last_cut(known, self.min_leaf - gap_size)
        if gap_size > 0 and gap_size >= self.min_leaf * NEARLY:
            last = known
        self._scan(self._first_cut(known, self.min_leaf), last, 0)
        if gap_size > 0:
            gain = self.gain
            for k in range(self.n_channels):
                self.left[k] = self.gaps[k]
            first = self._first_cut(known, self.min_leaf - gap_size)
            self._scan(first, self._last_cut(known, self.min_leaf), gap_weight)
            if self.gain > gain:
                self.cut = -self.cut

    @cfunc
    @nogil
    @exceptval(check=False)
    def _search_c45(self, known: index, known_size: double) -> cython.void:
        """C4.5 wants larger sides in a large node, and charges for the choice among cuts."""
        cut: index
        choices: index = 0
        least = max(self.min_leaf, min(0.1 * known_size / self.n_classes, 25.0))
        first, last = self._first_cut(known, least), self._last_cut(known, least)
        self._scan(first, last, 0)
        if self.gain < 0:
            return
        for cut in range(first, last + 1):
            choices += self._separates(cut)
        self.gain -= log2(choices)
        if self.gain <= self.slack:
            self.gain = -1

    @cfunc
    @nogil
    @exceptval(check=False)
    def _first_cut(self, known: index, least: double) -> index:
        """The first cut with at least this weight, and one row, on its left."""
        cut: index = self.start + 1
        if least <= 0:
            return cut
        least = least * NEARLY - self.sizes[self.lists[self.column, self.start] & SLOT]
        while least > 0 and cut < known:
            least -= self.sizes[self.lists[self.column, cut] & SLOT]
            cut += 1
        return cut if least <= 0 else known + 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def _last_cut(self, known: index, least: double) -> index:
        """The last cut with at least this known weight, and one row, on its right."""
        cut: index = known
        least *= NEARLY
        while least > 0 and cut > self.start:
            cut -= 1
            least -= self.sizes[self.lists[self.column, cut] & SLOT]
        return min(cut, known - 1)

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _scan(self, first: index, last: index, left_weight: double) -> cython.void:
        """Improve on the best cut with any from first to last, adding rows to the left tally."""
        if first > last:
            return
        if self.entropy:
            self._scan_entropy(first, last, left_weight)
        elif self.n_channels == 1:
            self._scan_squared_error(first, last, left_weight)
        else:
            self._scan_gini(first, last, left_weight)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_squared_error(self, first: index, last: index, left_weight: double) -> cython.void:
        i: index
        column, weight, unweighted = self.column, self.total_weight, self.unweighted
        mean = self.total[0] / weight
        excess: double = self.left[0] - left_weight * mean
        bar = (self.gain + self.slack) / weight
        for i in range(self.start, last):
            slot = self.lists[column, i] & SLOT
            row_weight = 1.0 if unweighted else self.weights[slot]
            left_weight += row_weight
            excess += self.amounts[slot] - row_weight * mean
            balance = left_weight * (weight - left_weight)
            # Cross-multiplied, as few cuts come near enough to deserve a division.
            if excess * excess > bar * balance and balance > 0 and self._allows(i + 1, first):
                self._keep(excess * excess * weight / balance, i + 1, left_weight)
                bar = (self.gain + self.slack) / weight

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_gini(self, first: index, last: index, left_weight: double) -> cython.void:
        i: index
        k: index
        column, weight, unweighted = self.column, self.total_weight, self.unweighted
        left_squares: double = 0
        right_squares: double = 0
        unsplit: double = 0
        for k in range(self.n_channels):
            left_squares += self.left[k] * self.left[k]
            right_squares += (self.total[k] - self.left[k]) * (self.total[k] - self.left[k])
            unsplit += self.total[k] * self.total[k]
        unsplit /= weight
        bar: double = unsplit + self.gain + self.slack
        for i in range(self.start, last):
            slot = self.lists[column, i] & SLOT
            row_weight = 1.0 if unweighted else self.weights[slot]
            k = self.channels[slot]
            midway = 2 * self.left[k] + row_weight
            self.left[k] += row_weight
            left_weight += row_weight
            left_squares += row_weight * midway
            right_squares -= row_weight * (2 * self.total[k] - midway)
            right_weight = weight - left_weight
            purity = left_squares * right_weight + right_squares * left_weight
            if purity > bar * left_weight * right_weight and self._allows(i + 1, first):
                if right_weight <= 0:
                    break
                # The cap holds in exact arithmetic; rounding must not lift a tiny side past it.
                purity = left_squares / left_weight + min(
                    right_squares / right_weight, right_weight
                )
                if purity > bar:
                    self._keep(purity - unsplit, i + 1, left_weight)
                    bar = purity + self.slack

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_entropy(self, first: index, last: index, left_weight: double) -> cython.void:
        i: index
        k: index
        column, weight, unweighted = self.column, self.total_weight, self.unweighted
        order: double = self._xlogx(weight)
        for k in range(self.n_channels):
            self.terms[k] = self._xlogx(self.left[k]) + self._xlogx(self.total[k] - self.left[k])
            order += self.terms[k] - self._xlogx(self.total[k])
        bar = self.gain + self.slack
        for i in range(self.start, last):
            slot = self.lists[column, i] & SLOT
            row_weight = 1.0 if unweighted else self.weights[slot]
            k = self.channels[slot]
            count = self.left[k] + row_weight
            left_weight += row_weight
            term = self._xlogx(count) + self._xlogx(self.total[k] - count)
            order += term - self.terms[k]
            self.left[k], self.terms[k] = count, term
            gain = order - self._xlogx(left_weight) - self._xlogx(weight - left_weight)
            if gain > bar and self._allows(i + 1, first):
                self._keep(gain, i + 1, left_weight)
                bar = self.gain + self.slack

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _keep(self, gain: double, cut: index, left_weight: double) -> cython.void:
        self.gain, self.cut, self.cut_weight = max(gain, 0.0), cut, left_weight

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _allows(self, cut: index, first: index) -> bint:
        return cut >= first and self._separates(cut)

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _separates(self, cut: index) -> bint:
        column = self.column
        if self.resolution[column] > 0:
            return not self._value(cut - 1) + self.resolution[column] >= self._value(cut)
        return self.lists[column, cut - 1] >> 32 != self.lists[column, cut] >> 32

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _value(self, position: index) -> double:
        return self.values[self.column, self.rows[self.lists[self.column, position] & SLOT]]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _split_info(self, weight: double) -> double:
        """Weight times the entropy of the branch weights, with unknown rows as one more."""
        sides = self._xlogx(self.cut_weight) + self._xlogx(self.total_weight - self.cut_weight)
        return self._xlogx(weight) - sides - self._xlogx(weight - self.total_weight)

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _xlogx(self, x: double) -> double:
        if self.whole:
            return self.xlogx_table[cython.cast(index, x)]
        return x * log2(x) if x > 0 else 0.0


def first_best(scores: double[:, ::1], tolerance: double[::1]) -> np.ndarray:
    """For each node, the first column with the best score; -1 if they are all -1."""
    winners = np.full(scores.shape[1], -1, np.int32)
    winner: int32[::1] = winners
    best: double[::1] = np.full(scores.shape[1], -1.0)
    column: index
    node: index
    with cython.nogil:
        for column in range(scores.shape[0]):
            for node in range(scores.shape[1]):
                bar = best[node] + tolerance[node] if best[node] >= 0 else -0.5
                better: bint = scores[column, node] > bar
                winner[node] = column if better else winner[node]
                best[node] = scores[column, node] if better else best[node]
    return winners
