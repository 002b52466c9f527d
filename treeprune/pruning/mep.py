"""Minimum-error pruning: the expected error rate, by the m-estimate of each class's chance."""

import numpy as np

from treeprune.outcomes.classes import Classes
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most, pruned_subtree_costs
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    m, prior = evidence.options.m, evidence.options.prior
    counts = np.asarray(tree.outcome_as(Classes).costed_counts)
    n = counts.sum(axis=1)
    shares = counts[0] / n[0] if prior == "root" else 1 / tree.schema.n_classes
    static = 1 - np.max(counts + m * shares, axis=1) / np.where(n + m > 0, n + m, 1)
    backed_up = pruned_subtree_costs(tree, n * static) / np.where(n > 0, n, 1)
    return Verdict(
        tree,
        "prune if the static error is at most the error backed up from the children",
        cut=at_most(static, backed_up),
        figures={"rows": n, "static": static, "backed up": backed_up},
        settings={"m": m, "prior": prior},
    )
