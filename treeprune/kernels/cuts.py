# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The search for the best threshold in numeric columns."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, cfunc, double, exceptval, inline, longlong, nogil
from cython import int as int32
from cython.cimports.libc.math import fabs, floor, isnan, log2, log10, pow, sqrt

if cython.compiled:
    from cython.cimports.treeprune.kernels.search import Search
else:
    from treeprune.kernels.search import Search

SLOT = cython.declare(cython.const[longlong], 0x7FFFFFFF)
MARK = cython.declare(cython.const[longlong], 0x80000000)
GAP = cython.declare(cython.const[longlong], 0x7FFFFFFF)
# Sums of fractional weights fall just short of the limits that they should meet.
NEARLY = cython.declare(cython.const[double], 1 - 1e-9)
LN2 = cython.declare(double, np.log(2))
BLOCK = cython.declare(cython.const[index], 8)
# It stands for infinity in a column. As a threshold, it asks only whether the value is known.
LARGEST = cython.declare(double, np.finfo(np.float64).max)
# Adding this and taking it away again rounds to a whole number.
ROUNDER = cython.declare(cython.const[double], 6755399441055744.0)


@cfunc
@nogil
@exceptval(check=False)
def _midpoint(below: double, above: double) -> double:
    """Place a threshold with below ≤ threshold < above. Any value is below a gap."""
    if isnan(above):
        return LARGEST
    if below == -LARGEST or above == LARGEST:
        return below
    middle: double = below / 2 + above / 2
    # Rounding to 15 digits takes the noise out of (0.1 + 0.7) / 2, so 0.4 shown is 0.4 applied.
    places: double = 14 - floor(log10(max(fabs(below), fabs(above))))
    scale: double = pow(10.0, min(max(places, 0.0), 22.0))  # all that floats hold exactly
    rounded: double = (middle * scale + ROUNDER - ROUNDER) / scale
    if fabs(rounded - middle) < (above / 2 - below / 2) * 2e-3:
        middle = rounded
    return middle if below <= middle < above else below


