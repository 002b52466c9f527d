"""Growing the tree that imitates the teacher, and choosing its size."""

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema, Target
from treeprune.growing.distilled.lookahead import LookAhead, PricedSplitter
from treeprune.growing.distilled.teacher import Lessons
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.support.arrays import Floats
from treeprune.tree.history import Recipe
from treeprune.tree.nodes import Nodes
from treeprune.tree.routing import sums_by_node
from treeprune.tree.subtrees import allot_leaves, breakpoints, path_sums, weakest_links

# What multiplying the leaves by e must save: in errors per row, or as a share of the variance.
_SIZE_PRICES = {
    ("classification", "size"): 0.023,
    ("classification", "accuracy"): 0.001,
    ("regression", "size"): 0.036,
    ("regression", "accuracy"): 0.0135,
}
# If the root errs on fewer rows than this, the price falls in step, so rare classes get leaves.
_COMMON_ERROR = 0.25
# In classification each leaf must also save this many real rows' errors, and this many more for
# each unit of the teacher's own error rate, since a teacher learns some of the noise too.
_LEAF_PRICE, _NOISE_PRICE = 0.05, 1.25
# An ensemble hedges, so its probabilities are raised to this power.
_SHARPNESS = 3
# A lesson weighs as much as its class leads, in whole steps, which keep the entropy search fast.
_LEAD_STEPS = 8
# The student sees only the teacher's most important columns.
_COLUMNS = 24


class Student:
    """Losses are per lesson: expected errors or costs, or shares of the target's variance."""

    def __init__(self, data: Dataset, lessons: Lessons, recipe: Recipe) -> None:
        schema, self.lessons = data.schema, lessons
        self.size_price, self.leaf_price = _SIZE_PRICES[schema.task, recipe.favor], 0.0
        if schema.n_classes:
            self.risks = _risks(lessons.outputs, schema.target)
            least, next_least = np.partition(self.risks, 1, axis=1)[:, :2].T
            targets = self.risks.argmin(axis=1).astype(np.float64)
            weights = np.maximum(np.round((next_least - least) * _LEAD_STEPS), 1)
            self.size_price *= min(self.risks.mean(axis=0).min() / _COMMON_ERROR, 1)
            self.leaf_price = (_LEAF_PRICE + _NOISE_PRICE * lessons.noise) / len(data)
            # What the engine counts as a loss of 1 per lesson.
            self.unit = float(weights.sum())
        else:
            targets, weights = lessons.outputs[:, 0].copy(), np.ones(len(lessons.outputs))
            variance = float(np.cov(data.targets, aweights=data.weights, ddof=0))
            self.unit = len(targets) * (variance or 1.0)
        self.least_price = max(self.size_price / len(data), self.leaf_price)
        self.columns = np.sort(np.argsort(-lessons.importance, kind="stable")[:_COLUMNS])
        seen = Schema(
            Target(schema.target.name, schema.target.classes),
            tuple(schema.columns[at] for at in self.columns),
        )
        self.table = Presorted(Dataset(seen, lessons.values[self.columns], targets, weights))
        min_leaf = recipe.min_leaf * float(weights.sum() / data.weights.sum())
        self.recipe = replace(recipe, min_leaf=min_leaf, min_split=0, min_gain=0)

    def grow(self, tries: int) -> Nodes:
        """A tree a little larger than it should be. A greedy one first finds what a leaf costs."""
        nodes = self._grown(PricedSplitter(self.table, self.recipe, self.least_price * self.unit))
        if tries < 2 or len(nodes) == 1:
            return nodes
        if most := self.recipe.max_leaves:
            strengths = np.sort(weakest_links(nodes, self._losses(nodes)))
            price = max(float(strengths[-min(most, len(nodes))]), self.least_price)
        else:
            price = self.size_price / max(self.pruned(nodes).n_leaves, 4) + self.leaf_price
        return self._grown(LookAhead(self.table, self.recipe, price * self.unit, tries))

    def pruned(self, nodes: Nodes) -> Nodes:
        """The best pruning within the limit on leaves or, with none, at the price of its size."""
        losses = self._losses(nodes) + self.leaf_price
        if most := self.recipe.max_leaves:
            return nodes.collapse(allot_leaves(nodes, losses, most) == 1, "fit")
        strength = weakest_links(nodes, losses)
        steps = breakpoints(strength)
        leaves = path_sums(nodes, strength, np.ones(len(nodes)), steps)
        best = np.argmin(
            path_sums(nodes, strength, losses, steps) + self.size_price * np.log(leaves)
        )
        return nodes.collapse(strength <= steps[best], "fit")

    def _losses(self, nodes: Nodes) -> Floats:
        """What each node would lose as a leaf."""
        values, outputs = self.lessons.values, self.lessons.outputs
        if self.table.data.schema.n_classes:
            return sums_by_node(nodes, values, self.risks).min(axis=1) / len(outputs)
        powers = np.vander(outputs[:, 0] - outputs.mean(), 3, increasing=True)
        count, total, squares = sums_by_node(nodes, values, powers).T
        return np.maximum(squares - total * (total / np.maximum(count, 1)), 0) / self.unit

    def _grown(self, splitter: Splitter) -> Nodes:
        nodes = next(grow_trees([Sample.of(self.table.data)], splitter))
        return nodes.replace(column=np.append(self.columns, -1).astype(np.int32)[nodes.column])


def _risks(probabilities: Floats, target: Target) -> Floats:
    """What predicting each class is expected to lose, where an ordinary mistake loses 1."""
    if target.costs:
        # Not sharpened, as that would move the point at which one class becomes the cheaper.
        costs = np.array(target.costs)
        costs -= costs.min(axis=1, keepdims=True)
        return probabilities @ costs / (costs.sum() / (costs.size - len(costs)) or 1)
    sharpened = probabilities**_SHARPNESS
    return 1 - sharpened / sharpened.sum(axis=1, keepdims=True)
