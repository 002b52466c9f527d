"""The lessons: mixed rows, labelled by a forest and by boosting as far as they can be trusted."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.distilled.boosting import boosted
from treeprune.growing.distilled.effort import Effort
from treeprune.growing.distilled.families import FAMILIES
from treeprune.growing.distilled.forest import random_trees, votes
from treeprune.growing.distilled.mixing import mixed_rows
from treeprune.growing.presorted import Presorted
from treeprune.support.arrays import Floats
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe

_NEIGHBOUR_TREES = 8
_BOOSTING_SHARE = 0.55
# Boosting grows a tree a round for each class, which soon costs more than it adds.
_BOOSTED_CLASSES = 8
# A large table gets a few lessons for each row, within two limits.
_LEAST_PER_ROW, _MOST_LESSONS, _MOST_CELLS = 4, 300_000, 6_000_000
# About this many real rows are enough to tell whether the forest has learned anything.
_CHECKED_ROWS = 20_000


@dataclass(frozen=True)
class Lessons:
    values: Floats
    # Lessons by classes, or one column of values.
    outputs: Floats
    importance: Floats
    # Real rows, and the forest's outputs for them from the trees that did not see them.
    unseen: Dataset
    out_of_bag: Floats


def teach(data: Dataset, recipe: Recipe, effort: Effort, advance: Advance) -> Lessons:
    random, table = np.random.default_rng(recipe.seed), Presorted(data)
    n_classes = data.schema.n_classes
    count = min(
        effort.lessons_per_row * len(data),
        max(effort.enough_lessons, _LEAST_PER_ROW * len(data)),
        _MOST_LESSONS,
        max(_MOST_CELLS // max(len(data.values), n_classes // 4), 5000),
    )
    guides = (tree.nodes for tree, _ in random_trees(table, recipe, _NEIGHBOUR_TREES, random))
    values = mixed_rows(data, guides, count, effort.swap_chance, random)

    checked = np.flatnonzero(random.random(len(data)) * len(data) < _CHECKED_ROWS)
    trees = random_trees(table, recipe, effort.forest_trees, random)
    forest = votes(trees, data, checked, values, advance)
    outputs = forest.on_lessons
    if effort.boosting_rounds and n_classes <= _BOOSTED_CLASSES:
        second = boosted(table, values, effort.boosting_rounds, random, advance)
        outputs = outputs + _BOOSTING_SHARE * (second.T - outputs)
    judged = ~np.isnan(forest.out_of_bag[:, 0])
    predicted, unseen = forest.out_of_bag[judged], data.take(checked[judged])
    family = FAMILIES[data.schema.task]
    trust = _trust(predicted, family.truth(unseen).T, unseen.weights)
    prior = family.mean(data)
    return Lessons(values, prior + trust * (outputs - prior), forest.importance, unseen, predicted)


def _trust(predicted: Floats, truth: Floats, weights: Floats) -> float:
    """Judge how much of the teacher's departure from the prior to keep: from 0, on noise, to 1.

    It is the slope of the truth on the out-of-bag predictions, a little raised because those come
    from few trees. It fades to 0 as its t statistic falls from 3 to 1.5.
    """
    if not len(weights):
        return 0.0
    weights = weights / weights.sum()
    said, was = (outputs - weights @ outputs for outputs in (predicted, truth))
    scale = abs(was).max() or 1.0
    agreement, power, variation = (
        float(weights @ np.sum(one / scale * (other / scale), axis=1))
        for one, other in ((said, was), (said, said), (was, was))
    )
    if agreement <= 0:
        return 0.0
    explained = min(agreement / power * agreement / variation, 0.999)
    t = sqrt(explained / (1 - explained) / (weights @ weights))
    return min(1.25 * agreement / power, 1) * min(max(t / 1.5 - 1, 0), 1)
