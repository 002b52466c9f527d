"""Hierarchical shrinkage: the shape stays, and each split's effect is damped by its node's size."""

import numpy as np

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.scores import row_losses
from treeprune.tree.subtrees import cut_back

STRENGTHS = (0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)


def judge(tree: Model, evidence: Evidence) -> Verdict:
    strength = evidence.options.shrinkage
    if strength is None:
        losses = np.zeros(len(STRENGTHS))
        for trial, held_out in evidence.trials(tree, "shrink", f"Or give {option('shrinkage')}."):
            alike = cut_back(trial, tree.n_leaves)  # a smaller tree needs less shrinking
            losses += [row_losses(shrunk(alike, s), held_out, "brier").sum() for s in STRENGTHS]
        strength = STRENGTHS[np.argmin(losses)]
    result, nodes = shrunk(tree, strength), tree.nodes
    shown = np.arange(len(nodes)), tree.outcome.shown_output
    return Verdict(
        tree,
        f"divide each step from parent to child by 1 + {strength:g} / the parent's rows",
        cut=np.zeros(len(nodes), bool),
        figures={
            "rows": nodes.weight,
            "before": tree.outcome.outputs[shown],
            "after": result.outcome.outputs[shown],
        },
        settings={"shrinkage": strength},
        top_down=True,
        result=result,
        actions={"shrink": np.arange(len(nodes)) > 0},
    )


def shrunk(tree: Model, strength: float) -> Model:
    nodes, parent = tree.nodes, tree.nodes.parent[1:]
    steps = tree.outcome.outputs.copy()
    steps[1:] -= tree.outcome.outputs[parent]
    steps[1:] /= 1 + strength / nodes.weight[parent, None]
    return tree.with_nodes(nodes.replace(estimates=tree.outcome.bounded(nodes.sum_down(steps))))
