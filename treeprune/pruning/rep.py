"""Reduced-error pruning: cut wherever a leaf does as well as its subtree on validation rows."""

import numpy as np

from treeprune.data.parts import Part
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most, pruned_subtree_costs
from treeprune.support.arrays import Floats, Mask
from treeprune.tree.model import Model
from treeprune.tree.scores import losses_on


def judge(tree: Model, evidence: Evidence) -> Verdict:
    options, nodes = evidence.options, tree.nodes
    reached = losses_on(tree, evidence.rows(Part.VALIDATION, "rep"), evidence.loss)

    def wins(as_leaf: Floats, as_subtree: Floats) -> Mask:
        if options.ties == "keep":
            return ~at_most(as_subtree, as_leaf)
        return at_most(as_leaf, as_subtree)

    if options.order == "bottom-up":
        as_subtree = pruned_subtree_costs(tree, reached.loss)
    else:
        # Once the most useful cut below a node is made, cutting the node gains that much less.
        # So a node goes only if it gains the most in its subtree, and it faces that one cut.
        unpruned = nodes.sum_leaves(reached.loss)
        best = nodes.max_up(np.where(nodes.is_leaf, 0, unpruned - reached.loss))
        best_below = np.zeros(len(nodes))
        np.maximum.at(best_below, nodes.parent[1:], best[1:])
        as_subtree = unpruned - best_below
    relation = "below" if options.ties == "keep" else "at most"
    return Verdict(
        tree,
        f"prune if the validation loss as a leaf is {relation} that as a subtree",
        cut=wins(reached.loss, as_subtree),
        figures={
            "validation rows": reached.weight, "as leaf": reached.loss, "as subtree": as_subtree,
        },
        settings={"loss": evidence.loss, "ties": options.ties, "order": options.order},
    )  # fmt: skip
