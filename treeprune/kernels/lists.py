# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The columns' sorted lists: made once, then divided among the children at each level."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import cfunc, double, exceptval, longlong, nogil
from cython import int as int32

SLOT = cython.declare(cython.const[longlong], 0x7FFFFFFF)
GAP = cython.declare(cython.const[longlong], 0x7FFFFFFF)
BLOCK = cython.declare(cython.const[index], 8)
LARGEST = cython.declare(cython.const[longlong], 0x7FFFFFFFFFFFFFFF)
# The bits of infinity. Those of NaN are larger.
INFINITE = cython.declare(cython.const[longlong], 0x7FF0000000000000)


def sort_column(column: np.ndarray, marks: np.ndarray, words: np.ndarray) -> None:
    """Fill `words` with the column's sorted list, in which a row's slot is its index."""
    # Sorting integers is several times as fast as argsort, so the row rides in the low bits.
    row_mask = (1 << len(column).bit_length()) - 1
    lost_bits, n_gaps = _pack(column.view(np.int64), row_mask, words)
    words.sort()
    known = words[: len(words) - n_gaps]
    if lost_bits and not _mend(column, row_mask, known):
        words[:] = np.argsort(column, kind="stable")
    _rank(column, marks, row_mask, words, len(known), lost_bits)


def _pack(
    bits: cython.const[longlong][::1], row_mask: longlong, words: longlong[::1]
) -> tuple[bool, int]:
    """Pack each value's sort key with its row. Returns whether bits were lost, and the gaps."""
    row: index
    n_gaps: index = 0
    kept: longlong = 0
    with cython.nogil:
        for row in range(bits.shape[0]):
            # As masks, with no branch: all ones if the float is negative, or is NaN.
            size: longlong = bits[row] & LARGEST
            negative: longlong = bits[row] >> 63
            gap: longlong = (INFINITE - size) >> 63
            key: longlong = ((size ^ negative) - negative) & ~gap
            kept |= key
            n_gaps -= gap
            words[row] = ((key | (gap & LARGEST)) & ~row_mask) | row
    return kept & row_mask != 0, n_gaps


def _mend(values: cython.const[double][::1], row_mask: longlong, words: longlong[::1]) -> bool:
    """Order values that differ only in the bits given to the row, unless there are too many."""
    i: index
    j: index
    patience: index = 4 * words.shape[0]
    with cython.nogil:
        for i in range(1, words.shape[0]):
            word, j = words[i], i
            while (
                j > 0
                and (words[j - 1] ^ word) & ~row_mask == 0
                and values[words[j - 1] & row_mask] > values[word & row_mask]
            ):
                words[j] = words[j - 1]
                j -= 1
            words[j] = word
            patience -= i - j
            if patience < 0:
                break
    return patience >= 0


def _rank(
    values: cython.const[double][::1],
    marks: cython.uchar[::1],
    row_mask: longlong,
    words: longlong[::1],
    n_known: index,
    lost_bits: cython.bint,
) -> None:
    """Turn sorted keys into words."""
    i: index
    rank: longlong = 0
    previous: longlong = words[0]
    with cython.nogil:
        for i in range(words.shape[0]):
            word = words[i]
            differs: cython.bint = (word ^ previous) & ~row_mask != 0
            if i >= n_known:
                rank = GAP
            elif lost_bits and not differs:
                rank += values[word & row_mask] != values[previous & row_mask]
            else:
                rank += differs
            mark = cython.cast(longlong, marks[word & row_mask])
            words[i] = rank << 32 | mark << 31 | (word & row_mask)
            previous = word


def select(source: longlong[:, ::1], moves: int32[::1], target: longlong[:, :]) -> None:
    """Copy the lists, keeping the words whose slots move somewhere."""
    column: index
    i: index
    kept: index
    new: longlong
    with cython.nogil:
        for column in range(source.shape[0]):
            i = kept = 0
            while kept < target.shape[1]:
                word = source[column, i]
                new = moves[word & SLOT]
                target[column, kept] = (word & ~SLOT) | new
                kept += new >= 0
                i += 1


