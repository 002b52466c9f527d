# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Quantiles and their pinball loss: summing up nodes, and the exact search for splits."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, cfunc, double, exceptval, inline, longlong, nogil
from cython import int as int32

if cython.compiled:
    from cython.cimports.treeprune.kernels.search import Search
else:
    from treeprune.kernels.search import Search

SLOT = cython.declare(cython.const[longlong], 0x7FFFFFFF)
GAP = cython.declare(cython.const[longlong], 0x7FFFFFFF)
NEARLY = cython.declare(cython.const[double], 1 - 1e-9)
# Every subset of this many groups is tried. More are ordered by their own quantiles.
EXHAUSTIVE = cython.declare(cython.const[index], 7)


def sum_quantiles(
    starts: longlong[::1], targets: double[::1], sizes: double[::1], quantile: double
) -> np.ndarray:
    """Find the weight, quantile and pinball loss of each run of sorted targets."""
    found = np.zeros((3, starts.shape[0] - 1))
    sums: double[:, ::1] = found
    node: index
    i: index
    with cython.nogil:
        for node in range(starts.shape[0] - 1):
            start, end = starts[node], starts[node + 1]
            if start == end:
                continue
            weight = loss = 0.0
            for i in range(start, end):
                weight += sizes[i]
            i, reached = start, sizes[start]
            while reached < (quantile - 1e-12) * weight and i + 1 < end:
                i += 1
                reached += sizes[i]
            value = targets[i]
            if reached <= (quantile + 1e-12) * weight and i + 1 < end:  # any value between will do
                value += (targets[i + 1] - value) / 2
            for i in range(start, end):
                miss = targets[i] - value
                loss += sizes[i] * max(quantile * miss, (quantile - 1) * miss)
            sums[0, node], sums[1, node], sums[2, node] = weight, value, loss
    return found


