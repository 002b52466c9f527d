# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The best pruning of each size, as a knapsack over (node, leaves)."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double, longlong
from cython import int as int32

INFINITY = cython.declare(double, np.inf)


@cython.cclass
class Knapsack:
    """Tabulates each node's least cost with 1, 2, ... leaves, up to the node's width."""

    first_child: cython.const[int32][::1]
    n_children: cython.const[int32][::1]
    starts: longlong[::1]
    cost: double[::1]
    # By the leaves that a child and its elder siblings share: how many of them it takes.
    take: int32[::1]
    take_starts: longlong[::1]

    def __init__(
        self, first_child: cython.const[int32][::1], n_children: cython.const[int32][::1],
        as_leaf: cython.const[double][::1], widths: np.ndarray,
    ) -> None:  # fmt: skip
        self.first_child, self.n_children = first_child, n_children
        self.starts = np.append(0, np.cumsum(widths))
        self.cost = np.full(widths.sum(), np.inf)
        self.take_starts = np.append([0, 0], np.cumsum(np.repeat(widths, n_children)))
        self.take = np.zeros(self.take_starts[len(widths)], np.int32)
        elder: double[::1] = np.empty(widths[0])
        node: index
        child: index
        mine: index
        theirs: index
        filled: index
        eldest: index
        with cython.nogil:
            for node in range(as_leaf.shape[0] - 1, -1, -1):
                start, width = self.starts[node], self.starts[node + 1] - self.starts[node]
                eldest, filled = self.first_child[node], 0
                for child in range(eldest, eldest + self.n_children[node]):
                    # Here `elder` is indexed by the leaves themselves, none for the first child.
                    elder[0] = INFINITY if filled else 0
                    for theirs in range(min(filled, width - 1)):
                        elder[theirs + 1] = self.cost[start + theirs]
                    for theirs in range(filled):
                        self.cost[start + theirs] = INFINITY
                    table, takes = self.starts[child], self.take_starts[child]
                    sizes = min(self.starts[child + 1] - table, width)
                    for mine in range(sizes):
                        for theirs in range(min(filled + 1, width - mine)):
                            both = elder[theirs] + self.cost[table + mine]
                            if both < self.cost[start + theirs + mine]:
                                self.cost[start + theirs + mine] = both
                                self.take[takes + theirs + mine] = mine + 1
                    filled = min(filled + sizes, width)
                self.cost[start] = as_leaf[node]

    def costs(self) -> np.ndarray:
        """Give the whole tree's least cost with 1, 2, ... leaves; infinite if there is no way."""
        return np.array(self.cost[: self.starts[1]])

    def allot(self, leaves: index) -> np.ndarray:
        """Count the leaves under each node in the best pruning of this size; 0 if it is cut off."""
        allotment = np.zeros(self.first_child.shape[0], np.int64)
        allotted: longlong[::1] = allotment
        allotted[0] = leaves
        node: index
        child: index
        eldest: index
        for node in range(allotted.shape[0]):
            leaves, eldest = allotted[node], self.first_child[node]
            if leaves > 1:
                for child in range(eldest + self.n_children[node] - 1, eldest - 1, -1):
                    allotted[child] = self.take[self.take_starts[child] + leaves - 1]
                    leaves -= allotted[child]
        return allotment
