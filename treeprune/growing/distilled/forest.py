"""A random forest. Each tree is used as it is grown and then dropped, so memory stays small."""

from collections.abc import Iterator

import numpy as np

from treeprune.data.resampling import Resampler
from treeprune.growing.distilled.ensemble import Answers, Exam, RandomColumns, some_rows
from treeprune.growing.distilled.families import Family
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.support.arrays import Floats, Ints
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.routing import add_outputs

# On a larger table than this, the trees stop short of single rows.
_FINE_ROWS = 50_000

Trees = Iterator[tuple[Model, Ints]]


def random_trees(
    table: Presorted,
    resampler: Resampler,
    family: Family,
    recipe: Recipe,
    count: int,
    most_rows: float,
    random: np.random.Generator,
) -> Trees:
    """Grow trees, each with the rows that it grew from."""
    data = table.data
    row, coarseness = float(data.weights.mean()), max(len(data) / _FINE_ROWS, 1)
    recipe = Recipe(
        "cart", recipe.criterion, recipe.missing, None, family.leaf_rows * row, coarseness * row,
        guard_levels=recipe.guard_levels,
    )  # fmt: skip
    bags = (
        np.flatnonzero(some_rows(resampler, family.row_share, most_rows, random))
        for _ in range(count)
    )
    samples = [Sample.of(data, rows) for rows in bags]
    splitter = RandomColumns(table, recipe, family.column_chance(len(table.columns)), random)
    for nodes, sample in zip(grow_trees(samples, splitter), samples, strict=True):
        yield Model(data.schema, nodes, recipe), sample.rows


def votes(trees: Trees, exam: Exam, advance: Advance) -> tuple[Answers, Floats]:
    """Average the trees' outputs, and total each column's gains."""
    data, lessons, checked = exam.table.data, exam.lessons, exam.checked
    real, width = data.take(checked).values, data.schema.n_classes or 1
    on_lessons, out_of_bag = np.zeros((lessons.shape[1], width)), np.zeros((len(checked), width))
    importance, voters, count = np.zeros(len(real)), np.zeros(len(checked)), 0
    for tree, rows in trees:
        unseen = np.isin(checked, rows, invert=True, kind="table").astype(np.float64)
        add_outputs(tree.nodes, tree.outcome.outputs, lessons, on_lessons)
        add_outputs(tree.nodes, tree.outcome.outputs, real, out_of_bag, unseen)
        importance += np.bincount(tree.nodes.column + 1, tree.gains(), len(real) + 1)[1:]
        voters, count = voters + unseen, count + 1
        advance(1)
    with np.errstate(invalid="ignore"):
        return Answers(on_lessons / count, out_of_bag / voters[:, None]), importance