@cython.final
@cython.cclass
class QuantileSearch(Search):
    """Searches all columns. A slot's channel is its place, from 1, in its node's target order.

    The node's rows lie in a linked list by target, with a pointer at the quantile. Taking them
    out in a column's order moves the pointer a step or so each, which gives every cut's loss in
    linear time.
    """

    cuts: int32[:, ::1]
    deviations: double[::1]
    quantile: double

    # By place: each row's weight and target, and its neighbours in the list.
    masses: double[::1]
    heights: double[::1]
    lower: int32[::1]
    higher: int32[::1]
    # The pointer, and the weight and sum of the whole list and of the part below the pointer.
    at: index
    mass: double
    moment: double
    mass_below: double
    moment_below: double

    # The order that is tried: its slots, where it may be cut, and the loss left of each cut.
    sequence: int32[::1]
    opens: int32[::1]
    left_losses: double[::1]
    filled: index
    # By group of equal values: where it starts in the list, and the weight to its quantile.
    firsts: int32[::1]
    group_at: int32[::1]
    lacking: double[::1]

    node: index
    column: index
    count: index
    # The slots that take a side, which leaves out shared gaps.
    placed: index
    n_levels: index
    cut: index
    marks_sides: bint

    def __init__(
        self, cuts: int32[:, ::1], deviations: double[::1], quantile: double,
        **shared: np.ndarray | float,
    ) -> None:  # fmt: skip
        Search.__init__(self, **shared)
        self.cuts, self.deviations = cuts, deviations
        self.quantile, self.marks_sides, self.n_levels = quantile, False, 0
        room = np.diff(shared["starts"]).max() + 2
        self.masses, self.heights, self.left_losses, self.lacking = np.zeros((4, room))
        self.lower, self.higher, self.sequence = np.empty((3, room), np.int32)
        self.opens, self.firsts, self.group_at = np.empty((3, room), np.int32)

    def rate(self, first: index, stop: index, first_node: index, stop_node: index) -> None:
        """Record the best split of its columns in one range at the nodes in another."""
        column: index
        node: index
        with cython.nogil:
            for node in range(first_node, stop_node):
                self.node = -1
                for column in range(first, stop):
                    if not self.wanted[column, node]:
                        continue
                    self._search(column, node)
                    self._charge(column, node, self.n_levels - 1)
                    self.gains[column, node], self.cuts[column, node] = self.gain, self.cut

    def mark_sides(self, nodes: longlong[::1], columns: int32[::1]) -> None:
        """Make amounts of the sides of these nodes' splits, which a CategorySearch then finds."""
        n: index
        self.node, self.marks_sides = -1, True
        with cython.nogil:
            for n in range(nodes.shape[0]):
                self._search(columns[nodes[n]], nodes[n])

    @cfunc
    @nogil
    @exceptval(check=False)
    def _search(self, column: index, node: index) -> cython.void:
        """Find a node's best split. The gain is -1 if there is none."""
        start: index = self.starts[node]
        stop: index = self.starts[node + 1]
        known: index = stop
        slot: index
        self._enter(node)
        self.column, self.cut = column, 0
        if self.lists[column, start] >> 32 == self.lists[column, stop - 1] >> 32:
            return
        if node != self.node:
            self.node, self.count = node, stop - start
            for slot in range(start, stop):
                self.masses[self.channels[slot]] = self.sizes[slot]
                self.heights[self.channels[slot]] = self.deviations[slot]
        while self.lists[column, known - 1] >> 32 == GAP:
            known -= 1
        self.placed = known - start if self.fractional else self.count
        self.filled = 0
        self._append(start, stop)  # shared gaps then stay at the end
        if self.is_category[column] and not self.ordered[column]:
            self._try_groups(start, known)
            return
        if cut := self._try_sequence():
            self.cut = start + cut
        if known < stop and not self.fractional:  # gaps try the left
            self._append(known, stop)
            self._append(start, known)
            if cut := self._try_sequence():
                self.cut = -(start + cut - (stop - known))

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_groups(self, start: index, known: index) -> cython.void:
        groups: index = 0
        group: index
        subset: index
        side: index
        i: index
        self.n_levels = 0
        for i in range(self.count):
            self.group_at[i + 1] = -1
        for i in range(self.placed):
            if self.opens[i]:
                self.firsts[groups], self.lacking[groups] = start + i, 0
                self.n_levels += start + i < known
                groups += 1
            self.group_at[self.channels[self.sequence[i]]] = groups - 1
            self.lacking[groups - 1] += self.quantile * NEARLY * self.sizes[self.sequence[i]]
        self.firsts[groups], self.filled = start + self.placed, 0
        if groups <= EXHAUSTIVE:
            for subset in range(1, 1 << (groups - 1)):
                for side in range(2):
                    for group in range(groups):
                        if subset >> group & 1 == side:
                            self._append(self.firsts[group], self.firsts[group + 1])
                self._try_sequence()
            return
        for i in range(1, self.count + 1):
            group = self.group_at[i]
            if group >= 0 and self.lacking[group] >= 0:
                self.lacking[group] -= self.masses[i]
                if self.lacking[group] < 0:
                    self._append(self.firsts[group], self.firsts[group + 1])
        self._try_sequence()

    @cfunc
    @nogil
    @exceptval(check=False)
    def _append(self, start: index, stop: index) -> cython.void:
        """Add a run of the column's list to the sequence."""
        i: index
        previous: longlong = -1
        filled: index = self.filled
        for i in range(start, stop):
            word = self.lists[self.column, i]
            self.sequence[filled], self.opens[filled] = word & SLOT, word >> 32 != previous
            previous = word >> 32
            filled += 1
        self.filled = filled

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_sequence(self) -> index:
        """Use up the sequence. Returns its best cut if that is the best split yet, or else 0."""
        k: index
        best: index = 0
        least = self.min_leaf * NEARLY
        self._fill()
        whole, unsplit = self.mass, self._loss()
        for k in range(self.placed - 1, 0, -1):
            self._remove(k)
            if self.opens[k]:
                self.left_losses[k] = self._loss()
        self._fill()
        for k in range(1, self.placed):
            self._remove(k - 1)
            if self.opens[k] and (least <= 0 or min(self.mass, whole - self.mass) >= least):
                gain = max(unsplit - self.left_losses[k] - self._loss(), 0.0)
                if self.gain < 0 or gain > self.gain + self.slack:
                    self.gain, best = gain, k
        if best and self.marks_sides:
            for k in range(self.placed):
                self.amounts[self.sequence[k]] = self.sizes[self.sequence[k]] * (k >= best)
        self.filled = 0
        return best

    @cfunc
    @nogil
    @exceptval(check=False)
    def _fill(self) -> cython.void:
        """Put into the list every row that takes a side."""
        k: index
        mass = moment = 0.0
        for k in range(1, self.count + 1):
            self.lower[k], self.higher[k] = k - 1, k + 1
            mass += self.masses[k]
            moment += self.masses[k] * self.heights[k]
        self.at, self.mass, self.moment, self.mass_below, self.moment_below = 1, mass, moment, 0, 0
        for k in range(self.placed, self.count):
            self._remove(k)

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _remove(self, k: index) -> cython.void:
        """Take a slot of the sequence out of the list, which must keep one more."""
        place: index = self.channels[self.sequence[k]]
        if place == self.at:
            self._step(self.higher[place] <= self.count)
        mass, lower, higher = self.masses[place], self.lower[place], self.higher[place]
        moment = mass * self.heights[place]
        is_below: double = place < self.at
        self.mass, self.moment = self.mass - mass, self.moment - moment
        self.mass_below -= is_below * mass
        self.moment_below -= is_below * moment
        self.higher[lower], self.lower[higher] = higher, lower

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _step(self, up: bint) -> cython.void:
        passed: index = self.at if up else self.lower[self.at]
        mass = self.masses[passed] if up else -self.masses[passed]
        self.mass_below += mass
        self.moment_below += mass * self.heights[passed]
        self.at = self.higher[passed] if up else passed

    @cfunc
    @inline
    @nogil
    @exceptval(check=False)
    def _loss(self) -> double:
        """Move the pointer to the quantile, and give the list's loss about it."""
        wanted = self.quantile * self.mass
        while (
            self.mass_below + self.masses[self.at] < wanted and self.higher[self.at] <= self.count
        ):
            self._step(True)
        while self.mass_below > wanted and self.lower[self.at]:
            self._step(False)
        value = self.heights[self.at]
        shortfall = self.mass_below * value - self.moment_below
        return self.quantile * (self.moment - self.mass * value) + shortfall
