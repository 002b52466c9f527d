"""Scores whole procedures on rows that they never see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Holdout, share_of
from treeprune.data.preprocessing import recode
from treeprune.data.resampling import Resampler
from treeprune.errors import quiet
from treeprune.outcomes.scores import Score
from treeprune.settings.run import Settings
from treeprune.support import progress
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.scores import pooled, row_losses, score
from treeprune.workflows.runs import Procedure, Trainer
from treeprune.workflows.training import TrainingTable


class Estimate(NamedTuple):
    """A procedure's score over the folds, and its mean loss in each."""

    score: Score
    losses: Floats


def cross_validate(
    procedures: list[Procedure], data: Dataset, settings: Settings, count: int,
    validation: Dataset | None = None, variants: Callable[[Model], list[Model]] = lambda t: [t],
) -> list[Estimate]:  # fmt: skip
    """Run each procedure afresh on every fold, and score each of its tree's variants.

    There are no estimates if rows run short.
    """
    sampling, resampler = settings.sampling, Resampler(data)
    seeds = range(sampling.seed, sampling.seed + settings.repeats)
    folds = [fold for seed in seeds for fold in resampler.folds(count, seed)]
    by_fold: list[list[tuple[Score, float]]] = []
    with progress.task("Cross-validating", len(procedures) * len(folds)) as advance, quiet():
        for train, test in (map(data.take, fold) for fold in folds):
            held = min(share_of(len(train), sampling.validation_fraction), len(train) - 1)
            holdout = Holdout(held, 0, sampling.seed)
            trainer = Trainer(TrainingTable(train), holdout, settings, validation=validation)
            by_fold.append([])
            for run in map(trainer.run, procedures):
                rows = recode(test, run.tree.schema)
                by_fold[-1] += [
                    (score(tree, rows), row_losses(tree, rows, run.loss).sum() / rows.weights.sum())
                    for tree in variants(run.tree)
                ]
                advance(1)
    results = (zip(*own, strict=True) for own in zip(*by_fold, strict=True))
    return [
        Estimate(pooled(list(scores), data, settings.repeats), np.array(losses))
        for scores, losses in results
    ]
