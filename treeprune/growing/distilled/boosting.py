"""Gradient boosting, which catches the smooth, additive effects that a forest blurs."""

import numpy as np

from treeprune.growing.distilled.ensemble import RandomColumns, some_rows
from treeprune.growing.distilled.families import FAMILIES
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.outcomes.numbers import MEAN
from treeprune.support.arrays import Floats
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.routing import add_outputs, descend

_RATE, _ROW_SHARE, _COLUMN_CHANCE, _MIN_LEAF = 0.15, 0.6, 0.4, 5
# Rows' worth of zero residuals, which damp each leaf.
_DAMPING = 4


def boosted(
    table: Presorted, lessons: Floats, rounds: int, random: np.random.Generator,
    advance: Advance,
) -> Floats:  # fmt: skip
    """Boost trees, and give their outputs for the lessons: a row for each class, or one."""
    data = table.data
    family, weights = FAMILIES[data.schema.task], data.weights / data.weights.mean()
    recipe = Recipe("cart", "sse", "direction", family.boosting_depth, _MIN_LEAF)
    splitter = RandomColumns(table, recipe, _COLUMN_CHANCE, random)
    splitter.unit, truth = 1.0, family.truth(data)
    start = family.link(np.average(truth, axis=1, weights=weights)[:, None])
    scores, lesson_scores = start + np.zeros(len(data)), start + np.zeros(lessons.shape[1])
    moving = range(1 if len(truth) == 2 else 0, len(truth))  # two classes need only one score
    for _ in range(rounds):
        rows = some_rows(table, _ROW_SHARE, random)
        outputs = family.inverse_link(scores[:, rows])
        samples = [Sample(rows, weights[rows], truth[k, rows] - outputs[k]) for k in moving]
        for k, nodes in zip(moving, grow_trees(samples, splitter), strict=True):
            leaves = descend(nodes, data.values)
            each = family.curvatures(weights[rows], outputs[k])
            curvature = np.bincount(leaves[rows], each, len(nodes)) + _DAMPING * family.variance
            step = _RATE * nodes.weight * nodes.stats[:, MEAN] / curvature
            scores[k] += step[leaves]
            add_outputs(nodes, step[:, None], lessons, lesson_scores[k][:, None])
        advance(1)
    return family.inverse_link(lesson_scores)
