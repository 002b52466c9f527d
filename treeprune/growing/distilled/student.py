"""Growing the tree that imitates the teacher, and choosing its size."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema
from treeprune.growing.distilled.lookahead import LookAhead, PricedSplitter
from treeprune.growing.distilled.objectives import objective_for
from treeprune.growing.distilled.teacher import Lessons
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import Nodes
from treeprune.tree.subtrees import allot_leaves, breakpoints, weakest_links

# The student sees only the teacher's most important columns.
_COLUMNS = 24


class Student:
    """Grows and prunes a tree on the lessons."""

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe, least_lessons: int) -> None:
        self.objective = objective = objective_for(data, lessons, recipe)
        self.least_price = max(objective.size_price / len(data), objective.leaf_price)
        self.columns = np.sort(np.argsort(-lessons.importance, kind="stable")[:_COLUMNS])
        seen = Schema(objective.target, tuple(data.schema.columns[at] for at in self.columns))
        values = lessons.values[self.columns][:, objective.lesson_of]
        self.table = Presorted(Dataset(seen, values, objective.targets, objective.weights))
        min_leaf = recipe.min_leaf * float(objective.weights.sum() / data.weights.sum())
        min_split = least_lessons * float(objective.weights.sum()) / len(lessons.outputs)
        self.recipe = replace(
            recipe,
            criterion=objective.criterion,
            min_leaf=min_leaf,
            min_split=min_split,
            min_gain=0,
        )

    @cached_property
    def greedy(self) -> Nodes:
        """The tree of every split that could pay for its leaves."""
        return self._grown(
            PricedSplitter(self.table, self.recipe, self.objective, self.least_price)
        )

    def grow(self, tries: int) -> Nodes:
        """Grow a tree a little too large. The greedy one tells look-ahead what a leaf costs."""
        nodes, objective = self.greedy, self.objective
        if tries < 2 or not objective.looks_ahead or len(nodes) == 1:
            return nodes
        if most := self.recipe.max_leaves:
            strengths = np.sort(weakest_links(nodes, objective.losses(nodes)))
            price = max(float(strengths[-min(most, len(nodes))]), self.least_price)
        else:
            price = (
                objective.size_price / max(self.pruned(nodes).n_leaves, 4) + objective.leaf_price
            )
        return self._grown(LookAhead(self.table, self.recipe, objective, price, tries))

    def pruned(self, nodes: Nodes, most: int | None = None) -> Nodes:
        """Prune to a limit on leaves or, with none, to the size that is worth its price."""
        merging = self.objective.merging_losses(nodes) + self.objective.leaf_price
        if most:
            return nodes.collapse(allot_leaves(nodes, merging, most) == 1, "fit")
        strength = weakest_links(nodes, merging)
        steps = breakpoints(strength)
        best = np.argmin(self.objective.path_costs(nodes, strength, steps))
        return nodes.collapse(strength <= steps[best], "fit")

    def _grown(self, splitter: Splitter) -> Nodes:
        nodes = next(grow_trees([Sample.of(self.table.data)], splitter))
        return nodes.replace(column=np.append(self.columns, -1).astype(np.int32)[nodes.column])
