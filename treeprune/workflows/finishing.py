"""The last step for every tree that is edited or refitted."""

from dataclasses import replace

import numpy as np

from treeprune.pruning.shrink import shrunk
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model


def finished(tree: Model, original: Model) -> Model:
    """Settle the predictions of a tree whose rows were just counted, and which has no estimates."""
    splits = set(tree.nodes.ids[~tree.nodes.is_leaf].tolist())
    tree = replace(tree, fixed=tuple(node for node in tree.fixed if node in splits))
    if original.nodes.estimates is None:
        return tree
    return tree.with_nodes(tree.nodes.replace(estimates=_estimates(tree, original)))


def _estimates(tree: Model, original: Model) -> Floats | None:
    """Keep an estimate where a node's rows are as they were. Elsewhere, the new rows decide."""
    strengths = [step.settings["shrinkage"] for step in tree.steps if "shrinkage" in step.settings]
    for strength in strengths:
        assert isinstance(strength, int | float)
        tree = shrunk(tree, strength)
    nodes, before = tree.nodes, original.nodes
    _, new, old = np.intersect1d(nodes.ids, before.ids, return_indices=True)
    same = np.isclose(nodes.weight[new], before.weight[old], rtol=1e-9, atol=0)
    same &= np.isclose(nodes.stats[new], before.stats[old], rtol=1e-9, atol=0).all(axis=1)
    same &= nodes.weight[new] > 0
    if not same.any():
        return nodes.estimates
    estimates = tree.counted.outputs.copy()
    estimates[new[same]] = original.counted.outputs[old[same]]
    return estimates
