"""Merging: a subtree whose leaves all predict one class becomes one leaf."""

import numpy as np

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    nodes = tree.nodes
    # Counted against the node's own class, so that merging never changes a prediction.
    changes = np.append(
        False, tree.outcome.decisions[1:] != tree.outcome.decisions[nodes.parent[1:]]
    )
    changes_below = nodes.sum_up(changes) - changes
    return Verdict(
        tree,
        "prune if no branch below changes the predicted class",
        cut=changes_below == 0,
        figures={"leaves": nodes.sum_up(nodes.is_leaf), "changes of class": changes_below},
        top_down=True,
    )
