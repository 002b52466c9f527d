"""A random forest. Each tree is used as it is grown and then dropped, so memory stays small."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.distilled.ensemble import RandomColumns, some_rows
from treeprune.growing.distilled.families import FAMILIES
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


@dataclass(frozen=True)
class Votes:
    on_lessons: Floats
    # For each real row, the mean of the trees that did not grow from it. NaN if all did.
    out_of_bag: Floats
    importance: Floats


def random_trees(
    table: Presorted, recipe: Recipe, count: int, random: np.random.Generator
) -> Trees:
    """Grow trees, each with the rows that it grew from."""
    data, n_columns = table.data, len(table.columns)
    row, coarseness = float(data.weights.mean()), max(len(data) / _FINE_ROWS, 1)
    family = FAMILIES[data.schema.task]
    min_leaf, chance = family.leaf_rows * row, family.column_chance(n_columns)
    recipe = Recipe(
        "cart", recipe.criterion, recipe.missing, None, min_leaf, coarseness * row,
        guard_levels=recipe.guard_levels,
    )  # fmt: skip
    samples = [Sample.of(data, some_rows(table, family.row_share, random)) for _ in range(count)]
    trees = grow_trees(samples, RandomColumns(table, recipe, chance, random))
    for nodes, sample in zip(trees, samples, strict=True):
        yield Model(data.schema, nodes, recipe), sample.rows


def votes(trees: Trees, data: Dataset, checked: Ints, lessons: Floats, advance: Advance) -> Votes:
    """Average the trees' outputs on the lessons, and on the `checked` rows of the data."""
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
        return Votes(on_lessons / count, out_of_bag / voters[:, None], importance)
