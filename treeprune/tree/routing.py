"""Where rows land in a tree, and what it predicts for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeprune.kernels import walks
from treeprune.kernels.routing import Router
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model, decide
from treeprune.tree.nodes import Nodes

# A shared row can reach thousands of leaves, so pieces are handed over in batches.
_BATCH_PIECES = 1 << 19


@dataclass(frozen=True)
class Pieces:
    """Rows, or shares of them, and the leaves that they reach."""

    rows: Ints
    leaves: Ints
    shares: Floats


def descend(nodes: Nodes, values: Floats) -> Ints:
    """The node at which each row stops: its leaf, or the split that shares it out."""
    reached = np.zeros(values.shape[1], np.int32)
    router = Router(nodes, values)
    threads.in_blocks(
        lambda start, stop: router.descend(reached, start, stop), len(reached), 4 * len(reached)
    )
    return reached


def spread(nodes: Nodes, values: Floats, reached: Ints) -> Iterator[Pieces]:
    """The pieces of the rows that stopped short of a leaf, in row order."""
    rows = np.flatnonzero(~nodes.is_leaf[reached])
    router = Router(nodes, values)
    while len(rows):
        pieces = Pieces(*router.spread(rows, reached, _BATCH_PIECES))
        yield pieces
        rows = rows[np.searchsorted(rows, pieces.rows[-1], "right") :]


def route(nodes: Nodes, values: Floats) -> Iterator[Pieces]:
    """Every row's pieces: first the whole rows, then the shared ones."""
    reached = descend(nodes, values)
    whole = np.flatnonzero(nodes.is_leaf[reached])
    yield Pieces(whole, reached[whole].astype(np.int64), np.ones(len(whole)))
    yield from spread(nodes, values, reached)


def add_outputs(
    nodes: Nodes, outputs: Floats, values: Floats, sums: Floats, times: Floats | None = None
) -> None:
    """Add each row's leaf's outputs to that row of `sums`. No split may share a row."""
    reached, router = np.zeros(len(sums), np.int32), Router(nodes, values)
    times = np.broadcast_to(1.0, len(sums)) if times is None else times

    def add(start: int, stop: int) -> None:
        router.descend(reached, start, stop)
        walks.gather_rows(outputs, reached[start:stop], times[start:stop], sums[start:stop])

    threads.in_blocks(add, len(sums), 4 * len(sums))


def sums_by_node(nodes: Nodes, values: Floats, amounts: Floats) -> Floats:
    """For each node, the sum of `amounts` over the rows that reach it. None may be shared."""
    sums = np.zeros((len(nodes), amounts.shape[1]))
    walks.scatter_rows(amounts, descend(nodes, values), sums)
    walks.sum_up(nodes.parent, sums)
    return sums


@dataclass(frozen=True)
class Predictions:
    """A table of distinct outputs and each row's entry in it, which spares rows × classes.

    The table has an entry for every node, and then one for every blended row.
    """

    tree: Model
    # Where each row stopped: its leaf, or the first split that shared it out.
    reached: Ints
    entry: Ints
    outputs: Floats
    # The training weight behind each entry.
    support: Floats

    @cached_property
    def labels(self) -> Ints:
        """Each row's class."""
        blended = decide(self.outputs[self.tree.n_nodes :], self.tree.schema.target)
        return np.concatenate([self.tree.labels, blended])[self.entry]

    @property
    def values(self) -> Floats:
        """Each row's value, in regression."""
        return self.outputs[:, 0][self.entry]

    @property
    def probabilities(self) -> Floats:
        return self.outputs.take(self.entry, axis=0)


def predict(tree: Model, values: Floats) -> Predictions:
    """Predictions for encoded values, columns by rows."""
    nodes = tree.nodes
    reached = entry = descend(nodes, values)
    outputs, support = [tree.outputs], [nodes.weight]
    for pieces in spread(nodes, values, reached):
        starts = np.flatnonzero(np.diff(pieces.rows, prepend=-1))
        rows = pieces.rows[starts]
        entry = entry.copy() if entry is reached else entry
        entry[rows] = sum(map(len, support)) + np.arange(len(rows))
        shares = _shares(pieces, starts, len(nodes))
        outputs.append(shares @ tree.outputs)
        support.append(shares @ nodes.weight)
    if entry is reached:
        return Predictions(tree, reached, entry, tree.outputs, nodes.weight)
    return Predictions(tree, reached, entry, np.concatenate(outputs), np.concatenate(support))


def _shares(pieces: Pieces, starts: Ints, n_nodes: int) -> Any:
    """Rows by nodes. Blending by this sparse matrix spares pieces × classes of memory."""
    from scipy.sparse import csr_array

    bounds = np.append(starts, len(pieces.rows))
    return csr_array((pieces.shares, pieces.leaves, bounds), (len(starts), n_nodes))
