"""The pruning with the least training loss among those that have at most so many leaves."""

from treeprune.errors import InputError
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.losses import training_losses
from treeprune.tree.model import Model
from treeprune.tree.subtrees import allot_leaves


def judge(tree: Model, evidence: Evidence) -> Verdict:
    most, loss = evidence.settings.max_leaves, evidence.settings.loss
    if most is None:
        raise InputError("budget needs --max-leaves.")
    as_leaf = training_losses(tree, loss)
    allotted = allot_leaves(tree.nodes, as_leaf, most)
    return Verdict(
        tree,
        f"prune if the best tree within the budget of {most:,} gives the node one leaf",
        cut=allotted == 1,
        figures={
            "leaves given": allotted.astype(float),
            "as leaf": as_leaf,
            "as pruned": tree.nodes.sum_up(as_leaf * (allotted == 1)),
        },
        settings={"max_leaves": most, "loss": loss},
        top_down=True,
    )
