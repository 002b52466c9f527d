"""Small-node pruning: a node with too few training rows is not trusted with a split."""

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    least = evidence.options.min_rows
    return Verdict(
        tree,
        f"prune if the node has fewer than {least:g} training rows",
        cut=tree.nodes.weight < least * (1 - 1e-9),
        figures={"rows": tree.nodes.weight},
        settings={"min_rows": least},
        top_down=True,
    )
