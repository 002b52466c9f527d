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
from treeprune.settings.fields import Loss
from treeprune.settings.run import Settings
from treeprune.support import progress
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model
from treeprune.tree.scores import pooled, row_losses, score
from treeprune.workflows.runs import Procedure, Trainer
from treeprune.workflows.training import TrainingTable


class Estimate(NamedTuple):
    """A procedure's score over the folds, and the losses by which to compare it with another."""

    score: Score
    # The mean in each fold or, if folds are few because the table is large, each block's total.
    losses: Floats
    # The ratio of those two parts' sizes, where losses are correlated through their training rows.
    test_to_train: float


def cross_validate(
    procedures: list[Procedure], data: Dataset, settings: Settings, usual: int,
    validation: Dataset | None = None, variants: Callable[[Model], list[Model]] = lambda t: [t],
) -> list[Estimate]:  # fmt: skip
    """Run each procedure afresh on every fold, and score each of its tree's variants.

    There are no estimates if rows run short.
    """
    sampling, resampler, repeats = settings.sampling, Resampler(data), settings.repeats
    asked = sampling.folds or (usual if repeats > 1 else None)
    seeds = range(sampling.seed, sampling.seed + repeats)
    folds = [fold for seed in seeds for fold in resampler.folds_for(asked, usual, seed)]
    by_fold: list[list[tuple[Score, Floats]]] = []
    is_partial = not asked and resampler.is_large
    with quiet():
        for fold in progress.steps("Cross-validating", folds):
            train, test = map(data.take, fold)
            held = min(share_of(len(train), sampling.validation_fraction), len(train) - 1)
            holdout = Holdout(held, 0, sampling.seed)
            trainer = Trainer(TrainingTable(train), holdout, settings, validation=validation)
            blocks = resampler.blocks_of(fold.held_out) if is_partial else None
            by_fold.append([])
            for run in trainer.run_all(procedures):
                rows = recode(test, run.tree.schema)
                by_fold[-1] += [
                    (score(tree, rows), _losses(tree, rows, run.loss, blocks))
                    for tree in variants(run.tree)
                ]
    if is_partial and folds:
        data = data.take(np.concatenate([fold.held_out for fold in folds]))
    test_to_train = 0.0 if is_partial else 1 / max(len(folds) // repeats - 1, 1)
    results = (zip(*own, strict=True) for own in zip(*by_fold, strict=True))
    return [
        Estimate(pooled(list(scores), data, repeats), np.concatenate(losses), test_to_train)
        for scores, losses in results
    ]


def _losses(tree: Model, rows: Dataset, loss: Loss, blocks: Ints | None) -> Floats:
    """Total the losses of each block or, without blocks, give their mean."""
    losses = row_losses(tree, rows, loss)
    if blocks is None:
        return losses.sum(keepdims=True) / rows.weights.sum()
    return np.bincount(blocks, losses).astype(np.float64)
