"""Gradient boosting, which catches the smooth, additive effects that a forest blurs."""

import numpy as np

from treeprune.growing.distilled.ensemble import RandomColumns, some_rows
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.support.arrays import Floats
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.routing import add_outputs, descend

_DEPTHS, _MIN_LEAF = {"classification": 5, "regression": 4}, 5
_RATE, _ROW_SHARE, _COLUMN_CHANCE = 0.15, 0.6, 0.4
# Rows' worth of zero residuals, which damp each leaf.
_DAMPING = 4


def boosted(
    table: Presorted, truth: Floats, lessons: Floats, rounds: int, random: np.random.Generator,
    advance: Advance,
) -> Floats:  # fmt: skip
    """Outputs for the lessons. Like `truth`, they have a row for each class, or one of values."""
    data = table.data
    classifies, weights = data.schema.n_classes > 0, data.weights / data.weights.mean()
    recipe = Recipe("cart", "sse", "direction", _DEPTHS[data.schema.task], _MIN_LEAF)
    splitter = RandomColumns(table, recipe, _COLUMN_CHANCE, random)
    splitter.n_classes, splitter.unit = (
        0,
        1.0,
    )  # its trees regress on residuals, under these weights
    mean = np.average(truth, axis=1, weights=weights)[:, None]
    start = np.log(mean + 1e-9) if classifies else mean
    scores, lesson_scores = start + np.zeros(len(data)), start + np.zeros(lessons.shape[1])
    moving = range(len(truth) == 2, len(truth))  # two classes need only one score
    for _ in range(rounds):
        rows = some_rows(table, _ROW_SHARE, random)
        outputs = _softmax(scores[:, rows]) if classifies else scores[:, rows]
        samples = [Sample(rows, weights[rows], truth[k, rows] - outputs[k]) for k in moving]
        for k, nodes in zip(moving, grow_trees(samples, splitter), strict=True):
            leaves = descend(nodes, data.values)
            curvature = nodes.weight + _DAMPING
            if classifies:
                each = weights[rows] * outputs[k] * (1 - outputs[k])
                curvature = np.bincount(leaves[rows], each, len(nodes)).astype(float) + _DAMPING / 4
            step = _RATE * nodes.weight * nodes.stats[:, 0] / curvature
            scores[k] += step[leaves]
            add_outputs(nodes, step[:, None], lessons, lesson_scores[k][:, None])
        advance(1)
    return _softmax(lesson_scores) if classifies else lesson_scores


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)
