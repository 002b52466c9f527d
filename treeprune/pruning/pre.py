"""Validation pre-pruning: a split stays only if it alone lowers the validation loss."""

from treeprune.data.parts import Part
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most
from treeprune.tree.model import Model
from treeprune.tree.scores import losses_on


def judge(tree: Model, evidence: Evidence) -> Verdict:
    loss = evidence.loss
    reached = losses_on(tree, evidence.rows(Part.VALIDATION, "pre"), loss)
    as_split = tree.nodes.sum_children(reached.loss)
    return Verdict(
        tree,
        "stop unless the validation loss as a split is below that as a leaf",
        cut=at_most(reached.loss, as_split),
        figures={"validation rows": reached.weight, "as leaf": reached.loss, "as split": as_split},
        settings={"loss": loss},
        top_down=True,
    )
