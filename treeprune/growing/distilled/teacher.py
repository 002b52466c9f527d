"""The lessons: mixed rows, labelled by an ensemble as far as they can be trusted."""

from dataclasses import dataclass, replace
from functools import partial
from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import Fold, Resampler
from treeprune.growing.distilled.boosting import boosted
from treeprune.growing.distilled.effort import Effort
from treeprune.growing.distilled.ensemble import Answers, Course, Exam
from treeprune.growing.distilled.families import Family, family_for
from treeprune.growing.distilled.forest import random_trees, votes
from treeprune.growing.distilled.mixing import by_weight, mixed_rows
from treeprune.growing.distilled.smooth import smoothed
from treeprune.support.arrays import Floats, Ints
from treeprune.support.progress import Advance
from treeprune.tree.history import Recipe

_NEIGHBOUR_TREES = 8
# A large table gets a few lessons for each row, within two limits.
_LEAST_PER_ROW, _MOST_LESSONS, _MOST_CELLS = 4, 300_000, 6_000_000
_FOLDS = 3
# How firmly the members' shares are held to the family's, as a multiple of a row's noise.
_FIRMNESS = 30


@dataclass(frozen=True)
class Lessons:
    values: Floats
    # Lessons by classes, or one column of values.
    outputs: Floats
    importance: Floats
    # Real rows, and the teacher's outputs for them from models that did not see them.
    unseen: Dataset
    out_of_bag: Floats
    family: Family


def teach(data: Dataset, recipe: Recipe, effort: Effort, advance: Advance) -> Lessons:
    """Make the lessons, and label them."""
    random = np.random.default_rng(recipe.seed)
    if effort.sample_rows:
        data = data.take(np.sort(random.permutation(len(data))[: effort.sample_rows]))
    family = family_for(data, recipe.loss)
    course_on = partial(Course, family=family, recipe=recipe, effort=effort, random=random)
    course = course_on(data)
    values = _lesson_rows(course)
    members, importance, checked = _members(course, values, advance)
    said = np.array([answers.out_of_bag for answers, _ in members])
    if data.times is not None and (folds := _folds(course, course.resampler)):
        # Out-of-bag rows lie among the others in time, so earlier teachers sit the exam instead.
        earlier, checked = [], np.concatenate([fold.held_out for fold in folds])
        for train, later in (map(data.take, fold) for fold in folds):
            own = _members(course_on(train), later.values, lambda amount: None)[0]
            earlier.append([answers.on_lessons for answers, _ in own])
        said = np.concatenate(earlier, axis=1)
    judged = ~np.isnan(said[0, :, 0])
    unseen, said = data.take(checked[judged]), said[:, judged]
    truth = family.truth(unseen).T
    shares = _shares(said, truth, family.weights(unseen), np.array([share for _, share in members]))
    predicted = np.einsum("m,mrk->rk", shares, said)
    outputs = sum(s * answers.on_lessons for s, (answers, _) in zip(shares, members, strict=True))
    blocks, prior = course.resampler.blocks_of(checked[judged]), family.mean(data)
    trust = _trust(predicted, truth, family.weights(unseen), blocks, data.exposures is not None)
    return Lessons(values, prior + trust * (outputs - prior), importance, unseen, predicted, family)


def _lesson_rows(course: Course) -> Floats:
    """Mix new rows, unless the sample of a large table has real ones enough."""
    data, effort, random = course.data, course.effort, course.random
    if data.schema.target.exposure:  # a lesson then stands for a unit of it
        data = replace(data, row_weights=course.family.weights(data))
    cells = max(len(data.values), data.schema.n_classes // 4)
    most = min(_MOST_LESSONS, max(_MOST_CELLS // cells, 5000))
    wanted = effort.sample_rows or max(effort.enough_lessons, _LEAST_PER_ROW * len(data))
    count = min(effort.lessons_per_row * len(data), wanted, most)
    if effort.sample_rows and count <= len(data):
        return data.values.take(by_weight(data.weights, count, random), axis=1)
    guides = (tree.nodes for tree, _ in random_trees(course, _NEIGHBOUR_TREES))
    return mixed_rows(data, guides, count, effort.swap_chance, random)


def _members(
    course: Course, lessons: Floats, advance: Advance
) -> tuple[list[tuple[Answers, float]], Floats, Ints]:
    """Give each member's answers and usual share, the columns' importance and the checked rows."""
    everything = Fold(np.arange(len(course.data)), np.empty(0, np.int64))
    exam = Exam(lessons, _folds(course, course.resampler.without_time()) or [everything])
    forest, importance = votes(course, exam, advance)
    forest_share, boosting_share, smooth_share = course.family.shares
    members = [(forest, forest_share)]
    if boosting_share and course.effort.boosting_rounds:
        members.append((boosted(course, exam, advance), boosting_share))
    if course.effort.smooth:
        members.append((smoothed(course, exam, importance), smooth_share))
    return members, importance, exam.checked


def _folds(course: Course, resampler: Resampler) -> list[Fold]:
    """Deal the rows into a few folds or, if they are many, hold out one of enough rows."""
    rows, enough, seed = len(course.data), course.effort.checked_rows, course.recipe.seed
    if rows <= enough:
        return resampler.folds(_FOLDS, seed)
    return list(filter(None, [resampler.fold(max(rows // enough, 5), seed)]))


def _shares(said: Floats, truth: Floats, weights: Floats, usual: Floats) -> Floats:
    """Stack the members: move their usual shares towards those of least out-of-bag error."""
    usual = usual / usual.sum()
    errors = (said - truth) / (abs(said - truth).max(initial=0) or 1)
    products = np.einsum("mrk,nrk,r->mn", errors, errors, weights / (weights.sum() or 1))
    firmness = _FIRMNESS * products.diagonal().min() / max(len(weights), 1)
    # With three members at most, a grid is plainer than a solver, and repeats exactly.
    steps = np.indices((21,) * len(usual)).reshape(len(usual), -1).T
    grid = steps[steps.sum(axis=1) == 20] / 20
    costs = np.einsum("gm,mn,gn->g", grid, products, grid) + firmness * np.sum(
        (grid - usual) ** 2, axis=1
    )
    return grid[np.argmin(costs)]


def _trust(
    predicted: Floats, truth: Floats, weights: Floats, blocks: Ints, are_rates: bool
) -> float:
    """Judge how much of the teacher's departure from the prior to keep: from 0, on noise, to 1.

    It is the slope of the truth on the out-of-bag predictions, a little raised because those come
    from few trees. It fades to 0 as its t statistic falls from 3 to 1.5.
    """
    if not weights.any():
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
    # The rows of a block that agree with one another are no more evidence than one of them.
    by_row = weights * np.sum(said / scale * (was / scale), axis=1) - weights * agreement
    repetition = max(np.sum(np.bincount(blocks, by_row) ** 2) / (by_row @ by_row or 1), 1)
    t = sqrt(explained / (1 - explained) / (weights @ weights) / repetition)
    if are_rates:  # those of small exposures vary wildly, which their weights make up for
        t = agreement / sqrt(by_row @ by_row * repetition or 1)
    return min(1.25 * agreement / power, 1) * min(max(t / 1.5 - 1, 0), 1)