@cython.final
@cython.cclass
class Partition:
    """Deals parents' words to their children, in order, on one thread.

    `target` may be `source` if no slot is shared among children.
    """

    source: longlong[:, ::1]
    target: longlong[:, ::1]
    starts: longlong[::1]
    first_child: longlong[::1]
    child_starts: longlong[::1]
    n_shared: longlong[::1]
    branches: int32[::1]
    moves: int32[::1]
    spare: longlong[::1]
    cursors: longlong[::1]
    parents: longlong[::1]
    n_dealt: index

    def __init__(
        self, source: longlong[:, ::1], target: longlong[:, ::1], parents: longlong[::1],
        spare: longlong[::1], *, starts: longlong[::1], first_child: longlong[::1],
        child_starts: longlong[::1], n_shared: longlong[::1], branches: int32[::1],
        moves: int32[::1], most_children: index,
    ) -> None:  # fmt: skip
        self.source, self.target, self.parents, self.spare = source, target, parents, spare
        self.starts, self.first_child, self.child_starts = starts, first_child, child_starts
        self.n_shared, self.branches, self.moves = n_shared, branches, moves
        self.cursors = np.empty(most_children, np.int64)
        self.n_dealt = 0

    def deal(self, first: index, stop: index, cells: index) -> index:
        """Deal about so many more cells of these columns. Returns how many children are ready."""
        column: index
        with cython.nogil:
            while cells > 0 and self.n_dealt < self.parents.shape[0]:
                node = self.parents[self.n_dealt]
                self.n_dealt += 1
                cells -= (self.starts[node + 1] - self.starts[node]) * (stop - first)
                if self.first_child[node + 1] - self.first_child[node] > 2 or self.n_shared[node]:
                    for column in range(first, stop):
                        self._deal_any_way(node, column)
                else:
                    self._deal_two_ways(node, first, stop)
        if self.n_dealt < self.parents.shape[0]:
            return self.first_child[self.parents[self.n_dealt]]
        return self.child_starts.shape[0] - 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def _deal_two_ways(self, node: index, first: index, stop: index) -> cython.void:
        """Deal a binary split without branching: write each word to both sides, advance one."""
        column: index
        i: index
        k: index
        block = cython.declare(longlong[8])
        start, end, eldest = self.starts[node], self.starts[node + 1], self.first_child[node]
        begin, middle = self.child_starts[eldest], self.child_starts[eldest + 1]
        for column in range(first, stop):
            left: index = begin
            right: index = 0
            i = start
            while i + BLOCK <= end:  # loads ahead of the stores, whose places depend on them
                for k in range(BLOCK):
                    word = self.source[column, i + k]
                    block[k] = (word & ~SLOT) | self.moves[word & SLOT]
                for k in range(BLOCK):
                    self.target[column, left] = self.spare[right] = block[k]
                    minus_if_left = ((block[k] & SLOT) - middle) >> 63
                    left -= minus_if_left
                    right += 1 + minus_if_left
                i += BLOCK
            for k in range(i, end):
                word = self.source[column, k]
                new: longlong = self.moves[word & SLOT]
                self.target[column, left] = self.spare[right] = (word & ~SLOT) | new
                minus_if_left = (new - middle) >> 63
                left -= minus_if_left
                right += 1 + minus_if_left
            for i in range(end - start - (middle - begin)):
                self.target[column, middle + i] = self.spare[i]

    @cfunc
    @nogil
    @exceptval(check=False)
    def _deal_any_way(self, node: index, column: index) -> cython.void:
        i: index
        child: index
        eldest, stop = self.first_child[node], self.first_child[node + 1]
        begin = self.child_starts[eldest]
        for child in range(eldest, stop):
            self.cursors[child - eldest] = self.child_starts[child] - begin
        for i in range(self.starts[node], self.starts[node + 1]):
            word = self.source[column, i]
            new: longlong = self.moves[word & SLOT]
            if new >= 0:
                child = self.branches[word & SLOT]
                self.spare[self.cursors[child]] = (word & ~SLOT) | new
                self.cursors[child] += 1
                continue
            for child in range(stop - eldest):
                end = self.child_starts[eldest + child + 1]
                if end > self.child_starts[eldest + child]:
                    self.spare[self.cursors[child]] = (word & ~SLOT) | (end + new)
                    self.cursors[child] += 1
        for i in range(self.child_starts[stop] - begin):
            self.target[column, begin + i] = self.spare[i]
