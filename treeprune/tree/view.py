"""Nodes and splits as objects. They are views, and hold no data of their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from treeprune.data.schema import Column
from treeprune.tree.nodes import NO_GAPS, REASONS, SHARED

if TYPE_CHECKING:
    from treeprune.tree.model import Model


@dataclass(frozen=True, slots=True)
class Split:
    """The question that an inner node asks. A branch of None means all of them, blended."""

    column: Column
    # Values at or below it take branch 0. None if the column is categorical.
    threshold: float | None
    # The category codes of each branch.
    codes: tuple[tuple[int, ...], ...]
    gap_branch: int | None
    unseen_branch: int | None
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


@dataclass(frozen=True, slots=True)
class Node:
    tree: "Model"
    index: int

    def __repr__(self) -> str:
        kind = "leaf" if self.is_leaf else "node"
        return f"<{kind} {self.id}: {self.prediction!r}, weight {self.weight:g}>"

    @property
    def id(self) -> int:
        return int(self.tree.nodes.ids[self.index])

    @property
    def depth(self) -> int:
        return int(self.tree.nodes.depth[self.index])

    @property
    def is_leaf(self) -> bool:
        return bool(self.tree.nodes.is_leaf[self.index])

    @property
    def reason(self) -> str | None:
        """Why a leaf is one: what stopped growth, or the method that cut it."""
        return REASONS[self.tree.nodes.reason[self.index]] or None

    @property
    def parent(self) -> "Node | None":
        return Node(self.tree, int(self.tree.nodes.parent[self.index])) if self.index else None

    @property
    def children(self) -> tuple["Node", ...]:
        nodes = self.tree.nodes
        first, count = int(nodes.first_child[self.index]), int(nodes.n_children[self.index])
        return tuple(Node(self.tree, child) for child in range(first, first + count))

    @property
    def split(self) -> Split | None:
        if self.is_leaf:
            return None
        nodes, at = self.tree.nodes, self.index
        column = self.tree.schema.columns[nodes.column[at]]
        groups: list[list[int]] = []
        if column.kind == "category":
            groups = [[] for _ in range(nodes.n_children[at])]
            listed = slice(nodes.code_starts[at], nodes.code_starts[at + 1])
            for code, branch in zip(nodes.codes[listed], nodes.code_branches[listed], strict=True):
                groups[branch].append(int(code))
        gap, unseen = int(nodes.gap_branch[at]), int(nodes.fallback[at])
        return Split(
            column,
            threshold=None if groups else float(nodes.threshold[at]),
            codes=tuple(map(tuple, groups)),
            gap_branch=None if gap == SHARED else gap,
            unseen_branch=None if unseen == SHARED else unseen,
            saw_gaps=bool(nodes.gap[at] != NO_GAPS),
        )

    @property
    def prediction(self) -> str | float:
        if self.tree.classifies:
            return self.tree.schema.target.classes[int(self.tree.labels[self.index])]
        return float(self.tree.outputs[self.index, 0])

    @property
    def probabilities(self) -> dict[str, float]:
        """By class. Empty in regression."""
        return dict(zip(self._classes, self.tree.outputs[self.index].tolist(), strict=False))

    @property
    def weight(self) -> float:
        """The training rows that reach the node, weighted."""
        return float(self.tree.nodes.weight[self.index])

    @property
    def counts(self) -> dict[str, float]:
        """Training weight by class. Empty in regression."""
        return dict(zip(self._classes, self.tree.nodes.stats[self.index].tolist(), strict=False))

    @property
    def sse(self) -> float | None:
        """The training rows' squared error about their mean. None in classification."""
        return None if self.tree.classifies else float(self.tree.nodes.stats[self.index, 1])

    def walk(self) -> Iterator["Node"]:
        """This node and its descendants, depth first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.tree.schema.target.classes
