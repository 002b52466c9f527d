# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Sending rows down a tree."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import cfunc, double, exceptval, longlong, nogil
from cython import int as int32
from cython.cimports.libc.math import isnan

# Rows descend in batches, so that one row's cache misses overlap with the others'.
BATCH = cython.declare(cython.const[index], 64)


@cython.cclass
class Router:
    """A tree's splits, and the values of some rows."""

    def __init__(
        self, values: cython.const[double][:, :], *, threshold: cython.const[double][::1],
        weight: cython.const[double][::1], column: cython.const[int32][::1],
        gap: cython.const[int32][::1], fallback: cython.const[int32][::1],
        first_child: cython.const[int32][::1], n_children: cython.const[int32][::1],
        codes: cython.const[int32][::1], code_branches: cython.const[int32][::1],
        code_starts: cython.const[longlong][::1],
    ) -> None:  # fmt: skip
        self.values, self.threshold, self.weight = values, threshold, weight
        self.column, self.gap, self.fallback = column, gap, fallback
        self.first_child, self.n_children = first_child, n_children
        self.codes, self.code_branches, self.code_starts = codes, code_branches, code_starts

    @cfunc
    @nogil
    @exceptval(check=False)
    def branch(self, node: index, row: index) -> index:
        """Find the row's branch at an inner node, or -1 if it is shared among them all."""
        value: double = self.values[self.column[node], row]
        if isnan(value):
            return self.gap[node]
        if not isnan(self.threshold[node]):
            return 1 if value > self.threshold[node] else 0
        low: index = self.code_starts[node]
        count: index = self.code_starts[node + 1] - low
        while count > 1:
            half: index = count >> 1
            low += half if self.codes[low + half] <= value else 0
            count -= half
        return self.code_branches[low] if self.codes[low] == value else self.fallback[node]

    def branches(self, nodes: cython.const[longlong][::1], row: index) -> list[int]:
        """Find one row's branch at each of these nodes."""
        return [Router.branch(self, nodes[i], row) for i in range(nodes.shape[0])]

    def descend(self, reached: int32[::1], first: index, stop: index) -> None:
        """Move each row on from the node that it has reached, to a leaf or until it is shared."""
        moving: longlong[::1] = np.empty(BATCH, np.int64)
        count: index = 0
        kept: index
        node: index
        i: index
        with cython.nogil:
            while first < stop or count:
                while first < stop and count < BATCH:
                    moving[count] = first
                    count += self.column[reached[first]] >= 0
                    first += 1
                kept = 0
                for i in range(count):
                    row = moving[i]
                    branch = Router.branch(self, reached[row], row)
                    if branch >= 0:
                        reached[row] = node = self.first_child[reached[row]] + branch
                        moving[kept] = row
                        kept += self.column[node] >= 0
                count = kept

    def spread(
        self, rows: cython.const[longlong][::1], reached: cython.const[int32][::1], room: index
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Share rows out among the leaves, until there are about `room` pieces.

        Returns each piece's row, leaf and share. No row is left half done.
        """
        n_nodes: index = self.column.shape[0]
        places, parts = np.empty((2, room + n_nodes), np.int64), np.empty(room + n_nodes)
        place: longlong[:, ::1] = places
        part: double[::1] = parts
        waiting: int32[::1] = np.empty(n_nodes, np.int32)
        waiting_share: double[::1] = np.empty(n_nodes)
        used: index = 0
        top: index
        eldest: index
        i: index
        child: index
        with cython.nogil:
            for i in range(rows.shape[0]):
                if used >= room:
                    break
                waiting[0], waiting_share[0], top = reached[rows[i]], 1.0, 1
                while top:
                    top -= 1
                    node, share = waiting[top], waiting_share[top]
                    if self.column[node] < 0:
                        place[0, used], place[1, used], part[used] = rows[i], node, share
                        used += 1
                        continue
                    eldest, branch = self.first_child[node], Router.branch(self, node, rows[i])
                    if branch >= 0:
                        waiting[top] = eldest + branch
                        top += 1
                        continue
                    for child in range(eldest + self.n_children[node] - 1, eldest - 1, -1):
                        if self.weight[child] > 0:
                            waiting[top] = child
                            waiting_share[top] = share * (self.weight[child] / self.weight[node])
                            top += 1
        return places[0, :used], places[1, :used], parts[:used]
