"""Growing the tree that imitates the teacher, and choosing its size."""

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema, Target
from treeprune.growing.distilled.lookahead import LookAhead, PricedSplitter
from treeprune.growing.distilled.objectives import OBJECTIVES
from treeprune.growing.distilled.teacher import Lessons
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import Nodes
from treeprune.tree.subtrees import allot_leaves, breakpoints, path_sums, weakest_links

# The student sees only the teacher's most important columns.
_COLUMNS = 24


class Student:
    """Grows and prunes a tree on the lessons."""

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        schema = data.schema
        self.objective = objective = OBJECTIVES[schema.task](data, lessons, recipe.favor)
        self.least_price = max(objective.size_price / len(data), objective.leaf_price)
        targets, weights = objective.targets, objective.weights
        self.columns = np.sort(np.argsort(-lessons.importance, kind="stable")[:_COLUMNS])
        seen = Schema(
            Target(schema.target.name, schema.target.classes),
            tuple(schema.columns[at] for at in self.columns),
        )
        self.table = Presorted(Dataset(seen, lessons.values[self.columns], targets, weights))
        min_leaf = recipe.min_leaf * float(weights.sum() / data.weights.sum())
        self.recipe = replace(recipe, min_leaf=min_leaf, min_split=0, min_gain=0)

    def grow(self, tries: int) -> Nodes:
        """Grow a tree a little too large. A greedy one first finds what a leaf costs."""
        nodes = self._grown(
            PricedSplitter(self.table, self.recipe, self.objective, self.least_price)
        )
        if tries < 2 or len(nodes) == 1:
            return nodes
        if most := self.recipe.max_leaves:
            strengths = np.sort(weakest_links(nodes, self.objective.losses(nodes)))
            price = max(float(strengths[-min(most, len(nodes))]), self.least_price)
        else:
            price = (
                self.objective.size_price / max(self.pruned(nodes).n_leaves, 4)
                + self.objective.leaf_price
            )
        return self._grown(LookAhead(self.table, self.recipe, self.objective, price, tries))

    def pruned(self, nodes: Nodes) -> Nodes:
        """Prune to the limit on leaves or, with none, to the size that is worth its price."""
        losses = self.objective.losses(nodes) + self.objective.leaf_price
        if most := self.recipe.max_leaves:
            return nodes.collapse(allot_leaves(nodes, losses, most) == 1, "fit")
        strength = weakest_links(nodes, losses)
        steps = breakpoints(strength)
        leaves = path_sums(nodes, strength, np.ones(len(nodes)), steps)
        best = np.argmin(
            path_sums(nodes, strength, losses, steps) + self.objective.size_price * np.log(leaves)
        )
        return nodes.collapse(strength <= steps[best], "fit")

    def _grown(self, splitter: Splitter) -> Nodes:
        nodes = next(grow_trees([Sample.of(self.table.data)], splitter))
        return nodes.replace(column=np.append(self.columns, -1).astype(np.int32)[nodes.column])
