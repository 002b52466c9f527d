"""The steps of distillation in order, and the return to the real rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.errors import notices
from treeprune.growing.distilled.challenger import challenger
from treeprune.growing.distilled.effort import EFFORTS, MOST_SAMPLED_LEAVES, Effort, sampled_effort
from treeprune.growing.distilled.student import Student
from treeprune.growing.distilled.surrogate import as_regression
from treeprune.growing.distilled.teacher import Lessons, teach
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.outcomes.base import Predictions
from treeprune.outcomes.quantiles import LOSS
from treeprune.outcomes.scores import Score
from treeprune.support import progress
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.nodes import STOPS, Nodes
from treeprune.tree.routing import sums_by_node
from treeprune.tree.scores import recounted
from treeprune.tree.thresholds import readable


def grow_each(data: Dataset, recipe: Recipe, subsets: list[Ints]) -> Iterator[Model]:
    return (distil(data.take(Sample.of(data, rows).rows), recipe) for rows in subsets)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distilled(Model):
    """A tree fresh from distillation, which still knows what else it could have been."""

    # Gives the student's tree of at most so many leaves.
    resized: Callable[[int], Model]
    # The teacher's score on real rows, from the models that did not see them.
    teacher: Score | None


def distil(data: Dataset, recipe: Recipe) -> Model:
    """Grow a small tree that imitates an ensemble. Every row must have some weight."""
    if not len(data.values) or _is_constant(data):
        root = next(grow_trees([Sample.of(data)], Splitter(Presorted(data), recipe)))
        return Model(data.schema, root, recipe)
    if recipe.favor == "size" and (effort := sampled_effort(data)):
        tree = _distilled(data, recipe, effort)
        if tree.n_leaves <= MOST_SAMPLED_LEAVES:
            notices.info(
                "As the table is large, the teacher learned from samples of it. The tree's counts "
                "are those of all the rows."
            )
            return tree
    return _distilled(data, recipe, EFFORTS[recipe.favor])


def _distilled(data: Dataset, recipe: Recipe, effort: Effort) -> Distilled:
    teaches_target = data.schema.target.quantile is None
    # The student takes about half as long as the teacher.
    with progress.task("Fitting", 1.5 * (effort.forest_trees + effort.boosting_rounds)) as advance:
        rows, rules = (data, recipe) if teaches_target else as_regression(data, recipe, effort)
        lessons = teach(replace(rows, schema=rows.schema.unconstrained()), rules, effort, advance)
        student = Student(rows, lessons, rules, effort.least_lessons)
        grown = _on_real_rows(student.grow(effort.tries), data, recipe)
    teacher_weight = effort.teacher_rows * float(data.weights.mean())

    def finished(nodes: Nodes, most: int | None) -> Model:
        tree = _renumbered(student.pruned(nodes, most), data, recipe)
        # A node's pinball loss is known only about its own quantile, so that stays.
        estimates = _estimates(tree, lessons, teacher_weight) if teaches_target else None
        return readable(tree.with_nodes(tree.nodes.replace(estimates=estimates)), data)

    def resized(most: int) -> Model:
        is_within = most <= tree.n_leaves
        return finished(grown if is_within else _on_real_rows(student.greedy, data, recipe), most)

    tree = finished(grown, recipe.max_leaves)
    if not teaches_target:  # its share of absolute errors is about half that of their squares
        student.objective.row_unit = float(grown.stats[0, LOSS] / grown.weight[0]) / 2 or 1.0
    if plain := challenger(tree, data, student.objective):
        tree = readable(_renumbered(_on_real_rows(plain, data, recipe), data, recipe), data)
    teacher = _teacher_score(tree, lessons) if teaches_target else None
    return Distilled(data.schema, tree.nodes, recipe, resized=resized, teacher=teacher)


def _is_constant(data: Dataset) -> bool:
    is_exposed = data.units > 0
    return not is_exposed.any() or not np.ptp(data.targets[is_exposed] / data.units[is_exposed])


def _renumbered(nodes: Nodes, data: Dataset, recipe: Recipe) -> Model:
    reason = np.where(nodes.is_leaf, STOPS.index("fit"), 0).astype(np.uint8)
    return Model(
        data.schema, nodes.replace(ids=np.arange(len(nodes), dtype=np.int32), reason=reason), recipe
    )


def _teacher_score(tree: Model, lessons: Lessons) -> Score | None:
    said, rows = lessons.out_of_bag, np.arange(len(lessons.unseen))
    made = Predictions(
        rows, rows, said, np.full(len(rows), tree.root.weight), tree.outcome.decide(said)
    )
    return tree.outcome.score(made, lessons.unseen, detail=False) if len(rows) else None


def _on_real_rows(nodes: Nodes, data: Dataset, recipe: Recipe) -> Nodes:
    """Count the real rows. A split that they do not support gives way to its heavier side."""
    while True:
        tree = recounted(Model(data.schema, nodes, recipe), data)
        nodes = tree.nodes
        inner = np.flatnonzero(~nodes.is_leaf)
        left, right = (nodes.weight[nodes.first_child[inner] + side] for side in (0, 1))
        lighter, both = np.minimum(left, right), left + right
        weak = (lighter == 0) | (lighter < recipe.min_leaf) | (both < recipe.min_split)
        if recipe.min_gain:
            weak |= tree.gains()[inner] < recipe.min_gain * both
        if not weak.any():
            return nodes
        source = np.arange(len(nodes))
        source[inner[weak]] = (nodes.first_child[inner] + (right > left))[weak]
        nodes = nodes.take(nodes.spliced(source)[1])


def _estimates(tree: Model, lessons: Lessons, teacher_weight: float) -> Floats:
    """Blend each node's own rows, which flatter it, with what the teacher says of it."""
    ones = np.ones((len(lessons.outputs), 1))
    taught, count = (sums_by_node(tree.nodes, lessons.values, a) for a in (lessons.outputs, ones))
    say = teacher_weight * lessons.family.say(tree.nodes)
    share = (say / (tree.nodes.weight + say))[:, None]
    return tree.counted.outputs + share * (taught / count - tree.counted.outputs)
