"""Validation pre-pruning: a split stays only if it alone lowers the validation loss."""

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most
from treeprune.tree.losses import losses_on
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    loss = evidence.settings.loss
    reached = losses_on(tree, evidence.rows("validation", "pre"), loss)
    as_split = tree.nodes.sum_children(reached.loss)
    return Verdict(
        tree,
        "stop unless the validation loss as a split is below that as a leaf",
        cut=at_most(reached.loss, as_split),
        figures={"validation rows": reached.weight, "as leaf": reached.loss, "as split": as_split},
        settings={"loss": loss},
        top_down=True,
    )
