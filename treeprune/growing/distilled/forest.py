"""A random forest. Each tree is used as it is grown and then dropped, so memory stays small."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.distilled.ensemble import RandomColumns, some_rows
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.support.arrays import Floats, Ints
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.losses import split_gains
from treeprune.tree.model import Model
from treeprune.tree.routing import add_outputs

# Regression trees chase outliers, so they get fewer rows and larger leaves.
_ROW_SHARES = {"classification": 0.8, "regression": 0.6}
_REGRESSION_LEAF, _REGRESSION_COLUMNS = 3, 0.25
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
    """Trees, each with the rows that it grew from."""
    data, n_columns = table.data, len(table.columns)
    row, coarseness = float(data.weights.mean()), max(len(data) / _FINE_ROWS, 1)
    if data.schema.n_classes:
        min_leaf, chance = row, (sqrt(n_columns) - 1) / n_columns
    else:
        min_leaf, chance = _REGRESSION_LEAF * row, _REGRESSION_COLUMNS
    recipe = Recipe(
        "cart", recipe.criterion, recipe.missing, None, min_leaf, coarseness * row,
        guard_levels=recipe.guard_levels,
    )  # fmt: skip
    share = _ROW_SHARES[data.schema.task]
    samples = [Sample.of(data, some_rows(table, share, random)) for _ in range(count)]
    trees = grow_trees(samples, RandomColumns(table, recipe, chance, random))
    for nodes, sample in zip(trees, samples, strict=True):
        yield Model(data.schema, nodes, recipe), sample.rows


def votes(trees: Trees, data: Dataset, checked: Ints, lessons: Floats, advance: Advance) -> Votes:
    """The trees' mean outputs on the lessons, and on the `checked` rows of the data."""
    real, width = data.take(checked).values, data.schema.n_classes or 1
    on_lessons, out_of_bag = np.zeros((lessons.shape[1], width)), np.zeros((len(checked), width))
    importance, voters, count = np.zeros(len(real)), np.zeros(len(checked)), 0
    for tree, rows in trees:
        unseen = np.isin(checked, rows, invert=True, kind="table").astype(np.float64)
        add_outputs(tree.nodes, tree.outputs, lessons, on_lessons)
        add_outputs(tree.nodes, tree.outputs, real, out_of_bag, unseen)
        importance += np.bincount(tree.nodes.column + 1, split_gains(tree), len(real) + 1)[1:]
        voters, count = voters + unseen, count + 1
        advance(1)
    with np.errstate(invalid="ignore"):
        return Votes(on_lessons / count, out_of_bag / voters[:, None], importance)
