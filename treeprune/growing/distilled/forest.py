"""A random forest. Each tree is used as it is grown and then dropped, so memory stays small."""

from collections.abc import Iterator

import numpy as np

from treeprune.data.schema import MANY_LEVELS
from treeprune.growing.distilled.ensemble import Answers, Course, Exam, RandomColumns
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Sample
from treeprune.support.arrays import Floats, Ints
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.routing import add_outputs

# On a larger table than this, the trees stop short of single rows.
_FINE_ROWS = 50_000


def random_trees(course: Course, count: int) -> Iterator[tuple[Model, Ints]]:
    """Grow trees, each with the rows that it grew from."""
    data, family, given = course.data, course.family, course.recipe
    row, coarseness = float(data.weights.mean()), max(len(data) / _FINE_ROWS, 1)
    # Many levels are cut one class at a time, which entropy rates too low to pay their charge.
    is_wide = data.schema.n_classes > 2 and course.table.most_codes > MANY_LEVELS
    criterion = "gini" if is_wide else given.criterion
    recipe = Recipe(
        "cart", criterion, given.missing, None, family.leaf_rows * row, coarseness * row,
        guard_levels=given.guard_levels,
    )  # fmt: skip
    bags = (np.flatnonzero(course.some_rows(family.row_share)) for _ in range(count))
    samples = [Sample.of(data, rows) for rows in bags]
    chance = family.column_chance(len(data.values))
    splitter = RandomColumns(course.table, recipe, chance, course.random)
    for nodes, sample in zip(grow_trees(samples, splitter), samples, strict=True):
        yield Model(data.schema, nodes, recipe), sample.rows


def votes(course: Course, exam: Exam, advance: Advance) -> tuple[Answers, Floats]:
    """Average a forest's outputs, and total each column's gains."""
    data, lessons, checked = course.data, exam.lessons, exam.checked
    count = course.effort.forest_trees
    real, width = data.take(checked).values, data.schema.n_classes or 1
    on_lessons, out_of_bag = np.zeros((lessons.shape[1], width)), np.zeros((len(checked), width))
    importance, voters = np.zeros(len(real)), np.zeros(len(checked))
    for tree, rows in random_trees(course, count):
        unseen = np.isin(checked, rows, invert=True, kind="table").astype(np.float64)
        add_outputs(tree.nodes, tree.outcome.outputs, lessons, on_lessons)
        add_outputs(tree.nodes, tree.outcome.outputs, real, out_of_bag, unseen)
        importance += np.bincount(tree.nodes.column + 1, tree.gains(), len(real) + 1)[1:]
        voters += unseen
        advance(1)
    with np.errstate(invalid="ignore"):
        return Answers(on_lessons / count, out_of_bag / voters[:, None]), importance
