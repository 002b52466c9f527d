"""Where rows land in a tree, and what it predicts for them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from treeprune.kernels import walks
from treeprune.kernels.routing import Router
from treeprune.outcomes.base import Pieces, Predictions
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, distinct
from treeprune.support.sparse import concatenated
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes

# A shared row can reach thousands of leaves, so pieces are handed over in batches.
_BATCH_PIECES = 1 << 19


def descend(nodes: Nodes, values: Floats) -> Ints:
    """Find the node at which each row stops: its leaf, or the split that shares it out."""
    reached = np.zeros(values.shape[1], np.int32)
    router = Router(values, **nodes.routing_arrays())
    threads.in_blocks(
        lambda start, stop: router.descend(reached, start, stop), len(reached), 4 * len(reached)
    )
    return reached


def spread(nodes: Nodes, values: Floats, reached: Ints) -> Iterator[Pieces]:
    """Yield the pieces of the rows that stopped short of a leaf, in row order."""
    rows = (~nodes.is_leaf[reached]).nonzero()[0]
    while len(rows):
        router = Router(values, **nodes.routing_arrays())
        pieces = Pieces(*router.spread(rows, reached, _BATCH_PIECES))
        yield pieces
        rows = rows[np.searchsorted(rows, pieces.rows[-1], "right") :]


def route(nodes: Nodes, values: Floats) -> Iterator[Pieces]:
    """Yield every row's pieces: first the whole rows, then the shared ones."""
    reached = descend(nodes, values)
    whole = np.flatnonzero(nodes.is_leaf[reached])
    yield Pieces(whole, reached[whole].astype(np.int64), np.ones(len(whole)))
    yield from spread(nodes, values, reached)


def add_outputs(
    nodes: Nodes, outputs: Floats, values: Floats, sums: Floats, times: Floats | None = None
) -> None:
    """Add each row's leaf's outputs to that row of `sums`. No split may share a row."""
    reached, router = np.zeros(len(sums), np.int32), Router(values, **nodes.routing_arrays())
    times = np.broadcast_to(1.0, len(sums)) if times is None else times

    def add(start: int, stop: int) -> None:
        router.descend(reached, start, stop)
        walks.gather_rows(outputs, reached[start:stop], times[start:stop], sums[start:stop])

    threads.in_blocks(add, len(sums), 4 * len(sums))


def sums_by_node(nodes: Nodes, values: Floats, amounts: Floats) -> Floats:
    """Sum `amounts` over the rows that reach each node. No row may be shared."""
    sums = np.zeros((len(nodes), amounts.shape[1]))
    walks.scatter_rows(amounts, descend(nodes, values), sums)
    walks.sum_up(nodes.parent, sums)
    return sums


def predict(
    tree: Model, values: Floats, columns: Floats | None = None, pointed: Nodes | None = None
) -> Predictions:
    """Predict from encoded values, columns by rows. Any `columns` by node are blended too.

    If the values are not laid out as the schema is, `pointed` has the splits that fit them.
    """
    nodes, outcome = pointed or tree.nodes, tree.outcome
    reached = entry = descend(nodes, values)
    outputs, support, decisions = [outcome.held_outputs], [nodes.weight], [outcome.decisions]
    figures = [] if columns is None else [columns]
    for pieces in spread(nodes, values, reached):
        starts = np.flatnonzero(np.diff(pieces.rows, prepend=-1))
        rows = pieces.rows[starts]
        entry = entry.copy() if entry is reached else entry
        entry[rows] = sum(map(len, support)) + np.arange(len(rows))
        leaves, shares = _shares(pieces, starts)
        outputs.append(blends := shares @ outcome.outputs_at(leaves))
        support.append(shares @ nodes.weight[leaves])
        decisions.append(outcome.decide(blends))
        if columns is not None:
            figures.append(shares @ columns[leaves])
    tables = (outputs, support, decisions, figures)
    return Predictions(reached, entry, *(concatenated(own) for own in tables if own))


def _shares(pieces: Pieces, starts: Ints) -> tuple[Ints, Any]:
    """List the leaves that are reached, and make a sparse matrix of rows by those leaves."""
    from scipy.sparse import csr_array

    leaves, places = distinct(pieces.leaves)
    bounds = np.append(starts, len(pieces.rows))
    return leaves, csr_array((pieces.shares, places, bounds), (len(starts), len(leaves)))
