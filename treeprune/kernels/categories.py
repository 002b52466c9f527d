# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The search for the best split of categorical columns: two subsets, or a branch per level."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, cfunc, double, exceptval, longlong, nogil
from cython import int as int32
from cython.cimports.libc.math import log2, pow, sqrt

if cython.compiled:
    from cython.cimports.treeprune.kernels.search import Search
else:
    from treeprune.kernels.search import Search

SLOT = cython.declare(cython.const[longlong], 0x7FFFFFFF)
GAP = cython.declare(cython.const[longlong], 0x7FFFFFFF)
NEARLY = cython.declare(cython.const[double], 1 - 1e-9)
# With over two classes, every subset of this many levels is tried.
EXHAUSTIVE = cython.declare(cython.const[index], 10)
# A tally holds a group's size, its weight in the search, and then its channels.
SIZE = cython.declare(cython.const[index], 0)
WEIGHT = cython.declare(cython.const[index], 1)
CHANNELS = cython.declare(cython.const[index], 2)
# The first tallies are working space. Those of the node's groups of equal rows follow.
TOTAL = cython.declare(cython.const[index], 0)
LEFT = cython.declare(cython.const[index], 1)
GROUPS = cython.declare(cython.const[index], 2)


@cfunc
@nogil
@exceptval(check=False)
def _xlogx(x: double) -> double:
    return x * log2(x) if x > 0 and x != 1 else 0.0


