"""Scores whole procedures on rows that they never see."""

from typing import NamedTuple

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.preprocessing import recode
from treeprune.data.resampling import Holdout, Resampler, share_of
from treeprune.errors import quiet
from treeprune.outcomes.scores import Score
from treeprune.settings.run import Settings
from treeprune.support import progress
from treeprune.support.arrays import Floats
from treeprune.tree.scores import pooled, row_losses, score
from treeprune.workflows.runs import Procedure, Trainer


class Estimate(NamedTuple):
    """A procedure's score over the folds, and its mean loss in each."""

    score: Score
    losses: Floats


def cross_validate(
    procedures: list[Procedure], data: Dataset, settings: Settings, count: int,
    validation: Dataset | None = None,
) -> list[Estimate]:  # fmt: skip
    """Run each procedure afresh on every fold. There are no estimates if rows run short."""
    sampling, resampler = settings.sampling, Resampler(data)
    seeds = range(sampling.seed, sampling.seed + settings.repeats)
    folds = [fold for seed in seeds for fold in resampler.folds(count, seed)]
    scores: list[list[Score]] = [[] for _ in procedures]
    losses = np.zeros((len(procedures), len(folds)))
    with progress.task("Cross-validating", losses.size) as advance, quiet():
        for k, fold in enumerate(folds):
            train, test = map(data.take, fold)
            held = min(share_of(len(train), sampling.validation_fraction), len(train) - 1)
            trainer = Trainer(
                train, Holdout(held, 0, sampling.seed), settings, validation=validation
            )
            for at, procedure in enumerate(procedures):
                run = trainer.run(procedure)
                tree, rows = run.tree, recode(test, run.tree.schema)
                scores[at].append(score(tree, rows))
                total = row_losses(tree, rows, run.loss).sum()
                losses[at, k] = total / (scores[at][k].weight or 1)
                advance(1)
    by_procedure = zip(scores, losses, strict=True) if folds else ()
    return [Estimate(pooled(own, data, settings.repeats), loss) for own, loss in by_procedure]
