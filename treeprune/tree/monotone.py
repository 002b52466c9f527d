"""Keeps a tree's predictions in order along its monotone columns, whatever its splits."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeprune.data.schema import Column, Schema
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.conditions import Condition
from treeprune.tree.nodes import ANY_VALUE, SHARED, Nodes
from treeprune.tree.splits import splits_of

# Every pair of leaves is compared up to this many.
_MOST_PAIRED = 2_000


def in_order(schema: Schema, nodes: Nodes, values: Floats) -> Floats:
    """Move the leaves' values, where they must, so that no row's goes against a column.

    Inner nodes keep theirs.
    """
    directions = np.array([*(column.direction for column in schema.columns), 0])[nodes.column]
    directions[nodes.threshold == ANY_VALUE] = 0  # a gap is neither above nor below a value
    if not directions.any():
        return values
    is_blended = np.any(~nodes.is_leaf & (nodes.fallback == SHARED))
    if is_blended or nodes.n_leaves > _MOST_PAIRED:
        return np.where(nodes.is_leaf, _between_midpoints(nodes, directions, values), values)
    leaves, paths = zip(*_leaf_conditions(schema, nodes, directions), strict=True)
    at, ordered = np.array(leaves), values.copy()
    ordered[at] = _pooled(
        values[at], np.maximum(nodes.weight[at], 1e-300), _precedence(schema, paths)
    )
    return ordered


def _between_midpoints(nodes: Nodes, directions: Ints, values: Floats) -> Floats:
    """Hand the midpoint of a monotone split's children down, as a bound on all below them.

    It asks more than is needed, but holds for blends too, and takes no pairs.
    """
    low, high = np.full((2, len(nodes)), [[-np.inf], [np.inf]])
    for level in np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(nodes.depth)) + 1)[1:]:
        low[level], high[level] = low[nodes.parent[level]], high[nodes.parent[level]]
        parents = np.unique(nodes.parent[level])
        parents = parents[directions[parents] != 0]
        first, falls = nodes.first_child[parents], directions[parents] < 0
        lower, upper = first + falls, first + ~falls
        middle = np.clip(values[lower] / 2 + values[upper] / 2, low[parents], high[parents])
        high[lower], low[upper] = middle, middle
    return np.clip(values, low, high)


def _leaf_conditions(
    schema: Schema, nodes: Nodes, directions: Ints
) -> Iterator[tuple[int, dict[int, Condition]]]:
    """Yield each leaf with its conditions by column, after every leaf that must not exceed it."""
    splits = splits_of(schema, nodes, np.flatnonzero(~nodes.is_leaf))
    waiting: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while waiting:
        node, path = waiting.pop()
        if (split := splits.get(node)) is None:
            yield node, path
            continue
        before = path.get(split.column_index) or Condition(split.column)
        children = [
            (child, path | {split.column_index: before.narrowed(split, branch)})
            for branch, child in enumerate(split.children)
        ]
        waiting += children if directions[node] < 0 else reversed(children)


def _precedence(schema: Schema, paths: Sequence[dict[int, Condition]]) -> Mask:
    """Mark the earlier leaves that a row in each can reach by a change in one monotone column."""
    apart = np.zeros((len(paths), len(paths)), np.int32)
    along = np.zeros(apart.shape, bool)
    for at in {at for path in paths for at in path}:
        column = schema.columns[at]
        conditions = [path.get(at) or Condition(column) for path in paths]
        values, gaps = _overlaps(column, conditions), np.array([own.gap for own in conditions])
        is_apart = ~(values | np.outer(gaps, gaps))
        apart += is_apart
        if column.direction:
            along |= is_apart & np.outer(values.diagonal(), values.diagonal())
    return np.tril(along & (apart == 1), -1)


def _overlaps(column: Column, conditions: list[Condition]) -> Mask:
    """Mark the pairs of conditions that some value meets both of."""
    if column.kind != "category":
        low, high = np.array([(own.low, own.high) for own in conditions]).T
        return np.maximum.outer(low, low) < np.minimum.outer(high, high)
    # A bit for each code. Where unseen levels pass, all higher bits are set.
    bits = [sum(1 << code for code in own.codes) for own in conditions]
    bits = [~mask if own.unseen else mask for mask, own in zip(bits, conditions, strict=True)]
    place = {own: at for at, own in enumerate(dict.fromkeys(bits))}
    meet = np.array([[bool(one & other) for other in place] for one in place])
    places = [place[own] for own in bits]
    return meet[np.ix_(places, places)]


def _pooled(values: Floats, weights: Floats, before: Mask) -> Floats:
    """Pool each leaf with its highest predecessor while that is higher (Burdakov's GPAV)."""
    block, values, weights = np.arange(len(values)), values.copy(), weights.copy()
    for leaf in range(len(values)):
        while len(others := block[before[leaf] & (block != leaf)]):
            top = others[np.argmax(values[others])]
            if values[top] <= values[leaf]:
                break
            weights[leaf] += weights[top]
            pooled = values[leaf] + (values[top] - values[leaf]) * (weights[top] / weights[leaf])
            values[leaf] = min(pooled, values[top])
            block[block == top] = leaf
            before[leaf] |= before[top]
    return values[block]
