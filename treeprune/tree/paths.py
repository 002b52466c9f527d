"""What a row must satisfy to reach a node: one merged condition for each column on the way."""

from collections.abc import Iterable, Iterator

import numpy as np

from treeprune.support.arrays import Ints
from treeprune.tree.conditions import Condition
from treeprune.tree.model import Model
from treeprune.tree.splits import Split

# By column: what reaches a node, and that in words.
_Path = tuple[dict[int, Condition], dict[int, str]]


class Paths:
    """Each node's conditions, worked out when they are first asked for."""

    def __init__(self, tree: Model, wanted: Ints | None = None) -> None:
        """If only some nodes are `wanted`, only the splits above them are read."""
        nodes, above = tree.nodes, None
        if wanted is not None:
            is_wanted = np.bincount(wanted, minlength=len(nodes)) > 0
            above = np.flatnonzero(nodes.sum_up(is_wanted) > is_wanted)
        self._splits = tree.splits(above)
        self._parent: list[int] = tree.nodes.parent.tolist()
        self._known: dict[int, _Path] = {0: ({}, {})}

    def rule(self, node: int) -> str:
        return " and ".join(self.conditions(node)) or "always"

    def conditions(self, node: int) -> list[str]:
        """Word a node's conditions, in the order in which the columns are first tested."""
        return list(self.by_column(node).values())

    def by_column(self, node: int) -> dict[int, str]:
        """Word a node's conditions, each under the index of its column."""
        return self._path(node)[1]

    def joint_rule(self, node: int, other: "Paths", their_node: int) -> str:
        """Word what reaches both this node and a node of another tree."""
        joint: dict[object, Condition] = {}
        for own in (*self._path(node)[0].values(), *other._path(their_node)[0].values()):
            # Codes mean the same only where the levels do.
            key = own.column.name, own.column.kind, own.column.levels, own.column.pooled
            joint[key] = _both(joint[key], own) if key in joint else own
        return " and ".join(dict.fromkeys(own.rule() for own in joint.values())) or "always"

    def _path(self, node: int) -> _Path:
        steps = []
        while node not in self._known:
            steps.append(node)
            node = self._parent[node]
        path = self._known[node]
        for child in reversed(steps):
            path = self._extended(path, self._splits[self._parent[child]], child)
            if child in self._splits:
                self._known[child] = path
        return path

    def of_every_leaf(self) -> Iterator[tuple[int, Iterable[str]]]:
        """Word every leaf's conditions, depth first, so that no path need be kept."""
        waiting = [(0, self._known[0])]
        while waiting:
            node, path = waiting.pop()
            if (split := self._splits.get(node)) is None:
                yield node, path[1].values()
            else:
                waiting += [(child, self._extended(path, split, child)) for child in split.children]

    def _extended(self, path: _Path, split: Split, child: int) -> _Path:
        (conditions, texts), at = path, split.column_index
        condition = conditions.get(at) or Condition(split.column)
        narrowed = condition.narrowed(split, child - split.children.start)
        return conditions | {at: narrowed}, texts | {at: narrowed.rule()}


def _both(one: Condition, other: Condition) -> Condition:
    """Keep the values of a column that pass two conditions."""
    if one.unseen and other.unseen:
        codes = one.codes | other.codes
    elif one.unseen or other.unseen:
        codes = other.codes - one.codes if one.unseen else one.codes - other.codes
    else:
        codes = one.codes & other.codes
    low, high = max(one.low, other.low), min(one.high, other.high)
    unseen, gap = one.unseen and other.unseen, one.gap and other.gap
    return Condition(one.column, low, high, codes, unseen, gap)
