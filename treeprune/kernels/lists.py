# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The columns' sorted lists: made once, then divided among the children at each level."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double, longlong
from cython import int as int32
from cython.cimports.libc.math import isnan

SLOT = cython.declare(longlong, 0xFFFFFFFF)
GAP = cython.declare(longlong, 0x7FFFFFFF)
LARGEST = cython.declare(longlong, 0x7FFFFFFFFFFFFFFF)


def sort_column(column: np.ndarray, words: np.ndarray) -> None:
    """Fill `words` with the column's sorted list, in which a row's slot is its index."""
    # Sorting integers is several times as fast as argsort, so the row rides in the low bits.
    row_mask = (1 << len(column).bit_length()) - 1
    _pack(column, column.view(np.int64), row_mask, words)
    words.sort()
    if not _mend(column, row_mask, words):
        words[:] = np.argsort(column, kind="stable")
    _rank(column, row_mask, words)


def _pack(
    values: cython.const[double][::1],
    bits: cython.const[longlong][::1],
    row_mask: longlong,
    words: longlong[::1],
) -> None:
    row: index
    key: longlong
    with cython.nogil:
        for row in range(values.shape[0]):
            key = bits[row] ^ ((bits[row] >> 63) & LARGEST)  # negative floats sort backwards
            if isnan(values[row]):
                key = LARGEST
            elif values[row] == 0:
                key = 0
            words[row] = (key & ~row_mask) | row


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


def _rank(values: cython.const[double][::1], row_mask: longlong, words: longlong[::1]) -> None:
    i: index
    rank: longlong = 0
    previous: longlong = words[0]
    with cython.nogil:
        for i in range(words.shape[0]):
            word = words[i]
            if (word ^ previous) & ~row_mask:
                rank += 1
            else:
                rank += values[word & row_mask] != values[previous & row_mask]
            words[i] = rank << 32 | (word & row_mask)
            previous = word
        for i in range(words.shape[0] - 1, -1, -1):
            if not isnan(values[words[i] & SLOT]):
                break
            words[i] = GAP << 32 | (words[i] & SLOT)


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


def partition(
    source: longlong[:, ::1],
    target: longlong[:, ::1],
    division: object,
    parents: longlong[::1],
) -> None:
    """Deal these parents' words to their children, in order.

    `target` may be `source` if no slot is shared among children.
    """
    starts: longlong[::1] = division.parent_starts
    first_child: longlong[::1] = division.first_child
    child_starts: longlong[::1] = division.child_starts
    n_shared: longlong[::1] = division.n_shared
    branches: int32[::1] = division.branches
    moves: int32[::1] = division.moves
    spare: longlong[::1] = np.empty(division.largest_family + 1, np.int64)
    cursors: longlong[::1] = np.empty(division.most_children, np.int64)
    column: index
    p: index
    i: index
    child: index
    left: index
    right: index
    goes_right: index
    new: longlong
    with cython.nogil:
        for column in range(source.shape[0]):
            for p in range(parents.shape[0]):
                node = parents[p]
                first, stop = first_child[node], first_child[node + 1]
                if stop - first == 2 and n_shared[node] == 0:
                    # Write to both sides and advance one: a branch here would be a coin toss.
                    left, right = child_starts[first], 0
                    spared_from = child_starts[first + 1]
                    for i in range(starts[node], starts[node + 1]):
                        word = source[column, i]
                        new = moves[word & SLOT]
                        word = (word & ~SLOT) | new
                        target[column, left] = word
                        spare[right] = word
                        goes_right = new >= spared_from
                        right += goes_right
                        left += 1 - goes_right
                else:
                    spared_from = child_starts[first]
                    for child in range(first, stop):
                        cursors[child - first] = child_starts[child] - spared_from
                    for i in range(starts[node], starts[node + 1]):
                        word = source[column, i]
                        new = moves[word & SLOT]
                        if new >= 0:
                            child = branches[word & SLOT]
                            spare[cursors[child]] = (word & ~SLOT) | new
                            cursors[child] += 1
                            continue
                        for child in range(stop - first):
                            end = child_starts[first + child + 1]
                            if end > child_starts[first + child]:
                                spare[cursors[child]] = (word & ~SLOT) | (end + new)
                                cursors[child] += 1
                for i in range(child_starts[stop] - spared_from):
                    target[column, spared_from + i] = spare[i]
