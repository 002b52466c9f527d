"""Grows a tree from a table, and prunes it in the same run."""

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import Holdout
from treeprune.pruning.chain import check_chain, within_budget
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.commands import refuse_idle
from treeprune.settings.run import Settings
from treeprune.workflows.decision import reads_loss, with_loss, with_recall
from treeprune.workflows.only_root import warn_if_only_root
from treeprune.workflows.runs import Procedure, Run, Trainer
from treeprune.workflows.training import announce, read_training


def grow(settings: Settings) -> Run:
    chain, algorithm = settings.prune, ALGORITHMS[settings.growth.algorithm]
    if not algorithm.pruned_as:
        chain = within_budget(chain, settings.pruning)
    refuse_idle(settings, chain, [algorithm.name])
    data, is_used = read_training(settings), reads_loss(chain) or "loss" in algorithm.options
    settings = with_loss(settings, data.schema.target, data.schema.task, data.class_totals, is_used)
    return grow_by(Procedure(settings.growth, chain), data, settings)


def grow_by(procedure: Procedure, data: Dataset, settings: Settings) -> Run:
    check_chain(procedure.chain, data.schema.task, settings.pruning)
    holdout = Holdout.asked_for(len(data), settings.sampling)
    run = Trainer(data, holdout, settings, settings.tables, settings.sampling.folds).run(procedure)
    announce(run.tree)
    warn_if_only_root(run, settings)
    return with_recall(run, settings)
