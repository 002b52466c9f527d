"""Prunes a tree that is already grown."""

from collections.abc import Mapping

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import Part
from treeprune.pruning.chain import apply_chain, check_chain, within_budget
from treeprune.pruning.evidence import Evidence
from treeprune.settings.commands import refuse_idle
from treeprune.settings.run import Settings
from treeprune.tree.model import Model
from treeprune.workflows.only_root import warn_if_only_root
from treeprune.workflows.parts import Parts
from treeprune.workflows.runs import Run


def prune(tree: Model, settings: Settings, in_memory: Mapping[Part, Dataset] | None = None) -> Run:
    options, sampling = settings.pruning, settings.sampling
    implied = "manual" if options.nodes else "budget" if options.max_leaves else "ccp"
    chain = within_budget(settings.method or (implied,), options)
    refuse_idle(settings, chain)
    check_chain(chain, tree.task, options)
    parts = Parts(tree, settings.tables, settings.reading, in_memory or {})
    evidence = Evidence(options, parts, sampling.folds, sampling.seed)
    run = Run(tree, *apply_chain(tree, chain, evidence), parts)
    warn_if_only_root(run)
    return run
