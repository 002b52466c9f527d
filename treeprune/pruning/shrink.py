"""Hierarchical shrinkage: the shape stays, and each split's effect is damped by its node's size."""

import numpy as np

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.losses import link_strengths
from treeprune.tree.model import Model
from treeprune.tree.scores import Scorer

STRENGTHS = (0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)


def judge(tree: Model, evidence: Evidence) -> Verdict:
    strength = evidence.settings.shrinkage
    if strength is None:
        losses = np.zeros(len(STRENGTHS))
        for trial, held_out in evidence.trials(tree, "shrink", "Or give --shrinkage."):
            alike = _cut_back(trial, tree.n_leaves)
            losses += [Scorer.of(shrunk(alike, s), held_out).total("brier") for s in STRENGTHS]
        strength = STRENGTHS[np.argmin(losses)]
    result, nodes = shrunk(tree, strength), tree.nodes
    shown = np.arange(len(nodes)), tree.labels if tree.classifies else 0
    return Verdict(
        tree,
        f"divide each step from parent to child by 1 + {strength:g} / the parent's rows",
        cut=np.zeros(len(nodes), bool),
        figures={
            "rows": nodes.weight,
            "before": tree.outputs[shown],
            "after": result.outputs[shown],
        },
        settings={"shrinkage": strength},
        top_down=True,
        result=result,
        actions={"shrink": np.arange(len(nodes)) > 0},
    )


def shrunk(tree: Model, strength: float) -> Model:
    nodes, parent = tree.nodes, tree.nodes.parent[1:]
    steps = tree.outputs.copy()
    steps[1:] -= tree.outputs[parent]
    steps[1:] /= 1 + strength / nodes.weight[parent, None]
    estimates = nodes.sum_down(steps)
    return tree.with_nodes(
        nodes.replace(estimates=estimates.clip(0, 1) if tree.classifies else estimates)
    )


def _cut_back(tree: Model, leaves: int) -> Model:
    """The tree at about this size, since a smaller tree needs less shrinking."""
    if tree.n_leaves <= leaves:
        return tree
    strength = link_strengths(tree, "impurity")
    strongest = np.argsort(-strength, kind="stable")
    reached = np.cumsum(np.maximum(tree.nodes.n_children[strongest] - 1, 0)) + 1
    return tree.collapse(strength <= strength[strongest[np.argmax(reached > leaves)]], "ccp")
