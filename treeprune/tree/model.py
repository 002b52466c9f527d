"""The tree: a schema, nodes, and what each node predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from treeprune.data.schema import Schema, Target
from treeprune.errors import InputError
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.history import Recipe, Step, Training
from treeprune.tree.nodes import Nodes
from treeprune.tree.view import Node

# Classes whose chances or costs differ by less than this share are tied.
TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable decision tree. Pruning makes a new one."""

    schema: Schema
    nodes: Nodes
    recipe: Recipe
    training: Training | None = None
    steps: tuple[Step, ...] = ()
    # The rows that it grew from, while they are still at hand. Never saved.
    memory: Any = field(default=None)

    def __repr__(self) -> str:
        return (
            f"<{self.recipe.algorithm} tree for {self.schema.target.name!r}: "
            f"depth {self.depth}, {self.n_nodes:,} nodes, {self.n_leaves:,} leaves>"
        )

    @property
    def task(self) -> str:
        return self.schema.task

    @property
    def classifies(self) -> bool:
        return self.schema.n_classes > 0

    @property
    def root(self) -> Node:
        return Node(self, 0)

    @property
    def depth(self) -> int:
        return int(self.nodes.depth[-1])

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_leaves(self) -> int:
        return self.nodes.n_leaves

    def node(self, node_id: int) -> Node:
        """The node with this id. Ids survive pruning."""
        found = np.flatnonzero(self.nodes.ids == node_id)
        if not len(found):
            raise InputError(f"The tree has no node {node_id}. `treeprune show` gives the ids.")
        return Node(self, int(found[0]))

    def walk(self) -> Iterator[Node]:
        """Every node, depth first."""
        return self.root.walk()

    @cached_property
    def used_columns(self) -> list[int]:
        return sorted(set(self.nodes.column[~self.nodes.is_leaf].tolist()))

    @cached_property
    def outputs(self) -> Floats:
        """Each node's class probabilities or, in one column, its value."""
        nodes = self.nodes
        if nodes.estimates is not None:
            return nodes.estimates
        empty = nodes.weight == 0
        if self.classifies:
            outputs = nodes.stats / np.where(empty, 1, nodes.weight)[:, None]
        else:
            outputs = nodes.stats[:, :1].copy()
        outputs[empty] = outputs[nodes.parent[empty]]
        return outputs

    @cached_property
    def labels(self) -> Ints:
        """The class that each node predicts."""
        return decide(self.outputs, self.schema.target)

    def with_nodes(self, nodes: Nodes) -> Self:
        return replace(self, nodes=nodes)

    def collapse(self, cut: Mask, reason: str) -> Self:
        return self.with_nodes(self.nodes.collapse(cut, reason))


def utilities(probabilities: Floats, target: Target) -> tuple[Floats, float]:
    """Each class's chance or, given costs, minus its expected cost; and how near is a tie."""
    if not target.costs:
        return probabilities, TIE
    costs = np.array(target.costs)
    return probabilities @ -costs, float(TIE * costs.max())


def decide(probabilities: Floats, target: Target) -> Ints:
    """The likeliest class or, given costs, the cheapest. The first wins a tie."""
    utility, tie = utilities(probabilities, target)
    if utility.shape[1] == 2:  # numpy is slow to reduce short rows
        return (utility[:, 1] - tie > utility[:, 0]).astype(np.int64)
    return np.asarray(np.argmax(utility >= utility.max(axis=1, keepdims=True) - tie, axis=1))
