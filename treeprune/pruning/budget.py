"""The pruning with the least training loss among those that have at most so many leaves."""

import numpy as np

from treeprune.errors import InputError
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.subtrees import allot_leaves


def judge(tree: Model, evidence: Evidence) -> Verdict:
    most, loss = evidence.options.max_leaves, evidence.loss
    assert most is not None
    as_leaf = tree.outcome.training_losses(loss)
    if most < (least := tree.collapse(~tree.protected, "budget").n_leaves):
        raise InputError(
            f"The splits that were set by hand need {least:,} leaves. Raise "
            f"{option('max_leaves')}, or cut them with {option('nodes')}."
        )
    allotted = allot_leaves(tree.nodes, np.where(tree.protected, np.inf, as_leaf), most)
    return Verdict(
        tree,
        f"prune if the best tree within the budget of {most:,} gives the node one leaf",
        cut=allotted == 1,
        figures={
            "leaves given": allotted.astype(float),
            "as leaf": as_leaf,
            "as pruned": tree.nodes.sum_up(np.where(allotted == 1, as_leaf, 0)),
        },
        settings={"max_leaves": most, "loss": loss},
        top_down=True,
    )
