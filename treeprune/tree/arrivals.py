"""The rows that reach each node of a tree."""

from dataclasses import replace

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.support.arrays import Floats, Ints, starts_of
from treeprune.tree.nodes import Nodes
from treeprune.tree.routing import route


class Arrivals:
    """Rows of some weight, sorted by leaf from left to right, so that a node's lie together."""

    def __init__(self, nodes: Nodes, data: Dataset) -> None:
        self._data = data
        rows, leaves, shares = map(np.concatenate, zip(*route(nodes, data.values), strict=True))
        counts = data.weights[rows] > 0
        rows, leaves, shares = rows[counts], leaves[counts], shares[counts]
        self._sizes = nodes.sum_up(np.bincount(leaves, minlength=len(nodes))).astype(np.int64)
        before = starts_of(self._sizes)[:-1]
        in_elder_siblings = before[1:] - before[nodes.first_child[nodes.parent[1:]]]
        self._starts = nodes.sum_down(np.append(0.0, in_elder_siblings)).astype(np.int64)
        order = np.argsort(self._starts[leaves], kind="stable")
        self._rows, self._shares = rows[order], shares[order]

    def at(self, index: int) -> tuple[Ints, Floats]:
        """Find the rows that reach a node, in their order, and the share of each that does."""
        span = slice(self._starts[index], self._starts[index] + self._sizes[index])
        rows, piece_of = np.unique(self._rows[span], return_inverse=True)
        return rows, np.bincount(piece_of, self._shares[span]).astype(np.float64)

    def dataset(self, index: int) -> Dataset:
        """Take the rows that reach a node, each weighed by its share."""
        rows, shares = self.at(index)
        data = self._data.take(rows)
        if np.allclose(shares, 1, rtol=1e-12):
            return data
        weights = shares if data.row_weights is None else shares * data.row_weights
        return replace(data, row_weights=weights)
