"""Stand-in targets whose mean is a quantile of the real ones, so that the usual teacher serves."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.growing.distilled.effort import Effort
from treeprune.growing.distilled.ensemble import Course
from treeprune.growing.distilled.families import Family
from treeprune.growing.distilled.forest import random_trees
from treeprune.outcomes.quantiles import quantile_of
from treeprune.tree.history import Recipe
from treeprune.tree.routing import add_outputs

_PILOT_TREES = 20
# A pilot's leaf expects this many rows on the thinner side of its quantile.
_TAIL_ROWS = 5


def as_regression(data: Dataset, recipe: Recipe, effort: Effort) -> tuple[Dataset, Recipe]:
    """Give each row a pilot forest's out-of-bag quantile, and one Newton step from it."""
    quantile, family = data.schema.target.quantile or 0.5, Family()
    tail = min(quantile, 1 - quantile)
    family.leaf_rows, family.row_share = round(_TAIL_ROWS / tail), 0.5
    course = Course(data, family, recipe, effort, np.random.default_rng(recipe.seed))
    # The quantile of all the rows has a small vote, for any row that every tree saw.
    votes = np.full(len(data), 1e-6)
    sums = votes[:, None] * quantile_of(data.targets, data.weights, quantile)
    for tree, rows in random_trees(course, _PILOT_TREES):
        unseen = np.ones(len(data))
        unseen[rows] = 0
        add_outputs(tree.nodes, tree.outcome.outputs, data.values, sums, unseen)
        votes += unseen
    pilot = sums[:, 0] / votes
    # The spread of the misses around their own quantile tells how dense they are there.
    misses = data.targets - pilot
    low, high = (quantile_of(misses, data.weights, quantile + side * tail / 2) for side in (-1, 1))
    step = (quantile - (misses <= 0)) * (high - low) / tail
    schema = data.schema.with_target(task="regression", quantile=None)
    return replace(data, schema=schema, targets=pilot + step), structs.replace(
        recipe, criterion="sse"
    )
