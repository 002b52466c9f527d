"""Rating every column at every node of a level, and settling the chosen splits."""

from functools import cache
from threading import get_ident
from typing import Any

import numpy as np

from treeprune.data.schema import MANY_LEVELS
from treeprune.growing.level import Division, Level, Ratings
from treeprune.growing.splitter import Splitter
from treeprune.kernels.categories import CategorySearch
from treeprune.kernels.cuts import CutSearch
from treeprune.kernels.lists import Partition
from treeprune.kernels.quantiles import QuantileSearch
from treeprune.reading.numbers import INFINITY
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.nodes import ANY_VALUE, blank_splits

# A thread's task is short enough to let Ctrl-C through, and a tile of it fits the cache.
_BLOCK_CELLS, _BLOCK_COLUMNS, _TILE_CELLS = 40_000_000, 16, 60_000
# All that floats hold exactly.
_POWERS_OF_TEN = np.array([10**power for power in range(23)], np.float64)


def rate(
    level: Level, lists: Ints, wanted: Mask, splitter: Splitter, division: Division | None = None
) -> Ratings:
    """Rate the wanted columns. Given a division, the lists are still those of the level above.

    Each thread takes some columns. It divides a few nodes at a time, and rates their children
    while they are still in the cache.
    """
    table, divided = splitter.table, lists
    if division is not None and division.shares:
        divided = np.empty((len(lists), len(level.rows)), np.int64)
    everywhere = np.broadcast_to(wanted, (len(lists), len(level)))
    ratings = Ratings(divided, everywhere, splitter.tolerance(level), splitter.rates_split_info)
    if division is not None:
        parents = division.parents_of(np.logical_or.reduce(np.atleast_2d(wanted)))
    most = min(_BLOCK_CELLS, max(_BLOCK_COLUMNS * len(level.rows), _TILE_CELLS))
    n_blocks = min(threads.blocks_for(len(lists) * len(level.rows), most), len(lists))

    @cache
    def tools(thread: int) -> tuple[Any, ...]:
        """A thread meets its columns in order, so its searches can remember the best so far."""
        partition = None
        if division:
            spare = level.scratch.array(thread, division.largest_family + 1, np.int64)
            partition = Partition(
                lists, divided, parents, spare, starts=division.level.starts,
                n_shared=division.n_shared, **division.arrays(),
            )  # fmt: skip
        if level.criterion.quantile is not None:
            return partition, _quantile_search(level, ratings, splitter)
        return (
            partition,
            None if table.is_category.all() else _cut_search(level, ratings, splitter),
            _category_search(level, ratings, splitter) if table.is_category.any() else None,
        )

    def rate_block(block: int) -> None:
        partition, *searches = tools(get_ident())
        first, stop = (len(lists) * bound // n_blocks for bound in (block, block + 1))
        ratings.gains[first:stop] = -1
        done = 0
        if partition:
            partition.rewind()
        while done < len(level):
            ready = partition.deal(first, stop, _TILE_CELLS) if partition else len(level)
            for search in filter(None, searches):
                search.rate(first, stop, done, ready)
            done = ready

    threads.each(rate_block, range(n_blocks))
    return ratings


class Splits:
    """The chosen split of each node of a level, and the branch of each of its slots."""

    n_children: Ints
    column: Ints
    threshold: Floats
    gap: Ints
    fallback: Ints
    n_values: Ints
    n_codes: Ints

    def __init__(self, level: Level) -> None:
        self.arrays = blank_splits(len(level))
        vars(self).update(self.arrays)
        self.codes = self.code_branches = np.empty(0, np.int32)
        self.branches = level.scratch.array("branches", len(level.rows), np.int32)

    def settle(self, level: Level, ratings: Ratings, columns: Ints, splitter: Splitter) -> None:
        """Split each node on its column, unless that is -1."""
        table = splitter.table
        self.column[:] = columns
        # Empty branches are kept as the textbooks draw them, unless there could be thousands.
        all_codes = np.where(splitter.multiway & (table.n_codes <= MANY_LEVELS), table.n_codes, 0)
        if not splitter.multiway:  # a level that a node lacks goes with its neighbours
            all_codes = np.where(table.is_ordered, table.n_codes, 0)
        filled = {
            "columns": self.column,
            "branches": self.branches,
            "gap_branch": self.gap,
            "n_values": self.n_values,
        }

        def settle_run(first: int, stop: int) -> Ints:
            inner = first + np.flatnonzero(columns[first:stop] >= 0)
            is_category = table.is_category[columns[inner]]
            if len(nodes := inner[~is_category]):
                below, above = _cut_search(level, ratings, splitter).assign(nodes, **filled)
                self.n_children[nodes], self.threshold[nodes] = 2, midpoints(below, above)
            if len(nodes := inner[is_category]):
                if level.criterion.quantile is not None:
                    _quantile_search(level, ratings, splitter).mark_sides(nodes, self.column)
                return _category_search(level, ratings, splitter).assign(
                    nodes, all_codes, n_children=self.n_children, n_codes=self.n_codes, **filled
                )
            return np.empty((2, 0), np.int32)

        self.codes, self.code_branches = np.hstack(threads.in_runs(settle_run, level.starts))


def _cut_search(level: Level, ratings: Ratings, splitter: Splitter) -> CutSearch:
    return CutSearch(
        ratings.cuts, level.totals, splitter.resolution, level.xlogx_table,
        level.criterion.n_classes, splitter.rates_all, **_shared(level, ratings, splitter),
    )  # fmt: skip


def _category_search(level: Level, ratings: Ratings, splitter: Splitter) -> CategorySearch:
    return CategorySearch(
        splitter.charged, splitter.table.is_ordered, splitter.multiway, splitter.unit,
        splitter.table.most_codes, level.criterion.n_classes, **_shared(level, ratings, splitter),
    )  # fmt: skip


def _quantile_search(level: Level, ratings: Ratings, splitter: Splitter) -> QuantileSearch:
    return QuantileSearch(
        ratings.cuts, level.totals, splitter.charged, splitter.table.is_ordered,
        level.criterion.quantile or 0.5, splitter.unit, **_shared(level, ratings, splitter),
    )  # fmt: skip


def _shared(level: Level, ratings: Ratings, splitter: Splitter) -> dict[str, Any]:
    """Gather the arguments that all searches take."""
    owners = {
        level: "starts rows sizes weights amounts channels width size weight impurity unweighted",
        ratings: "wanted lists gains split_infos tolerance",
        splitter: "min_leaf fractional c45 ctree directions",
        splitter.table: "values is_category",
        level.criterion: "entropy poisson",
    }
    return {name: getattr(owner, name) for owner, names in owners.items() for name in names.split()}


def midpoints(below: Floats, above: Floats) -> Floats:
    """Place thresholds with below ≤ threshold < above. Any value is below a gap."""
    middle = below / 2 + above / 2
    # Rounding to 15 digits takes the noise out of (0.1 + 0.7) / 2, so 0.4 shown is 0.4 applied.
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.maximum(abs(below), abs(above))))
        scale = _POWERS_OF_TEN.take((14 - magnitude).astype(np.intp), mode="clip")
        rounded = np.round(middle * scale) / scale + 0.0
        middle = np.where(abs(rounded - middle) < (above - below) * 1e-3, rounded, middle)
    is_between = (below <= middle) & (middle < above) & (below > -INFINITY) & (above < INFINITY)
    return np.where(np.isnan(above), ANY_VALUE, np.where(is_between, middle, below))
