"""Manual pruning: the user names the nodes."""

import numpy as np

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    ids, nodes = evidence.options.nodes, tree.nodes
    cut = np.zeros(len(nodes), bool)
    cut[[tree.node(node_id).index for node_id in ids]] = True
    return Verdict(
        tree,
        "prune the nodes that were named",
        cut,
        figures={"rows": nodes.weight, "leaves": nodes.sum_up(nodes.is_leaf)},
        settings={"nodes": list(ids)},
        top_down=True,
    )
