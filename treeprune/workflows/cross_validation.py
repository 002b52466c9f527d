"""Scores whole procedures on rows that they never see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Holdout, share_of
from treeprune.data.preprocessing import recode
from treeprune.data.resampling import Resampler
from treeprune.errors import notices, quiet
from treeprune.outcomes.scores import Score
from treeprune.settings.run import Settings
from treeprune.support import progress
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.scores import pooled, row_losses, score
from treeprune.workflows.runs import Procedure, Trainer
from treeprune.workflows.training import TrainingTable

# The few folds of a large table are cut into about this many portions, to test differences on.
_PORTIONS = 10


class Estimate(NamedTuple):
    """A procedure's score on the rows that folds held out, and losses to compare it by."""

    score: Score
    rows: Dataset
    # The mean loss in each fold or portion, and the ratio of its rows to those that trained.
    losses: Floats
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
    if not folds:
        return []
    scored = data.take(np.unique(np.concatenate([fold.held_out for fold in folds])))
    count, test_to_train = 1, 1 / max(len(folds) // repeats - 1, 1)
    if not asked and len(folds) < usual and resampler.is_large:
        count = _PORTIONS // len(folds)
        test_to_train = len(folds[0].held_out) / len(folds[0].train) / count
        notices.info(
            f"As the table is large, scores come from {len(scored):,} held-out rows. "
            f"{option('folds', usual)} runs every fold."
        )
    by_fold: list[list[tuple[Score, Floats]]] = []
    with quiet():
        for fold in progress.steps("Cross-validating", folds):
            train, test = map(data.take, fold)
            held = min(share_of(len(train), sampling.validation_fraction), len(train) - 1)
            holdout = Holdout(held, 0, sampling.seed)
            trainer = Trainer(TrainingTable(train), holdout, settings, validation=validation)
            portions, each = resampler.portions(fold.held_out, count), test.weights.sum() / count
            by_fold.append([])
            for run in trainer.run_all(procedures):
                rows = recode(test, run.tree.schema)
                for tree in variants(run.tree):
                    losses = np.bincount(portions, row_losses(tree, rows, run.loss), count)
                    by_fold[-1].append((score(tree, rows), losses / each))
    results = (zip(*own, strict=True) for own in zip(*by_fold, strict=True))
    return [
        Estimate(pooled(list(scores), scored, repeats), scored, np.hstack(losses), test_to_train)
        for scores, losses in results
    ]
