"""Chooses the cut-off at which a tree finds a given share of the events in new rows."""

from math import sqrt

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError, notices
from treeprune.pruning.evidence import Evidence
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.support.figures import short_between
from treeprune.tree.model import Model
from treeprune.tree.scores import node_figures
from treeprune.tree.subtrees import cut_back


def cutoff_for(tree: Model, recall: float, evidence: Evidence, validation: Dataset | None) -> float:
    """Find the highest cut-off whose held-out recall, less a standard error, is enough.

    Without validation rows, it is the training recall less what trees of this size lose on folds.
    """
    risks, found = _recalls(tree, validation)
    events = found[-1]
    if not events:
        raise InputError(f"There are no held-out events, so {option('recall')} cannot be met.")
    held_out = found / events
    if validation is None:
        held_out = held_out - _optimism(tree, held_out, evidence)
    is_enough = held_out >= min(recall + sqrt(recall * (1 - recall) / events), 1)
    last = int(np.argmax(np.append(is_enough[:-1], True)))
    if last == len(risks) - 1:
        notices.warning(
            f"A recall of {recall:g} is sure only if every row is called an event. Ask for less, "
            "or try a tree of another size."
        )
        return 0.0
    cutoff = short_between(risks[last + 1] + 1e-8, risks[last])
    source = "by cross-validation" if validation is None else "on the validation rows"
    notices.info(f"The cut-off is {cutoff:g}, for a recall of {held_out[last]:.2f} {source}.")
    return cutoff


def _recalls(tree: Model, data: Dataset | None) -> tuple[Floats, Floats]:
    """List the leaves' distinct risks, highest first, and the events at or above each."""
    risks, leaves = tree.outcome.risks, tree.nodes.is_leaf
    assert risks is not None
    events = (tree.outcome.node_figures() if data is None else node_figures(tree, data))["events"]
    distinct, rank = np.unique(-risks[leaves], return_inverse=True)
    return -distinct, np.cumsum(np.bincount(rank, events[leaves]), dtype=np.float64)


def _optimism(tree: Model, recalls: Floats, evidence: Evidence) -> Floats:
    """Measure how far held-out recall falls short of each of these training recalls."""
    shortfall, events = np.zeros(len(recalls)), 0.0
    for trial, rows in evidence.fold_trials(tree, option("recall"), ""):
        alike = cut_back(trial, tree.n_leaves)
        trained, found = _recalls(alike, None)[1], _recalls(alike, rows)[1]
        trained /= trained[-1] or 1
        step = np.searchsorted(trained[:-1], recalls - 1e-9)
        shortfall += trained[step] * found[-1] - found[step]
        events += found[-1]
    return np.maximum(shortfall / (events or 1), 0)
