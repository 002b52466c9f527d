"""The one loop that grows every tree: rate the columns, choose, divide, a depth at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from treeprune.errors import InputError, notices
from treeprune.growing.level import Division, Level, Ratings
from treeprune.growing.ordered import without_unreachable_levels
from treeprune.growing.presorted import Sample
from treeprune.growing.search import Splits, rate
from treeprune.growing.splitter import Splitter
from treeprune.kernels.routing import Router
from treeprune.kernels.search import first_best
from treeprune.limits import MAX_COUNTS, MAX_NODES
from treeprune.outcomes.classes import DENSE_CLASSES
from treeprune.support import progress
from treeprune.support.advice import option
from treeprune.support.arrays import Ints
from treeprune.support.sparse import SparseRows
from treeprune.tree.nodes import SHARED, STOPS, Nodes

# Small trees are grown side by side, up to this many cells, to share the cost of each level.
_BATCH_CELLS = 1 << 21
# Shared rows multiply with depth. A level may hold this many cells, or twice the table.
_SHARED_CELLS = 1 << 24

# A level with more counts than this, of many classes, is mostly of small nodes with few of them.
_DENSE_CELLS = 500_000
_PURE, _EMPTY, _SMALL, _DEEP, _NO_SPLIT, _NO_GAIN = map(
    STOPS.index, ("pure", "empty", "too small", "max depth", "no split", "no gain")
)


def grow_trees(samples: list[Sample], splitter: Splitter) -> Iterator[Nodes]:
    """Grow a tree for each sample."""
    cells = max(len(sample.rows) for sample in samples) * (
        len(splitter.table.columns) + splitter.criterion.n_classes + 4
    )
    # Trees that share rows must not crowd each other out of the room for them.
    shares = len(samples) > 1 and splitter.fractional and np.isnan(splitter.table.values).any()
    size = 1 if shares else max(_BATCH_CELLS // cells, 1)
    for first in range(0, len(samples), size):
        batch = samples[first : first + size]
        splitter.prepare(batch)
        forest, origin = grow_below(
            Level.of_roots(batch, splitter.criterion, splitter.scratch),
            splitter.table.lists_for(batch),
            splitter,
        )
        for sample, nodes in zip(batch, _apart(forest, origin, len(batch)), strict=True):
            numbered = nodes.replace(ids=np.arange(len(nodes), dtype=np.int32))
            if not splitter.multiway:
                numbered = without_unreachable_levels(numbered, splitter.table.is_ordered)
            yield in_data_terms(splitter.finish(numbered, sample), splitter)


def _apart(forest: Nodes, origin: Ints, count: int) -> Iterable[Nodes]:
    """Separate the trees that were grown side by side."""
    if count == 1:
        return [forest]
    order = np.argsort(origin, kind="stable")
    return map(forest.take, np.split(order, np.cumsum(np.bincount(origin))[:-1]))


def grow_below(
    level: Level, lists: Ints, splitter: Splitter, division: Division | None = None
) -> tuple[Nodes, Ints]:
    """Grow the level's nodes and all below them, breadth first, and the origin of each.

    The lists are used up. Given the division that made the level, they are its parents' lists.
    """
    room = max(_SHARED_CELLS // (len(lists) + 4), 2 * len(level.rows))
    parts: list[Nodes] = []
    origins, n_nodes, ratings = [], 0, None
    with progress.task("Growing", float(level.size.sum())) as advance:
        while True:
            reason = _early_stops(level, splitter)
            splits = Splits(level)
            if not reason.all():
                wanted = (reason == 0) & splitter.allowed(level)
                ratings = rate(level, lists, wanted, splitter, division)
                lists = ratings.lists
                columns = _choose(level, ratings, splitter, reason)
                splits.settle(level, ratings, columns, splitter)
            division = _divide(level, splits, splitter, room) if not reason.all() else None
            parts.append(splitter.annotated(record(level, splits, reason), level))
            origins.append(level.origin)
            advance(float(level.size[reason > 0].sum()))
            if division is None:
                break
            n_nodes += len(division.known)
            if n_nodes > MAX_NODES or n_nodes * splitter.criterion.n_classes > MAX_COUNTS:
                raise InputError(
                    f"The tree would pass the limit of {MAX_NODES:,} nodes, or {MAX_COUNTS:,} "
                    f"nodes × classes. Stop it sooner with {option('max_depth')} or "
                    f"{option('min_leaf')}."
                )
            level = division.children(splitter.scratch)
    del lists, ratings  # joining the levels takes as much memory again as they do
    return Nodes.concatenate(parts), np.concatenate(origins)


def _early_stops(level: Level, splitter: Splitter) -> Ints:
    """Find why each node is a leaf before any search, or 0. Later reasons override earlier."""
    reason = np.zeros(len(level), np.uint8)
    if not splitter.table.columns:
        reason[:] = _NO_SPLIT
    if splitter.recipe.max_depth is not None and level.depth >= splitter.recipe.max_depth:
        reason[:] = _DEEP
    reason[splitter.too_small(level)] = _SMALL
    reason[level.impurity == 0] = _PURE
    reason[level.size == 0] = _EMPTY
    return reason


def _choose(level: Level, ratings: Ratings, splitter: Splitter, reason: Ints) -> Ints:
    """Choose each node's column, or -1 with the reason filled in."""
    columns = first_best(*splitter.priorities(level, ratings))
    reason[(columns < 0) & (reason == 0)] = _NO_SPLIT
    if splitter.recipe.min_gain or not splitter.splits_at_zero_gain:
        gain = ratings.gains[columns, np.arange(len(level))]
        weak = (gain + ratings.tolerance) * level.scale < splitter.recipe.min_gain * level.weight
        if not splitter.splits_at_zero_gain:
            weak |= gain <= ratings.tolerance
        reason[weak & (reason == 0)] = _NO_GAIN
        columns[weak] = -1
    return columns