@cython.final
@cython.cclass
class CategorySearch(Search):
    """Searches categorical columns. A *group* is one level's rows, or the gaps, in a node."""

    multiway: bint
    rates_all: bint
    # More levels than can be tried in every subset are ordered by so many of the largest classes.
    orderings: index

    # The node and column at hand: its known levels, and the groups that the split places.
    tallies: double[:, ::1]
    ends: longlong[::1]
    sides: int32[::1]
    order: int32[::1]
    classes: int32[::1]
    keys: double[::1]
    # For entropy over many classes, of which a group has few: each group's fields that are not
    # zero, each field's x·lg x left and right, and the sum of those.
    is_sparse: bint
    held: int32[:, ::1]
    n_held: int32[::1]
    terms: double[::1]
    all_terms: double
    n_levels: index
    n_groups: index
    n_fields: index
    unsplit: double

    def __init__(
        self, multiway: bint, most_codes: index, rates_all: bint, orderings: index,
        **shared: np.ndarray | float,
    ) -> None:  # fmt: skip
        Search.__init__(self, **shared)
        self.multiway, self.rates_all, self.orderings = multiway, rates_all, orderings
        room = max(most_codes, self.n_classes) + 16
        self.tallies = np.empty((GROUPS + room, CHANNELS + max(self.n_classes, 1)))
        self.held = np.empty((room, max(self.n_classes, 1)), np.int32)
        self.ends, self.keys, self.terms = np.empty(room, np.int64), np.empty(room), np.empty(room)
        self.sides, self.order, self.classes, self.n_held = np.empty((4, room), np.int32)

    def rate(self, first: index, stop: index, first_node: index, stop_node: index) -> None:
        """Record the gain of its columns in one range at the nodes in another."""
        column: index
        node: index
        with cython.nogil:
            for node in range(first_node, stop_node):
                for column in range(first, stop):
                    if not self.is_category[column] or not self.wanted[column, node]:
                        continue
                    self._search(column, node)
                    if self.gain < 0:
                        continue
                    self._charge(column, node, self._freedom(node))
                    self.gains[column, node] = self.gain
                    if self.split_infos.shape[0]:
                        self.split_infos[column, node] = self._split_info(self.weight[node])
                    if self.gain + self.slack >= self.impurity[node] and not self.rates_all:
                        break  # no split could gain more

    def assign(
        self, nodes: longlong[::1], all_codes: int32[::1], *, columns: int32[::1],
        branches: int32[::1], gap_branch: int32[::1], n_children: int32[::1], n_values: int32[::1],
        n_codes: int32[::1],
    ) -> np.ndarray:  # fmt: skip
        """Give each slot of these nodes its branch. Returns the codes seen and their branches.

        A column with `all_codes` above zero lists that many codes, seen or not. Each gets its own
        branch or, in a split in two, that of the nearest code that was seen.
        """
        room = min(self.ends.shape[0] * len(nodes), self.rows.shape[0])
        found = np.empty((2, room + np.max(all_codes) * len(nodes)), np.int32)
        codes: int32[::1] = found[0]
        code_branches: int32[::1] = found[1]
        used: index = 0
        n: index
        group: index
        i: index
        branch: int32
        placed: index
        with cython.nogil:
            for n in range(nodes.shape[0]):
                node = nodes[n]
                column = columns[node]
                self._search(column, node)
                listed: index = all_codes[column] or self.n_levels
                n_codes[node], n_values[node] = listed, self.n_levels
                n_children[node] = listed if self.multiway else 2
                for i in range(listed):
                    codes[used + i] = code_branches[used + i] = i
                i, placed = self.starts[node], 0
                for group in range(self.n_levels):
                    row = self.rows[self.lists[column, i] & SLOT]
                    code = cython.cast(int32, self.values[column, row])
                    if all_codes[column] and self.multiway:
                        self.sides[group] = code
                    elif all_codes[column]:
                        # Up to halfway from the last code seen, they stay on that one's side.
                        placed = (placed + code + 1) >> 1 if group else 0
                        while placed < listed:
                            code_branches[used + placed] = self.sides[group]
                            placed += 1
                        placed = code + 1
                    else:
                        codes[used + group], code_branches[used + group] = code, self.sides[group]
                    while i < self.ends[group]:
                        branches[self.lists[column, i] & SLOT] = self.sides[group]
                        i += 1
                branch = -1
                if self.n_groups > self.n_levels:
                    branch = self.sides[self.n_levels]
                    branch = self.sides[branch] if self.multiway else branch
                while i < self.starts[node + 1]:
                    branches[self.lists[column, i] & SLOT] = gap_branch[node] = branch
                    i += 1
                used += listed
        return found[:, :used]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _search(self, column: index, node: index) -> cython.void:
        """Find each group's side in a node's best split. The gain is -1 if there is none."""
        start, stop = self.starts[node], self.starts[node + 1]
        self._enter(node)
        if self.lists[column, start] >> 32 == self.lists[column, stop - 1] >> 32:
            return
        self._gather(column, node)
        if (self.n_levels if self.multiway else self.n_groups) < 2:
            return
        self.unsplit = self._purity(TOTAL, TOTAL, 0)
        if self.multiway:
            self._branch_per_level()
            return
        self.is_sparse = self.entropy and self.width[node] > 2
        if self.is_sparse:
            self._list_held()
        if self.ordered[column]:
            self._try_cuts(self.directions[column])
        elif self.width[node] <= 2 and not (self.ctree and self.n_levels <= EXHAUSTIVE):
            self._try_ordering(0)
        elif self.n_levels <= EXHAUSTIVE:
            self._try_subsets()
        else:
            self._try_orderings()
        if self.gain >= 0 and self.sides[0]:  # the first level goes left
            for start in range(self.n_groups):
                self.sides[start] ^= 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def _freedom(self, node: index) -> double:
        """Count the rows' worth of impurity that the node's levels remove by chance.

        Many classes differ in many directions, and a split in two takes only the best of those:
        the largest eigenvalue of a random table of levels by classes.
        """
        levels: double = self.n_levels - 1
        if self.multiway or self.width[node] <= 2:
            return levels
        per_row: double = self.impurity[node] / self.weight[node]
        classes: double = pow(2.0, per_row) if self.entropy else 1 / (1 - per_row)  # if all even
        if classes <= 2:
            return levels
        root: double = sqrt(levels) + sqrt(classes - 2)
        return min(levels, root * root / (per_row if self.entropy else classes - 1))

    @cfunc
    @nogil
    @exceptval(check=False)
    def _gather(self, column: index, node: index) -> cython.void:
        """Tally each level. Unless they are shared out, the gaps are one more group."""
        i: index = self.starts[node]
        stop: index = self.starts[node + 1]
        group: index = 0
        single: bint = self.width[node] == 1
        self.n_fields, self.n_levels = CHANNELS + self.width[node], 0
        self._clear(TOTAL)
        if single and self.unweighted:
            self._gather_plainly(column, i, stop)
            return
        while i < stop:
            rank = self.lists[column, i] >> 32
            if rank == GAP and self.fractional:
                break
            self._clear(GROUPS + group)
            size = weight = 0.0
            while i < stop and self.lists[column, i] >> 32 == rank:
                slot = self.lists[column, i] & SLOT
                size += self.sizes[slot]
                weight += self.weights[slot]
                field: index = CHANNELS + (0 if single else self.channels[slot])
                self.tallies[GROUPS + group, field] += (
                    self.amounts[slot] if single else self.weights[slot]
                )
                i += 1
            self.tallies[GROUPS + group, SIZE] = size
            self.tallies[GROUPS + group, WEIGHT] = weight
            self._add(TOTAL, GROUPS + group, 1)
            self.ends[group] = i
            self.n_levels += rank != GAP
            group += 1
        self.n_groups = group

    @cfunc
    @nogil
    @exceptval(check=False)
    def _gather_plainly(self, column: index, start: index, stop: index) -> cython.void:
        """Tally rows of weight 1 in one channel, by running sums, as a branch would be guessed."""
        i: index
        group: index = 0
        reached = before = 0.0
        previous = self.lists[column, start] >> 32
        for i in range(start, stop):
            word = self.lists[column, i]
            group += word >> 32 != previous
            previous = word >> 32
            reached += self.amounts[word & SLOT]
            self.keys[group], self.ends[group] = reached, i + 1
        self.n_levels = group + (previous != GAP)
        self.n_groups = self.n_levels if self.fractional else group + 1
        for group in range(self.n_groups):
            size: double = self.ends[group] - start
            self.tallies[GROUPS + group, SIZE] = self.tallies[GROUPS + group, WEIGHT] = size
            self.tallies[GROUPS + group, CHANNELS] = self.keys[group] - before
            self._add(TOTAL, GROUPS + group, 1)
            start, before = self.ends[group], self.keys[group]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _branch_per_level(self) -> cython.void:
        group: index
        large: index = 0
        gain = -self.unsplit
        if self.n_groups > self.n_levels:
            self._place_gaps()
        for group in range(self.n_levels):
            self.sides[group] = group
            gain += self._purity(GROUPS + group, TOTAL, 0)
            large += self.tallies[GROUPS + group, SIZE] >= self.min_leaf * NEARLY
        if large >= (2 if self.c45 else self.n_levels):
            self.gain = max(gain, 0.0)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _place_gaps(self) -> cython.void:
        """Merge the gaps into the level that they suit best."""
        group: index
        gaps = GROUPS + self.n_levels
        best = 0.0
        for group in range(self.n_levels):
            fit = self._purity(GROUPS + group, gaps, 1) - self._purity(GROUPS + group, gaps, 0)
            if group == 0 or fit > best + self.slack:
                best, self.sides[self.n_levels] = fit, group
        self._add(GROUPS + self.sides[self.n_levels], gaps, 1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_cuts(self, direction: int32) -> cython.void:
        """Try each cut between neighbouring levels, with any gaps on either side."""
        group: index
        gap_side: index
        last: index = self.n_fields - 1
        for gap_side in range(1, self.n_levels - self.n_groups, -1):  # 1, then 0 if there are gaps
            best: index = -1
            self._start_left()
            if gap_side == 0:
                self._move_left(self.n_levels, 1)
            for group in range(self.n_groups - 2 + gap_side):
                self._move_left(group, 1)
                excess = (
                    self.tallies[LEFT, last] * self.tallies[TOTAL, WEIGHT]
                    - self.tallies[TOTAL, last] * self.tallies[LEFT, WEIGHT]
                )
                if (direction * excess <= 0 or group == self.n_levels - 1) and self._improves():
                    best = group
            if best >= 0:
                for group in range(self.n_levels):
                    self.sides[group] = group > best
                self.sides[self.n_levels] = gap_side

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_subsets(self) -> cython.void:
        """Visit the subsets in Gray-code order, where each differs from the last by one group."""
        step: index
        group: index
        subset: index = 0
        best: index = 0
        self._start_left()
        for step in range(1, 1 << (self.n_groups - 1)):
            group = 0
            while not step >> group & 1:
                group += 1
            subset ^= 1 << group
            self._move_left(group, 1 if subset >> group & 1 else -1)
            if self._improves():
                best = subset
        for group in range(self.n_groups):
            self.sides[group] = best >> group & 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_orderings(self) -> cython.void:
        k: index
        n_channels = self.n_fields - CHANNELS
        for k in range(n_channels):
            self.keys[k] = -self.tallies[TOTAL, CHANNELS + k]
        self._sort(n_channels)
        for k in range(n_channels):
            self.classes[k] = self.order[k]
        for k in range(min(n_channels, self.orderings)):
            self._try_ordering(self.classes[k])

    @cfunc
    @nogil
    @exceptval(check=False)
    def _try_ordering(self, channel: index) -> cython.void:
        """Order the groups by their mean in one channel, and try each prefix."""
        i: index
        best: index = -1
        for i in range(self.n_groups):
            amount = self.tallies[GROUPS + i, CHANNELS + channel]
            self.keys[i] = amount / max(self.tallies[GROUPS + i, WEIGHT], 1e-300)
        self._sort(self.n_groups)
        self._start_left()
        for i in range(self.n_groups - 1):
            self._move_left(self.order[i], 1)
            if self._improves():
                best = i
        if best >= 0:
            for i in range(self.n_groups):
                self.sides[self.order[i]] = i > best

    @cfunc
    @nogil
    @exceptval(check=False)
    def _list_held(self) -> cython.void:
        group: index
        k: index
        for group in range(self.n_groups):
            count: index = 0
            for k in range(CHANNELS, self.n_fields):
                self.held[group, count] = k
                count += self.tallies[GROUPS + group, k] != 0
            self.n_held[group] = count

    @cfunc
    @nogil
    @exceptval(check=False)
    def _start_left(self) -> cython.void:
        k: index
        self._clear(LEFT)
        self.all_terms = 0
        for k in range(CHANNELS, self.n_fields if self.is_sparse else 0):
            self.terms[k] = _xlogx(self.tallies[TOTAL, k])
            self.all_terms += self.terms[k]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _move_left(self, group: index, times: double) -> cython.void:
        """Add a group to the left tally or, at -1 times, take it out."""
        i: index
        if not self.is_sparse:
            self._add(LEFT, GROUPS + group, times)
            return
        for i in range(CHANNELS):
            self.tallies[LEFT, i] += times * self.tallies[GROUPS + group, i]
        for i in range(self.n_held[group]):
            k = self.held[group, i]
            left = self.tallies[LEFT, k] + times * self.tallies[GROUPS + group, k]
            term = _xlogx(left) + _xlogx(self.tallies[TOTAL, k] - left)
            self.all_terms += term - self.terms[k]
            self.tallies[LEFT, k], self.terms[k] = left, term

    @cfunc
    @nogil
    @exceptval(check=False)
    def _improves(self) -> bint:
        """Keep the gain of the left tally against the rest, if it is the best split yet."""
        left = self.tallies[LEFT, SIZE]
        if min(left, self.tallies[TOTAL, SIZE] - left) < self.min_leaf * NEARLY:
            return False
        if self.is_sparse:
            left, weight = self.tallies[LEFT, WEIGHT], self.tallies[TOTAL, WEIGHT]
            gain = self.all_terms - _xlogx(left) - _xlogx(weight - left) - self.unsplit
        else:
            gain = self._purity(LEFT, LEFT, 0) + self._purity(TOTAL, LEFT, -1) - self.unsplit
        if gain <= self.gain + self.slack:
            return False
        self.gain = max(gain, 0.0)
        return True

    @cfunc
    @nogil
    @exceptval(check=False)
    def _purity(self, tally: index, other: index, times: double) -> double:
        """Negate the impurity of `tally + times * other`, less terms that no split changes."""
        k: index
        weight = self.tallies[tally, WEIGHT] + times * self.tallies[other, WEIGHT]
        if weight <= 0:
            return 0
        purity = 0.0
        for k in range(CHANNELS, self.n_fields):
            amount = self.tallies[tally, k] + times * self.tallies[other, k]
            if self.ctree and self.n_fields > CHANNELS + 2:  # χ², which weighs rare classes up
                purity += amount * amount / max(self.tallies[TOTAL, k], 1e-300)
            elif not self.entropy:
                purity += amount * amount
            elif amount > 0:
                purity += amount * log2(amount / weight)
        return purity if self.entropy else purity / weight

    @cfunc
    @nogil
    @exceptval(check=False)
    def _split_info(self, weight: double) -> double:
        """Weigh the entropy of the branch weights, with unknown rows as one more."""
        group: index
        n_branches: index = self.n_levels if self.multiway else 2
        for group in range(n_branches):
            self.keys[group] = 0
        for group in range(self.n_levels if self.multiway else self.n_groups):
            self.keys[self.sides[group]] += self.tallies[GROUPS + group, WEIGHT]
        self.keys[n_branches] = weight - self.tallies[TOTAL, WEIGHT]
        info = 0.0
        for group in range(n_branches + 1):
            if self.keys[group] > 0:
                info -= self.keys[group] * log2(self.keys[group] / weight)
        return info

    @cfunc
    @nogil
    @exceptval(check=False)
    def _sort(self, count: index) -> cython.void:
        """Shell-sort the first indices by their keys."""
        i: index
        j: index
        stride: index = 1
        for i in range(count):
            self.order[i] = i
        while stride < count // 3:
            stride = 3 * stride + 1
        while stride:
            for i in range(stride, count):
                item, j = self.order[i], i
                while j >= stride and self.keys[self.order[j - stride]] > self.keys[item]:
                    self.order[j] = self.order[j - stride]
                    j -= stride
                self.order[j] = item
            stride //= 3

    @cfunc
    @nogil
    @exceptval(check=False)
    def _clear(self, tally: index) -> cython.void:
        k: index
        for k in range(self.n_fields):
            self.tallies[tally, k] = 0

    @cfunc
    @nogil
    @exceptval(check=False)
    def _add(self, tally: index, other: index, times: double) -> cython.void:
        k: index
        for k in range(self.n_fields):
            self.tallies[tally, k] += times * self.tallies[other, k]