@cython.final
@cython.cclass
class CutSearch(Search):
    """Searches numeric columns. A *cut* is the position of the first row on the right."""

    cuts: int32[:, ::1]
    resolution: double[::1]
    xlogx_table: double[::1]
    totals: double[::1]
    # By node, the bar that this thread's earlier columns have set.
    bars: double[::1]
    rates_all: bint
    whole: bint

    # Tallies for the node and column at hand, and the best cut so far.
    total: double[::1]
    gaps: double[::1]
    left: double[::1]
    terms: double[::1]
    column: index
    start: index
    n_channels: index
    total_weight: double
    # The second class's share, where there are two.
    share: double
    # What a cut must gain to be kept.
    bar: double
    cut: index
    cut_weight: double

    def __init__(
        self, cuts: int32[:, ::1], totals: double[::1], resolution: double[::1],
        xlogx_table: double[::1], rates_all: bint, **shared: np.ndarray | float,
    ) -> None:  # fmt: skip
        Search.__init__(self, **shared)
        self.cuts, self.totals, self.resolution = cuts, totals, resolution
        self.bars, self.rates_all = -np.sign(shared["impurity"]), rates_all
        self.xlogx_table, self.whole = xlogx_table, len(xlogx_table) > 0
        # Padded, so that two threads' tallies never share a cache line.
        self.total, self.gaps, self.left, self.terms = np.empty((4, self.n_classes + 16))

    def rate(self, first: index, stop: index, first_node: index, stop_node: index) -> None:
        """Record the best cut of its columns in one range at the nodes in another.

        Unless the rules rate all columns, only a cut that beats this search's earlier ones counts.
        """
        column: index
        node: index
        with cython.nogil:
            for node in range(first_node, stop_node):
                for column in range(first, stop):
                    if self.bars[node] >= self.impurity[node]:  # no split could gain more
                        break
                    self.column = column
                    if self.is_category[column] or not self.wanted[column, node]:
                        continue
                    self._search(node)
                    if self.gain < 0:
                        continue
                    if not self.rates_all:
                        self.bars[node] = self.bar
                    self.gains[column, node], self.cuts[column, node] = self.gain, self.cut
                    if self.split_infos.shape[0]:
                        self.split_infos[column, node] = self._split_info(self.weight[node])

    def assign(
        self, nodes: longlong[::1], *, columns: int32[::1], branches: int32[::1],
        gap_branch: int32[::1], n_values: int32[::1], n_children: int32[::1],
        thresholds: double[::1],
    ) -> None:  # fmt: skip
        """Give each slot of these nodes its branch, and each node its threshold."""
        sides: int32[:, ::1] = np.empty((nodes.shape[0], 2), np.int32)
        around: double[:, ::1] = np.empty((nodes.shape[0], 2))
        n: index
        i: index
        cut: index
        distinct: index
        gap: int32
        with cython.nogil:
            for n in range(nodes.shape[0]):
                node = nodes[n]
                column = self.column = columns[node]
                cut = abs(self.cuts[column, node])
                gap = -1 if self.fractional else self.cuts[column, node] > 0
                distinct, previous = 0, self.lists[column, self.starts[node]] >> 32
                for i in range(self.starts[node], self.starts[node + 1]):
                    word = self.lists[column, i]
                    if word >> 32 == GAP:
                        branches[word & SLOT] = gap_branch[node] = gap
                    else:
                        branches[word & SLOT] = i >= cut
                        distinct += word >> 32 != previous
                        previous = word >> 32
                n_values[node], n_children[node] = distinct + 1, 2
                sides[n, 0], sides[n, 1] = self._row(cut - 1), self._row(cut)
            # The values lie far apart. In a loop of their own, their loads wait side by side.
            for n in range(nodes.shape[0]):
                for i in range(2):
                    around[n, i] = self.values[columns[nodes[n]], sides[n, i]]
            for n in range(nodes.shape[0]):
                thresholds[nodes[n]] = _midpoint(around[n, 0], around[n, 1])

    @cfunc
    @nogil
    @exceptval(check=False)
    def _search(self, node: index) -> cython.void:
        """Find a node's best cut, negated if gaps go left. The gain is -1 if there is none."""
        start: index = self.starts[node]
        known: index = self.starts[node + 1]
        k: index
        self.gain, self.bar = -1.0, self.bars[node]
        if self._tied(start, known - 1):
            return
        self._enter(node)
        self.start, self.n_channels = start, self.width[node]
        self.total_weight = self.weight[node]
        if self.n_channels <= 2:
            self.total[0], self.gaps[0], self.left[0] = self.totals[start], 0, 0
            self.share = self.totals[start + 1] / self.total_weight if self.n_classes else 0
            if self.n_channels == 2:
                self.total[0], self.n_channels = 0, 1
        else:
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
        """Search as C4.5 does: larger sides in a large node, and a charge for the choice."""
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
        """Find the first cut with at least this weight, and one row, on its left."""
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
        """Find the last cut with at least this known weight, and one row, on its right."""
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
        if first > last or self.total_weight <= 0:
            return
        if self.n_channels == 1:
            self._scan_squared_error(first, last, left_weight)
        elif self.ctree:
            self._scan_chi_squared(first, last, left_weight)
        elif self.entropy:
            self._scan_entropy(first, last, left_weight)
        else:
            self._scan_gini(first, last, left_weight)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_squared_error(self, first: index, last: index, left_weight: double) -> cython.void:
        """Scan for the best fall in squared error, which is excess² · weight / balance.

        For counts, and entropy on two classes, that only screens, as χ² bounds the gain from above.
        """
        i: index = self.start
        k: index
        column, weight, unweighted = self.column, self.total_weight, self.unweighted
        mean = self.total[0] / weight
        excess: double = self.left[0] - left_weight * mean
        marked: bint = unweighted and self.n_classes == 2
        step: double = 1 if self.entropy else sqrt(2.0)
        fall: double = self.share * step
        to_bar: double = 1 / weight
        if self.poisson:
            to_bar *= LN2 * NEARLY * mean
        elif self.entropy:
            to_bar *= LN2 * NEARLY * max((self.share + mean) * (1 - self.share - mean), 0.0)
        bar: double = self.bar * to_bar
        while i < last:
            if i + BLOCK <= last:
                # The excess moves no further than the amounts add up to, so most blocks of rows
                # can be passed over after one sum.
                moved: double = 0
                swing: double = 0
                added: double = BLOCK
                if marked:  # the words alone tell the amounts, which spares a look-up a row
                    seconds: longlong = 0
                    for k in range(BLOCK):
                        seconds += self.lists[column, i + k] & MARK
                    moved = (seconds >> 31) * step - BLOCK * fall
                    swing = (seconds >> 31) * (step - 2 * fall) + BLOCK * fall
                else:
                    for k in range(BLOCK):
                        amount = self.amounts[self.lists[column, i + k] & SLOT]
                        moved += amount
                        swing += fabs(amount)
                if not unweighted:
                    added = 0
                    for k in range(BLOCK):
                        added += self.weights[self.lists[column, i + k] & SLOT]
                moved -= added * mean
                peak: double = (fabs(2 * excess + moved) + swing + added * fabs(mean)) / 2
                narrowest: double = min(
                    left_weight * (weight - left_weight),
                    (left_weight + added) * (weight - left_weight - added),
                )
                if peak * peak < bar * narrowest or self._tied(i, i + BLOCK):
                    excess += moved
                    left_weight += added
                    i += BLOCK
                    continue
            for k in range(i, min(i + BLOCK, last)):
                slot = self.lists[column, k] & SLOT
                row_weight = 1.0 if unweighted else self.weights[slot]
                left_weight += row_weight
                excess += self.amounts[slot] - row_weight * mean
                balance = left_weight * (weight - left_weight)
                if excess * excess >= bar * balance and balance > 0 and self._allows(k + 1, first):
                    if self.poisson:
                        gain = self._poisson_gain(excess, left_weight, mean)
                    elif self.entropy:
                        gain = self._two_class_gain(excess, left_weight, self.share + mean)
                    else:
                        gain = excess * excess * weight / balance
                    if gain > self.bar and self._keeps_order(excess, k + 1):
                        self._keep(gain, k + 1, left_weight)
                        bar = self.bar * to_bar
            i += BLOCK

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _poisson_gain(self, excess: double, left_weight: double, rate: double) -> double:
        """Find the bits gained, given the node's rate and the excess of events on the left."""
        left, right = rate * left_weight, rate * (self.total_weight - left_weight)
        gain: double = 0
        if left > 0 and left + excess > 0:
            gain += (left + excess) * log2((left + excess) / left)
        if right > 0 and right - excess > 0:
            gain += (right - excess) * log2((right - excess) / right)
        return gain

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _two_class_gain(self, excess: double, left_weight: double, share: double) -> double:
        """Find the entropy gain, given the second class's share and its excess on the left."""
        weight, left = self.total_weight, share * left_weight + excess
        return (
            self._two_class_entropy(share * weight, weight)
            - self._two_class_entropy(left, left_weight)
            - self._two_class_entropy(share * weight - left, weight - left_weight)
        )

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _two_class_entropy(self, part: double, weight: double) -> double:
        return self._xlogx(weight) - self._xlogx(part) - self._xlogx(weight - part)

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
        bar: double = unsplit + self.bar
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
                    bar = unsplit + self.bar

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_chi_squared(self, first: index, last: index, left_weight: double) -> cython.void:
        """Scan for the largest χ² of side against class, as a share of the node's weight."""
        i: index
        k: index
        weight = self.total_weight
        for i in range(self.start, last):
            slot = self.lists[self.column, i] & SLOT
            self.left[self.channels[slot]] += self.weights[slot]
            left_weight += self.weights[slot]
            if left_weight >= weight or not self._allows(i + 1, first):
                continue
            gain: double = 0
            for k in range(self.n_channels):
                if self.total[k] > 0:
                    excess = self.left[k] - self.total[k] * left_weight / weight
                    gain += excess * excess / self.total[k]
            gain *= weight / (left_weight * (weight - left_weight))
            if gain > self.bar:
                self._keep(gain, i + 1, left_weight)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _scan_entropy(self, first: index, last: index, left_weight: double) -> cython.void:
        at: index = self.start
        i: index
        k: index
        stop: index
        column, weight, unweighted = self.column, self.total_weight, self.unweighted
        span: index = BLOCK + self.n_channels
        unsplit: double = self._xlogx(weight)
        for k in range(self.n_channels):
            unsplit -= self._xlogx(self.total[k])
        order: double = unsplit + self._fresh_terms()
        while at < last:
            if at + span < last and self._tied(at, at + span):
                # No cut lies within a long run of equal values, so it is only counted.
                while at + 1 < last and self._tied(at, at + 1):
                    slot = self.lists[column, at] & SLOT
                    row_weight = 1.0 if unweighted else self.weights[slot]
                    self.left[self.channels[slot]] += row_weight
                    left_weight += row_weight
                    at += 1
                order = unsplit + self._fresh_terms()
                stop = at + 1
            else:
                stop = min(at + span, last)
            for i in range(at, stop):
                slot = self.lists[column, i] & SLOT
                row_weight = 1.0 if unweighted else self.weights[slot]
                k = self.channels[slot]
                count = self.left[k] + row_weight
                left_weight += row_weight
                term = self._xlogx(count) + self._xlogx(self.total[k] - count)
                order += term - self.terms[k]
                self.left[k], self.terms[k] = count, term
                gain = order - self._xlogx(left_weight) - self._xlogx(weight - left_weight)
                if gain > self.bar and self._allows(i + 1, first):
                    self._keep(gain, i + 1, left_weight)
            at = stop

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _fresh_terms(self) -> double:
        """Work out each class's x·lg x, left and right, and return their sum."""
        k: index
        total: double = 0
        for k in range(self.n_channels):
            self.terms[k] = self._xlogx(self.left[k]) + self._xlogx(self.total[k] - self.left[k])
            total += self.terms[k]
        return total

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _keep(self, gain: double, cut: index, left_weight: double) -> cython.void:
        self.gain, self.cut, self.cut_weight = max(gain, 0.0), cut, left_weight
        self.bar = self.gain + self.slack

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _tied(self, one: index, other: index) -> bint:
        return (self.lists[self.column, one] ^ self.lists[self.column, other]) >> 32 == 0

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
    def _keeps_order(self, excess: double, cut: index) -> bint:
        """Tell whether an excess on the left suits a monotone column. Gaps have no order."""
        return (
            self.directions[self.column] * excess <= 0 or self.lists[self.column, cut] >> 32 == GAP
        )

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _separates(self, cut: index) -> bint:
        if self._tied(cut - 1, cut):
            return False
        resolution = self.resolution[self.column]
        if resolution == 0:
            return True
        below = self.values[self.column, self._row(cut - 1)]
        return not below + resolution >= self.values[self.column, self._row(cut)]

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _row(self, position: index) -> int32:
        return self.rows[self.lists[self.column, position] & SLOT]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _split_info(self, weight: double) -> double:
        """Weigh the entropy of the branch weights, with unknown rows as one more."""
        sides = self._xlogx(self.cut_weight) + self._xlogx(self.total_weight - self.cut_weight)
        return self._xlogx(weight) - sides - self._xlogx(weight - self.total_weight)

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _xlogx(self, x: double) -> double:
        if self.whole:
            return self.xlogx_table[cython.cast(index, x + 0.5)]
        return x * log2(x) if x > 0 else 0.0
