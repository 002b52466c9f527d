"""The tree: a schema, nodes, and what each node predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from treeprune.data.schema import Schema
from treeprune.errors import InputError
from treeprune.outcomes import kind_of
from treeprune.outcomes.base import Outcome
from treeprune.settings.edits import Edit
from treeprune.settings.fields import Task
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.history import Recipe, Step, Training
from treeprune.tree.monotone import in_order
from treeprune.tree.nodes import Nodes, leaf_reasons
from treeprune.tree.splits import Split, splits_of

Kind = TypeVar("Kind", bound=Outcome)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable decision tree. Pruning makes a new one."""

    schema: Schema
    nodes: Nodes
    recipe: Recipe
    training: Training | None = None
    steps: tuple[Step, ...] = ()
    # What `edit` was asked to do, and the ids of the nodes whose splits it set.
    edits: tuple[Edit, ...] = ()
    fixed: tuple[int, ...] = ()

    def __repr__(self) -> str:
        return (
            f"<{self.recipe.algorithm} tree for {self.schema.target.name!r}: "
            f"depth {self.depth}, {self.n_nodes:,} nodes, {self.n_leaves:,} leaves>"
        )

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def root(self) -> "Node":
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

    def node(self, node_id: int) -> "Node":
        """Find the node with this id. Ids survive pruning."""
        found = np.flatnonzero(self.nodes.ids == node_id)
        if not len(found):
            raise InputError(f"The tree has no node {node_id}. `treeprune show` gives the ids.")
        return Node(self, int(found[0]))

    def walk(self) -> Iterator["Node"]:
        """Visit every node, depth first."""
        return self.root.walk()

    @cached_property
    def used_columns(self) -> list[int]:
        return sorted(set(self.nodes.column[~self.nodes.is_leaf].tolist()))

    @cached_property
    def asks_only_numbers(self) -> bool:
        """Whether plain numbers are all that a prediction needs of a row."""
        used = (self.schema.columns[at] for at in self.used_columns)
        are_plain = all(column.kind == "number" and not column.percent for column in used)
        return are_plain and self.schema.target.exposure is None

    @cached_property
    def spans(self) -> Floats:
        """Each used column's least, greatest and median training value, where they are known."""
        known = self.training.profiles if self.training else ()
        used = [known[at] for at in self.used_columns] if known else []
        return np.array([(own.low, own.high, own.median) for own in used]).reshape(-1, 3).T

    @cached_property
    def protected(self) -> Mask:
        """The splits that pruning must keep: those set by hand, and those that lead to them."""
        nodes = self.nodes
        if not self.fixed:
            return np.zeros(len(nodes), bool)
        return nodes.sum_up(np.isin(nodes.ids, self.fixed) & ~nodes.is_leaf) > 0

    @cached_property
    def outcome(self) -> Outcome:
        """The nodes' statistics, with the leaves' outputs in order along any monotone columns."""
        counted = self.counted
        if not self.schema.is_monotone:
            return counted
        own = counted.outputs[:, -1]
        if np.array_equal(own, ordered := in_order(self.schema, self.nodes, own)):
            return counted
        outputs = [1 - ordered, ordered] if self.schema.n_classes else [ordered]
        return replace(counted, estimates=np.column_stack(outputs))

    @cached_property
    def counted(self) -> Outcome:
        nodes, target = self.nodes, self.schema.target
        return kind_of(self.schema, nodes.stats[0])(
            target,
            self.recipe.criterion,
            nodes.parent,
            nodes.weight,
            nodes.stats,
            nodes.estimates,
            nodes.follow_up,
        )

    def outcome_as(self, kind: type[Kind]) -> Kind:
        """Give the outcome to code that works on one kind alone."""
        assert isinstance(self.outcome, kind)
        return self.outcome

    def splits(self, indices: Ints | None = None) -> dict[int, Split]:
        """Read the splits of these inner nodes, or of all, by index."""
        indices = np.flatnonzero(~self.nodes.is_leaf) if indices is None else indices
        return splits_of(self.schema, self.nodes, indices)

    def gains(self) -> Floats:
        """Work out the fall in weighted impurity at each split."""
        impurity, nodes = self.outcome.impurities(), self.nodes
        return np.where(nodes.is_leaf, 0, np.maximum(impurity - nodes.sum_children(impurity), 0))

    def with_target(self, **changes: Any) -> Self:
        return replace(self, schema=self.schema.with_target(**changes))

    def with_nodes(self, nodes: Nodes) -> Self:
        return replace(self, nodes=nodes)

    def collapse(self, cut: Mask, reason: str) -> Self:
        return self.with_nodes(self.nodes.collapse(cut, reason))


@dataclass(frozen=True, slots=True)
class Node:
    tree: Model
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
        return leaf_reasons()[self.tree.nodes.reason[self.index]] or None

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
        return None if self.is_leaf else self.tree.splits(np.array([self.index]))[self.index]

    @property
    def prediction(self) -> str | float:
        outcome = self.tree.outcome
        return outcome.named(outcome.decisions[[self.index]])[0]

    @property
    def weight(self) -> float:
        """The training rows that reach the node, weighted."""
        return float(self.tree.nodes.weight[self.index])

    @property
    def probabilities(self) -> dict[str, float]:
        """By class. Empty without classes."""
        return dict(
            zip(self.tree.schema.target.classes, self._figure("probabilities") or (), strict=True)
        )

    @property
    def counts(self) -> dict[str, float]:
        """The training weight by class. Empty without classes."""
        return dict(zip(self.tree.schema.target.classes, self._figure("counts") or (), strict=True))

    @property
    def sse(self) -> float | None:
        """The training rows' squared error about their mean, in regression."""
        return self._figure("sse")

    def _figure(self, name: str) -> Any:
        return self.tree.outcome.described(np.array([self.index])).get(name, [None])[0]

    def walk(self) -> Iterator["Node"]:
        """Visit this node and its descendants, depth first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))
