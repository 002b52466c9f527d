"""A split as a plain value, for all that words, draws or exports one."""

from collections import Counter
from itertools import pairwise
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from treeprune.data.schema import Column, Schema
from treeprune.support.arrays import Ints, as_runs, starts_of
from treeprune.tree.nodes import NO_GAPS, SHARED, Nodes


class Split(NamedTuple):
    """The question that an inner node asks. A row takes a branch, or SHARED to enter them all."""

    column: Column
    column_index: int
    # Values at or below it take branch 0. None if the column is categorical.
    threshold: float | None
    # The category codes of each branch.
    codes: tuple[tuple[int, ...], ...]
    # The indices of the branches' nodes.
    children: range
    gap_branch: int
    unseen_branch: int
    # Whether any training row had a gap here.
    saw_gaps: bool

    @property
    def categories(self) -> tuple[tuple[str, ...], ...]:
        """The categories of each branch, by name."""
        levels, pooled = self.column.levels, self.column.pooled
        return tuple(
            tuple(name for code in codes for name in (levels[code : code + 1] or pooled))
            for codes in self.codes
        )

    @property
    def default_branch(self) -> int:
        """The branch of a value that passes no test."""
        return self.unseen_branch if self.codes else self.gap_branch

    @property
    def shares_rows(self) -> bool:
        return SHARED in (self.gap_branch, self.default_branch)

    def tested_codes(self) -> dict[int, tuple[int, ...]]:
        """Give the codes of each branch that a category or a gap takes, other than the default."""
        tested = {self.gap_branch: ()} | {at: codes for at, codes in enumerate(self.codes) if codes}
        return {at: tested[at] for at in sorted(tested) if at != self.unseen_branch}


def splits_of(schema: Schema, nodes: Nodes, indices: Ints) -> dict[int, Split]:
    """Read the splits of these inner nodes, by index."""
    part, first = nodes.take(indices), nodes.first_child[indices]
    splits = map(
        Split,
        map(schema.columns.__getitem__, part.column.tolist()),
        part.column.tolist(),
        [None if isnan(threshold) else threshold for threshold in part.threshold.tolist()],
        branch_codes(part),
        map(range, first.tolist(), (first + part.n_children).tolist()),
        part.gap_branch.tolist(),
        part.fallback.tolist(),
        (part.gap != NO_GAPS).tolist(),
    )
    return dict(zip(indices.tolist(), splits, strict=True))


def paired_branches(old: Split, new: Split) -> list[tuple[int, int]]:
    """Pair the branches of two splits that hold most nearly the same values of one column."""
    if (old.column.name, old.column.kind) != (new.column.name, new.column.kind):
        return []
    if old.threshold is not None:
        return [(0, 0), (1, 1)]
    was = {name: branch for branch, names in enumerate(old.categories) for name in names}
    shared = Counter(
        (was[name], branch)
        for branch, names in enumerate(new.categories)
        for name in names
        if name in was
    )
    pairs: dict[int, int] = {}
    taken = set()
    for (before, after), _ in shared.most_common():
        if before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    if len(pairs) == 1 and len(old.children) == len(new.children) == 2:
        [(before, after)] = pairs.items()
        pairs[1 - before] = 1 - after
    return sorted(pairs.items())


def branch_codes(nodes: Nodes) -> list[tuple[Any, ...]]:
    """List the category codes of each branch of each node."""
    n_branches = np.where(nodes.n_codes > 0, nodes.n_children, 0)
    if not n_branches.any():
        return [()] * len(nodes)
    branch = np.repeat(starts_of(n_branches)[:-1], nodes.n_codes) + nodes.code_branches
    groups = as_runs(
        nodes.codes[np.argsort(branch, kind="stable")],
        np.bincount(branch, minlength=n_branches.sum()),
    )
    return [tuple(groups[start:stop]) for start, stop in pairwise(starts_of(n_branches).tolist())]
