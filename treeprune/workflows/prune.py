"""Prunes a tree that is already grown."""

from collections.abc import Mapping

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.pruning.chain import apply_chain, check_chain, within_budget
from treeprune.pruning.evidence import Evidence
from treeprune.settings.commands import refuse_idle
from treeprune.settings.fields import Names
from treeprune.settings.options import DecisionOptions, PruningOptions
from treeprune.settings.run import Settings
from treeprune.tree.model import Model
from treeprune.workflows.decision import decided, reads_loss, with_loss
from treeprune.workflows.only_root import warn_if_only_root
from treeprune.workflows.parts import Parts
from treeprune.workflows.runs import Run, with_recall


def prune(tree: Model, settings: Settings, in_memory: Mapping[Part, Dataset] | None = None) -> Run:
    chain = within_budget(settings.method or _implied_chain(settings), settings.pruning)
    refuse_idle(settings, chain)
    check_chain(chain, tree.task, settings.pruning)
    target, root = tree.schema.target, tree.nodes.stats[0]
    tree = tree.with_target(**decided(target, root, settings.decision))
    settings = with_loss(settings, target, tree.task, root, reads_loss(chain))
    parts = Parts(tree, settings.tables, settings.reading, in_memory or {})
    evidence = Evidence(settings.pruning, parts, settings.sampling.folds, settings.sampling.seed)
    run = Run(tree, *apply_chain(tree, chain, evidence), parts, evidence.loss)
    warn_if_only_root(run, settings)
    return with_recall(run, settings)


def _implied_chain(settings: Settings) -> Names:
    """Choose the method that the other settings ask for. A new decision alone needs none."""
    if settings.pruning.nodes:
        return ("manual",)
    if settings.pruning.max_leaves:
        return ("budget",)
    only_decides = settings.decision != DecisionOptions() and settings.pruning == PruningOptions()
    return () if only_decides else ("ccp",)
