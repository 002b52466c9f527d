"""Rating every column at every node of a level, and settling the chosen splits."""

import numpy as np

from treeprune import threads
from treeprune.arrays import Floats, Ints, Mask
from treeprune.data.schema import MANY_LEVELS
from treeprune.growing.level import Division, Level
from treeprune.growing.rules import Rules
from treeprune.kernels import lists as list_kernels
from treeprune.kernels.categories import CategorySearch
from treeprune.kernels.cuts import CutSearch
from treeprune.tree.nodes import ANY_VALUE, blank_splits


class Ratings:
    """The best split of each column at each node, as arrays of columns by nodes.

    Gains and split infos are multiplied by the node's weight. A gain of -1 means no split.
    """

    def __init__(self, lists: Ints, wanted: Mask, with_split_info: bool) -> None:
        self.lists = lists
        self.wanted = wanted.view(np.uint8)
        self.gains = np.empty(wanted.shape)
        self.cuts = np.empty(wanted.shape, np.int32)
        self.split_infos = np.zeros(wanted.shape if with_split_info else (0, 1))


def rate(
    level: Level, lists: Ints, wanted: Mask, rules: Rules, division: Division | None = None
) -> Ratings:
    """Rate the wanted columns. Given a division, the lists are still those of the level above.

    Each block of columns is rated straight after it is divided, while it is still in the cache.
    """
    table = rules.table
    divided = lists
    if division is not None:
        needed = np.atleast_2d(wanted).any(axis=0)
        inner = np.flatnonzero(division.n_children)
        parents = inner[np.logical_or.reduceat(needed, division.first_child[inner])]
        if division.shares:
            divided = np.empty((len(lists), len(level.rows)), np.int64)
    wanted = np.broadcast_to(wanted, (len(lists), len(level)))
    ratings = Ratings(divided, wanted, rules.rates_split_info)

    def rate_block(first: int, stop: int) -> None:
        if division is not None:
            list_kernels.partition(lists[first:stop], divided[first:stop], division, parents)
        ratings.gains[first:stop] = -1
        columns, is_category = np.arange(first, stop), table.is_category[first:stop]
        if not is_category.all():
            CutSearch(level, divided, table, rules).rate(columns[~is_category], ratings)
        if is_category.any():
            CategorySearch(level, divided, table, rules).rate(columns[is_category], ratings)

    threads.in_blocks(rate_block, len(lists), len(lists) * len(level.rows))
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
        self.branches = np.empty(len(level.rows), np.int32)
        # The values on either side of each cut.
        self.below, self.above = np.empty(len(level)), np.empty(len(level))

    def settle(self, level: Level, ratings: Ratings, columns: Ints, rules: Rules) -> None:
        table, lists = rules.table, ratings.lists
        self.column[:] = columns
        inner = np.flatnonzero(columns >= 0)
        is_category = table.is_category[columns[inner]]
        if len(nodes := inner[~is_category]):
            cuts = ratings.cuts[columns[nodes], nodes]

            def assign(first: int, stop: int) -> None:
                run = slice(*np.searchsorted(nodes, (first, stop)))
                CutSearch(level, lists, table, rules).assign(nodes[run], cuts[run], self)

            threads.in_runs(assign, level.starts)
            self.n_children[nodes] = 2
            self.threshold[nodes] = midpoints(self.below[nodes], self.above[nodes])
        if len(nodes := inner[is_category]):
            # Empty branches are kept as the textbooks draw them, unless there could be thousands.
            all_codes = table.n_codes * (rules.multiway & (table.n_codes <= MANY_LEVELS))
            search = CategorySearch(level, lists, table, rules)
            self.codes, self.code_branches = search.assign(nodes, all_codes, self)


def midpoints(below: Floats, above: Floats) -> Floats:
    """Thresholds with below ≤ threshold < above. Where `above` is a gap, any value is below."""
    middle = below / 2 + above / 2
    # Rounding to 15 digits takes the noise out of (0.1 + 0.7) / 2, so 0.4 shown is 0.4 applied.
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.maximum(abs(below), abs(above))))
        scale = 10.0 ** np.clip(14 - magnitude, 0, 22)
        rounded = np.round(middle * scale) / scale + 0.0
        middle = np.where(abs(rounded - middle) < (above - below) * 1e-3, rounded, middle)
    return np.where(
        np.isnan(above), ANY_VALUE, np.where((below <= middle) & (middle < above), middle, below)
    )
