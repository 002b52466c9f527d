"""A tree's splits as plain Python values, for the exports that visit every one of them."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED


class Fork(NamedTuple):
    """A split. A row takes one way out of it: a branch, or SHARED to enter them all."""

    column: int
    # NaN in a categorical split.
    threshold: float
    first_child: int
    n_children: int
    gap: int
    # The way of any category that is not listed.
    fallback: int
    # The listed category codes, and the branch of each.
    codes: list[int]
    branches: list[int]

    @property
    def children(self) -> range:
        return range(self.first_child, self.first_child + self.n_children)

    @property
    def default(self) -> int:
        """The way of a value that passes no test."""
        return self.fallback if self.codes else self.gap

    @property
    def shares_rows(self) -> bool:
        return SHARED in (self.gap, self.default)

    def codes_by_way(self) -> dict[int, list[int]]:
        """The codes of each way that some category or a gap takes, other than the default."""
        ways: dict[int, list[int]] = {}
        for code, branch in zip(self.codes, self.branches, strict=True):
            ways.setdefault(branch, []).append(code)
        ways.setdefault(self.gap, [])
        ways.pop(self.fallback, None)
        return dict(sorted(ways.items()))


def forks_of(tree: Model) -> dict[int, Fork]:
    """By the index of each inner node."""
    nodes = tree.nodes
    inner = np.flatnonzero(~nodes.is_leaf)
    fields = (
        nodes.column, nodes.threshold, nodes.first_child, nodes.n_children, nodes.gap_branch,
        nodes.fallback,
    )  # fmt: skip
    codes: list[list[int]] = [[]] * len(inner)
    branches = codes.copy()
    starts = nodes.code_starts
    for at in compress(range(len(inner)), nodes.n_codes[inner].tolist()):
        listed = slice(starts[inner[at]], starts[inner[at] + 1])
        codes[at], branches[at] = nodes.codes[listed].tolist(), nodes.code_branches[listed].tolist()
    forks = map(Fork, *(field[inner].tolist() for field in fields), codes, branches)
    return dict(zip(inner.tolist(), forks, strict=True))


def branch_shares(tree: Model) -> list[float]:
    """Each node's share of a row that its parent shares out."""
    weight = tree.nodes.weight
    return (weight / weight[np.maximum(tree.nodes.parent, 0)]).tolist()
