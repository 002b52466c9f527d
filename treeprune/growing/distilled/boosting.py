"""Gradient boosting, which catches the additive effects that a forest blurs."""

import numpy as np

from treeprune.growing.distilled.ensemble import Answers, Course, Exam, RandomColumns
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Sample
from treeprune.outcomes.numbers import MEAN
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe
from treeprune.tree.routing import add_outputs, descend

_ROW_SHARE, _COLUMN_CHANCE, _MIN_LEAF = 0.7, 0.4, 5
# Rows' worth of zero residuals, which damp each leaf.
_DAMPING = 4


def boosted(course: Course, exam: Exam, advance: Advance) -> Answers:
    """Boost a model on each fold, side by side, and average them. Each has one score."""
    family, effort, data = course.family, course.effort, course.data
    weights, telling = (own / own.mean() for own in (data.weights, family.weights(data)))
    units = telling / weights
    recipe = Recipe(
        "cart", "sse", "direction", family.boosting_depth + effort.extra_depth, _MIN_LEAF
    )
    splitter = RandomColumns(course.table, recipe, _COLUMN_CHANCE, course.random)
    splitter.emphasis = weights
    (truth,), (start,) = (
        family.modelled(family.truth(data)),
        family.link(family.modelled(family.mean(data))),
    )
    scores = np.full((len(exam.folds), len(data)), start)
    on_lessons = np.full((exam.lessons.shape[1], 1), start)
    for _ in range(effort.boosting_rounds):
        drawn = course.some_rows(_ROW_SHARE)
        rows = [
            fold.train[drawn[fold.train]] if drawn[fold.train].any() else fold.train
            for fold in exam.folds
        ]
        outputs = [family.inverse_link(own[at]) for own, at in zip(scores, rows, strict=True)]
        samples = [
            Sample(at, weights[at], (truth[at] - said) * units[at])
            for at, said in zip(rows, outputs, strict=True)
        ]
        for k, nodes in enumerate(grow_trees(samples, splitter)):
            leaves, variances = descend(nodes, data.values), family.variances(outputs[k])
            curvature = np.bincount(leaves[rows[k]], telling[rows[k]] * variances, len(nodes))
            damping = _DAMPING * family.variance
            step = (
                effort.boosting_rate * nodes.weight * nodes.stats[:, MEAN] / (curvature + damping)
            )
            step = step.clip(-family.longest_step, family.longest_step)
            scores[k] += step[leaves]
            add_outputs(nodes, step[:, None] / len(scores), exam.lessons, on_lessons)
        advance(1)
    unseen = np.concatenate([own[f.held_out] for own, f in zip(scores, exam.folds, strict=True)])
    return Answers(
        *(family.completed(family.inverse_link(s)).T for s in (on_lessons.T, unseen[None]))
    )
