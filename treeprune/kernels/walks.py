# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Walks over a tree's flat arrays. A parent always comes before its children."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double, longlong
from cython import int as int32


def sum_up(parent: cython.const[int32][::1], values: double[:, ::1]) -> None:
    """Add to each node's row those of all its descendants."""
    node: index
    k: index
    with cython.nogil:
        for node in range(parent.shape[0] - 1, 0, -1):
            for k in range(values.shape[1]):
                values[parent[node], k] += values[node, k]


def sum_down(parent: cython.const[int32][::1], values: double[:, ::1]) -> None:
    """Add to each node's row those of all its ancestors."""
    node: index
    k: index
    with cython.nogil:
        for node in range(1, parent.shape[0]):
            for k in range(values.shape[1]):
                values[node, k] += values[parent[node], k]


def row_sums(values: cython.const[double][:, ::1]) -> np.ndarray:
    """Sum each node's row from left to right."""
    sums = np.zeros(values.shape[0])
    total: double[::1] = sums
    node: index
    k: index
    with cython.nogil:
        for node in range(values.shape[0]):
            for k in range(values.shape[1]):
                total[node] += values[node, k]
    return sums


def gather_rows(
    by_node: cython.const[double][:, ::1],
    leaves: int32[::1],
    times: cython.const[double][:],
    by_row: double[:, ::1],
) -> None:
    """Add to each row a multiple of its leaf's values."""
    row: index
    k: index
    with cython.nogil:
        for row in range(by_row.shape[0]):
            for k in range(by_row.shape[1]):
                by_row[row, k] += times[row] * by_node[leaves[row], k]


def scatter_rows(
    by_row: cython.const[double][:, :], leaves: int32[::1], by_node: double[:, ::1]
) -> None:
    """Add each row's values to its leaf's."""
    row: index
    k: index
    with cython.nogil:
        for row in range(by_row.shape[0]):
            for k in range(by_row.shape[1]):
                by_node[leaves[row], k] += by_row[row, k]


def max_up(parent: cython.const[int32][::1], values: double[::1]) -> None:
    """Raise each node's value to the largest in its subtree."""
    node: index
    with cython.nogil:
        for node in range(parent.shape[0] - 1, 0, -1):
            values[parent[node]] = max(values[parent[node]], values[node])


def cheapest_subtrees(
    parent: cython.const[int32][::1], as_leaf: cython.const[double][::1], as_split: double[::1]
) -> None:
    """Add to each split's own cost the cheapest form, leaf or split, of each of its children."""
    node: index
    with cython.nogil:
        for node in range(parent.shape[0] - 1, 0, -1):
            as_split[parent[node]] += min(as_leaf[node], as_split[node])


def add_losses(
    parent: cython.const[int32][::1],
    prediction: cython.const[double][::1],
    leaves: cython.const[longlong][::1],
    targets: cython.const[double][::1],
    weights: cython.const[double][::1],
    quantile: double,
    sums: double[:, ::1],
) -> None:
    """Add each row's loss, and the square of that, at every node that it passes.

    The loss is the pinball loss about a quantile or, if that is 0, the squared error.
    """
    i: index
    node: index
    with cython.nogil:
        for i in range(leaves.shape[0]):
            node = leaves[i]
            while node >= 0:
                miss = targets[i] - prediction[node]
                loss = max(quantile * miss, (quantile - 1) * miss) if quantile else miss * miss
                sums[node, 0] += weights[i] * loss
                sums[node, 1] += weights[i] * loss * loss
                node = parent[node]


def weakest_links(
    parent: cython.const[int32][::1], saving: cython.const[double][::1]
) -> np.ndarray:
    """Find the cost per leaf at which each node is cut off. `saving` is what its own split saves.

    Splits that fall together form a block. A node keeps the blocks below it in a skew heap,
    strongest first, and absorbs those that would outlast it.
    """
    count: index = parent.shape[0]
    strengths = np.zeros(count)
    strength: double[::1] = strengths
    saved: double[::1] = np.array(saving)
    added: double[::1] = np.bincount(parent[1:], minlength=count) - 1.0
    heap: int32[::1] = np.full(count, -1, np.int32)
    links: int32[:, ::1] = np.full((count + 1, 2), -1, np.int32)
    node: index
    with cython.nogil:
        for node in range(count - 1, -1, -1):
            if added[node] < 0:
                continue
            top: index = heap[node]
            while top >= 0 and strength[top] >= saved[node] / added[node]:
                saved[node] += saved[top]
                added[node] += added[top]
                top = _meld(links[top, 0], links[top, 1], strength, links)
            strength[node] = max(saved[node] / added[node], 0.0)
            links[node, 0] = top
            if node:
                heap[parent[node]] = _meld(heap[parent[node]], node, strength, links)
        for node in range(1, count):
            strength[node] = min(strength[node], strength[parent[node]])
    return strengths


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _meld(one: index, other: index, key: double[::1], links: int32[:, ::1]) -> index:
    """Merge two heaps. The last row of `links` holds the root meanwhile."""
    anchor: index = links.shape[0] - 1
    tail: index = anchor
    while one >= 0 and other >= 0:
        if key[one] < key[other]:
            one, other = other, one
        links[tail, 0], tail = one, one
        one = links[tail, 1]
        links[tail, 1] = links[tail, 0]
    links[tail, 0] = max(one, other)
    return links[anchor, 0]
