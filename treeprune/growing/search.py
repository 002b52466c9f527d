"""Rating every column at every node of a level, and settling the chosen splits."""

from collections.abc import Callable
from functools import partial
from threading import get_ident
from typing import Any

import numpy as np

from treeprune.growing.level import Division, Level, Ratings
from treeprune.growing.splitter import Splitter
from treeprune.kernels.categories import CategorySearch
from treeprune.kernels.cuts import CutSearch
from treeprune.kernels.quantiles import QuantileSearch
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.nodes import blank_splits

# A thread's task is short enough to let Ctrl-C through, and a tile of it fits the cache.
_BLOCK_CELLS, _BLOCK_COLUMNS, _TILE_CELLS = 40_000_000, 16, 60_000

NewSearch = Callable[[Level, Ratings, Splitter], Any]


def rate(
    level: Level, lists: Ints, wanted: Mask, splitter: Splitter, division: Division | None = None
) -> Ratings:
    """Rate the wanted columns. Given a division, the lists are still those of the level above.

    Each thread takes some columns. It divides a few nodes at a time, and rates their children
    while they are still in the cache.
    """
    divided = lists
    if division is not None and division.shares:
        divided = np.empty((len(lists), len(level.rows)), np.int64)
    ratings = Ratings(divided, wanted, splitter.tolerance(level), splitter.rates_split_info)
    if division is not None:
        parents = division.parents_of(wanted if wanted.ndim == 1 else np.logical_or.reduce(wanted))
    most = min(_BLOCK_CELLS, max(_BLOCK_COLUMNS * len(level.rows), _TILE_CELLS))
    n_blocks = min(threads.blocks_for(len(lists) * len(level.rows), most), len(lists))
    kinds = _searches_for(splitter)

    def rate_block(block: int) -> None:
        searches = [_own(kind, level, ratings, splitter) for kind in kinds]
        partition = division and division.partition(lists, divided, parents)
        first, stop = len(lists) * block // n_blocks, len(lists) * (block + 1) // n_blocks
        ratings.gains[first:stop] = -1
        done = 0
        while done < len(level):
            ready = partition.deal(first, stop, _TILE_CELLS) if partition else len(level)
            for search in searches:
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
        filled = {
            "columns": self.column, "branches": self.branches, "gap_branch": self.gap,
            "n_values": self.n_values, "n_children": self.n_children,
        }  # fmt: skip
        search = partial(_own, level=level, ratings=ratings, splitter=splitter)

        def settle_run(first: int, stop: int) -> Ints | None:
            inner = first + (self.column[first:stop] >= 0).nonzero()[0]
            is_category = table.is_category[self.column[inner]]
            if len(nodes := inner[~is_category]):
                search(_cut_search).assign(nodes, thresholds=self.threshold, **filled)
            if not len(nodes := inner[is_category]):
                return None
            if level.criterion.quantile is not None:
                search(_quantile_search).mark_sides(nodes, self.column)
            return search(_category_search).assign(
                nodes, splitter.all_codes, n_codes=self.n_codes, **filled
            )

        if listed := [own for own in threads.in_runs(settle_run, level.starts) if own is not None]:
            self.codes, self.code_branches = np.concatenate(listed, axis=1)


def _searches_for(splitter: Splitter) -> list[NewSearch]:
    if splitter.criterion.quantile is not None:
        return [_quantile_search]
    are_categories = set(splitter.table.is_category.tolist())
    return [_category_search if own else _cut_search for own in sorted(are_categories)]


def _own(kind: NewSearch, level: Level, ratings: Ratings, splitter: Splitter) -> Any:
    """Give this thread its search. It meets columns in order, so it can keep the best so far."""
    key = kind, get_ident()
    if key not in ratings.searches:
        ratings.searches[key] = kind(level, ratings, splitter)
    return ratings.searches[key]


def _cut_search(level: Level, ratings: Ratings, splitter: Splitter) -> CutSearch:
    return CutSearch(
        ratings.cuts, level.totals, splitter.resolution, level.xlogx_table, splitter.rates_all,
        **_shared(level, ratings, splitter),
    )  # fmt: skip


def _category_search(level: Level, ratings: Ratings, splitter: Splitter) -> CategorySearch:
    return CategorySearch(
        splitter.multiway, splitter.table.most_codes, splitter.rates_all, splitter.orderings,
        **_shared(level, ratings, splitter),
    )  # fmt: skip


def _quantile_search(level: Level, ratings: Ratings, splitter: Splitter) -> QuantileSearch:
    quantile = level.criterion.quantile or 0.5
    return QuantileSearch(ratings.cuts, level.totals, quantile, **_shared(level, ratings, splitter))


def _shared(level: Level, ratings: Ratings, splitter: Splitter) -> dict[str, Any]:
    """Gather the arguments that all searches take."""
    table, criterion = splitter.table, level.criterion
    return {
        "starts": level.starts, "rows": level.rows, "sizes": level.sizes, "weights": level.weights,
        "amounts": level.amounts, "channels": level.channels, "width": level.width,
        "size": level.size, "weight": level.weight, "impurity": level.impurity,
        "unweighted": level.unweighted, "wanted": ratings.wanted, "lists": ratings.lists,
        "gains": ratings.gains, "split_infos": ratings.split_infos, "tolerance": ratings.tolerance,
        "min_leaf": splitter.min_leaf, "fractional": splitter.fractional, "c45": splitter.c45,
        "ctree": splitter.ctree, "directions": splitter.directions, "values": table.values,
        "is_category": table.is_category, "entropy": criterion.entropy,
        "poisson": criterion.poisson, "charged": splitter.charged, "ordered": table.is_ordered,
        "is_uneven": splitter.is_uneven, "emphasis": splitter.emphasis, "targets": level.targets,
        "n_classes": criterion.n_classes,
    }  # fmt: skip
