"""Builds a tree from splits that growth did not lay out: joins them, and counts rows in them."""

from collections.abc import Mapping, Sequence

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.kernels.routing import Router
from treeprune.support.arrays import Floats, Ints, Mask, ranges, starts_of
from treeprune.tree.model import Model
from treeprune.tree.nodes import NO_GAPS, SHARED, Nodes, blank_splits, leaf_reasons
from treeprune.tree.routing import descend
from treeprune.tree.scores import recounted
from treeprune.tree.splits import Split


def blank_nodes(is_leaf: Mask, reason: str, **splits: Floats | Ints) -> Nodes:
    """Make nodes that hold no rows yet. `splits` gives arrays of `Nodes`, for the inner ones."""
    count, arrays = len(is_leaf), blank_splits(len(is_leaf))
    for name, values in splits.items():
        arrays[name][~is_leaf] = values
    return Nodes(
        **arrays,
        ids=np.arange(count, dtype=np.int32),
        codes=np.empty(0, np.int32),
        code_branches=np.empty(0, np.int32),
        reason=np.where(is_leaf, leaf_reasons().index(reason), 0).astype(np.uint8),
        weight=np.ones(count),
        stats=np.empty((count, 0)),
    )


def stump(split: Split, n_values: int) -> Nodes:
    """Make the nodes of one split and its leaves."""
    listed = sorted((code, branch) for branch, codes in enumerate(split.codes) for code in codes)
    codes, branches = np.array(listed, np.int32).reshape(-1, 2).T.copy()
    fields = {
        "n_children": len(split.children),
        "column": split.column_index,
        "threshold": np.nan if split.threshold is None else split.threshold,
        "gap": split.gap_branch if split.saw_gaps else NO_GAPS,
        "fallback": split.unseen_branch,
        "n_values": n_values,
        "n_codes": len(codes),
    }
    is_leaf = np.arange(len(split.children) + 1) > 0
    nodes = blank_nodes(is_leaf, "manual", **{k: np.array([v]) for k, v in fields.items()})
    return nodes.replace(codes=codes, code_branches=branches)


def laid_out(pool: Nodes, children: Ints, root: int = 0) -> Nodes:
    """Put a root and its descendants in breadth-first order. `children` lists each node's."""
    starts = starts_of(pool.n_children)
    levels: list[Ints] = [np.array([root])]
    while len(last := levels[-1]):
        levels.append(children[ranges(starts[last], pool.n_children[last])])
    return pool.take(np.concatenate(levels))


def grafted(nodes: Nodes, subtrees: Mapping[int, Nodes]) -> Nodes:
    """Put these subtrees in place of the nodes at these indices, whose ids they take."""
    roots = starts_of(np.array([len(nodes), *map(len, subtrees.values())]))[1:-1]
    return _joined(nodes, list(subtrees.values()), dict(zip(subtrees, roots.tolist(), strict=True)))


def with_split(nodes: Nodes, index: int, new: Nodes, kept: Mapping[int, int]) -> Nodes:
    """Give a node a stump's split. `kept` maps a new branch to the old child that it leads to."""
    root = len(nodes)
    return _joined(
        nodes, [new], {index: root} | {root + 1 + branch: child for branch, child in kept.items()}
    )


def _joined(nodes: Nodes, added: Sequence[Nodes], stand_ins: Mapping[int, int]) -> Nodes:
    """Pool the nodes with the added ones, and lay out the tree in which some stand for others."""
    parts = [
        part.replace(stats=np.empty((len(part), 0)), estimates=None, p_values=None)
        for part in (nodes, *added)
    ]
    pool, starts = Nodes.concatenate(parts), starts_of(np.array(list(map(len, parts))))
    place, ids = np.arange(len(pool)), pool.ids.copy()
    ids[len(nodes) :] = -1
    for old, new in stand_ins.items():
        place[old] = new
        if ids[new] < 0:
            ids[new] = ids[old]
    joined = laid_out(pool.replace(ids=ids), np.delete(place, starts[:-1]), int(place[0]))
    ids, is_new = joined.ids.copy(), joined.ids < 0
    ids[is_new] = nodes.ids.max() + 1 + np.arange(np.count_nonzero(is_new))
    return joined.replace(ids=ids)


def counted(tree: Model, nodes: Nodes, data: Dataset) -> Model:
    """Give the tree these splits, and statistics from these rows. An unreached split is cut."""
    # An outcome is made from statistics, so the old root's stand in until the rows are counted.
    stand_in = np.broadcast_to(tree.nodes.stats[0], (len(nodes), tree.nodes.stats.shape[1]))
    nodes = nodes.replace(stats=stand_in, estimates=None, weight=_sharing_weights(nodes, data))
    tree = recounted(tree.with_nodes(nodes), data)
    return tree.collapse(tree.nodes.weight == 0, "empty")


def without_idle_splits(nodes: Nodes, below: int) -> Nodes:
    """Let each split below this index that sends all its rows one way give way to that branch."""
    while True:
        is_idle = nodes.sum_children(nodes.weight > 0) == 1
        is_idle &= nodes.below(np.arange(len(nodes)) == below)
        if not is_idle.any():
            return nodes
        taken = np.flatnonzero(nodes.weight > 0)[1:]
        taken = taken[is_idle[nodes.parent[taken]]]
        source = np.arange(len(nodes))
        source[nodes.parent[taken]] = taken
        nodes = nodes.take(nodes.spliced(source)[1])


def _sharing_weights(nodes: Nodes, data: Dataset) -> Floats:
    """Weigh the nodes, sharing a row at each split as the other rows there divide."""
    if not np.any((nodes.gap == SHARED) | (nodes.fallback == SHARED)):
        return np.ones(len(nodes))
    rows, weights = np.arange(len(data)), data.weights
    reached, in_leaves = descend(nodes, data.values), np.zeros(len(nodes))
    while True:
        is_done = nodes.is_leaf[reached]
        in_leaves += np.bincount(reached[is_done], weights[is_done], len(nodes))
        rows, reached, weights = rows[~is_done], reached[~is_done], weights[~is_done]
        totals = nodes.sum_up(in_leaves + np.bincount(reached, weights, len(nodes)))
        if not len(rows):
            return totals
        # The shallowest splits go first, since nothing more can arrive at them.
        is_next = nodes.depth[reached] == nodes.depth[reached.min()]
        at = reached[is_next]
        children = ranges(nodes.first_child[at], nodes.n_children[at]).astype(np.int32)
        piece = np.repeat(np.flatnonzero(is_next), nodes.n_children[at])
        known = nodes.sum_children(totals)[reached[piece]]
        evenly = 1 / nodes.n_children[reached[piece]]
        shares = np.divide(totals[children], known, out=evenly, where=known > 0)
        piece, children, shares = piece[shares > 0], children[shares > 0], shares[shares > 0]
        router = Router(data.values[:, rows[piece]], **nodes.routing_arrays())
        router.descend(children, 0, len(children))
        rows = np.concatenate([rows[~is_next], rows[piece]])
        reached = np.concatenate([reached[~is_next], children])
        weights = np.concatenate([weights[~is_next], weights[piece] * shares])
