"""Pessimistic pruning (Quinlan 1987): every leaf is charged half an error more."""

import numpy as np

from treeprune.outcomes.classes import Classes
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    n, errors = tree.outcome_as(Classes).minority_weights()
    as_leaf = errors + 0.5
    as_subtree = tree.nodes.sum_leaves(np.where(n > 0, as_leaf, 0))
    standard_error = np.sqrt(np.maximum(as_subtree * (n - as_subtree), 0) / np.where(n > 0, n, 1))
    limit = as_subtree + standard_error
    return Verdict(
        tree,
        "prune if the corrected errors as a leaf are at most those as a subtree + SE",
        cut=at_most(as_leaf, limit),
        figures={
            "rows": n, "as leaf": as_leaf, "as subtree": as_subtree, "SE": standard_error,
            "subtree + SE": limit,
        },
        top_down=True,
    )  # fmt: skip