def _divide(level: Level, splits: Splits, splitter: Splitter, room: int) -> Division:
    """Divide the level, and decide where rows that the splits do not list will go."""
    division = Division(level, splits.n_children, splits.branches)
    splits.fallback[:] = division.heaviest()
    if splitter.fractional:
        if division.child_starts[-1] > room:
            notices.info(
                "Too many gaps to share among all branches: deep in the tree they take the "
                "heaviest."
            )
            crowded = division.n_shared > 0
            splits.gap[crowded] = splits.fallback[crowded]
            heaviest = np.repeat(splits.fallback, np.diff(level.starts))
            branches = np.where(splits.branches == SHARED, heaviest, splits.branches)
            division = Division(level, splits.n_children, branches)
        splits.fallback[splits.n_children > 0] = SHARED
    return division


def record(level: Level, splits: Splits, reason: Ints) -> Nodes:
    is_sparse = level.stats.shape[1] > DENSE_CLASSES and level.stats.size > _DENSE_CELLS
    return Nodes(
        **splits.arrays,
        ids=np.empty(len(level), np.int32),
        codes=splits.codes,
        code_branches=splits.code_branches,
        reason=reason,
        # Views, so that the level's own arrays stay writable, as the kernels require.
        weight=level.size.view(),
        stats=SparseRows.of(level.stats) if is_sparse else level.stats.view(),
    )


def in_data_terms(nodes: Nodes, splitter: Splitter) -> Nodes:
    """Fold two-valued cuts and fills into the splits, so that nothing else need know of them."""
    columns = splitter.table.columns
    if splitter.table.values is splitter.table.data.values:
        return nodes
    cut = np.array([*(column.cut for column in columns), None], np.float64)[nodes.column]
    moved = ~np.isnan(cut) & (nodes.threshold < 1)
    nodes = nodes.replace(threshold=np.where(moved, cut, nodes.threshold))
    fills = np.array([[column.fill] for column in columns], np.float64)
    filled = np.flatnonzero(~nodes.is_leaf & ~np.isnan(fills[nodes.column, 0]))
    gap = nodes.gap.copy()
    gap[filled] = Router(fills, **nodes.routing_arrays()).branches(filled, 0)
    if splitter.table.data.schema.is_monotone:  # unseen levels, like gaps, then act as one level
        nodes = nodes.replace(fallback=np.where(gap != nodes.gap, gap, nodes.fallback))
    return nodes.replace(gap=gap)
