"""Grows a tree from a table, and prunes it in the same run."""

from treeprune.data.parts import Holdout
from treeprune.errors import notices
from treeprune.pruning.chain import check_chain, within_budget
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.commands import refuse_idle
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.support.text import counted, listing
from treeprune.workflows.decision import reads_loss, with_loss
from treeprune.workflows.only_root import warn_if_only_root
from treeprune.workflows.runs import Procedure, Run, Trainer, with_recall
from treeprune.workflows.training import TrainingTable, read_training


def grow(settings: Settings, table: TrainingTable | None = None) -> Run:
    """Grow a tree on these rows, or else on the table that the settings name."""
    chain, algorithm = settings.prune, ALGORITHMS[settings.growth.algorithm]
    if not algorithm.pruned_as:
        chain = within_budget(chain, settings.pruning)
    refuse_idle(settings, chain, [algorithm.name])
    table = table or read_training(settings)
    data, is_used = table.data, reads_loss(chain) or "loss" in algorithm.options
    settings = with_loss(settings, data.schema.target, data.schema.task, data.class_totals, is_used)
    return grow_by(Procedure(settings.growth, chain), table, settings)


def grow_by(procedure: Procedure, table: TrainingTable, settings: Settings) -> Run:
    data = table.data
    check_chain(procedure.chain, data.schema.task, settings.pruning)
    holdout = Holdout.asked_for(len(data), settings.sampling)
    run = Trainer(table, holdout, settings, settings.tables, settings.sampling.folds).run(procedure)
    announce(run)
    warn_if_only_root(run, settings)
    return with_recall(run, settings)


def announce(run: Run) -> None:
    """State the defaults that shaped the tree."""
    tree, training = run.tree, run.tree.training
    assert training is not None
    held = ((part, run.parts.find(part)) for part in training.holdout.counts())
    if parts := [f"{len(rows):,} for {part}" for part, rows in held if rows]:
        how = f"seed {training.holdout.seed}" if tree.schema.target.time is None else "the latest"
        total = counted(training.fingerprint.rows, "row")
        notices.info(f"Of {total}, held out {' and '.join(parts)} ({how}).")
    if pooled := [column.name for column in tree.schema.columns if column.pooled]:
        notices.info(f"Pooled the rare levels of {listing(pooled)} (see {option('min_level')}).")
