"""Finds the best readable tree, with an estimate of its score that no tuning has seen."""

from dataclasses import replace

from msgspec import structs

from treeprune.data.resampling import Part
from treeprune.settings.algorithms import DISTILLED
from treeprune.settings.run import Settings
from treeprune.workflows.cross_validation import cross_validate
from treeprune.workflows.decision import with_loss
from treeprune.workflows.grow import grow_by
from treeprune.workflows.runs import Procedure, Run
from treeprune.workflows.training import read_training


def fit(settings: Settings) -> Run:
    """Distil a tree and, unless there are test rows, cross-validate the whole procedure."""
    data = read_training(settings, DISTILLED)
    settings = with_loss(settings, data.schema.target, data.schema.task, data.class_totals, True)
    procedure = Procedure(structs.replace(settings.growth, algorithm=DISTILLED.name))
    run = grow_by(procedure, data, settings)
    if not settings.estimate or run.parts.find(Part.TEST) is not None:
        return run
    data = data.with_target(cutoff=run.tree.schema.target.cutoff)
    estimates = cross_validate(
        [procedure], data, settings, settings.sampling.folds or DISTILLED.folds
    )
    return replace(run, cross_validated=estimates[0].score) if estimates else run
