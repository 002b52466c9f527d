"""Error-based pruning, C4.5's own: errors are estimated by their upper confidence limit."""

from statistics import NormalDist

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import notices
from treeprune.kernels.raising import Raiser, error_bounds, with_margin
from treeprune.outcomes.classes import Classes, class_totals
from treeprune.outcomes.costs import cost_weights
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes, leaf_reasons


def judge(tree: Model, evidence: Evidence) -> Verdict:
    confidence, raising = evidence.options.confidence, evidence.options.raising
    if raising and tree.protected.any():
        notices.info("No branch is raised, since some splits were set by hand.")
        raising = False
    settings = {"confidence": confidence, "raising": raising}
    z = -NormalDist().inv_cdf(confidence)
    nodes, outcome = tree.nodes, tree.outcome_as(Classes)
    if not raising:
        as_leaf = error_bounds(*outcome.minority_weights(), confidence, z)
        cut, as_tree = with_margin(nodes.parent, as_leaf)
        rule = "prune if the estimated errors as a leaf are at most those as a subtree + 0.1"
        return Verdict(tree, rule, cut, {"as leaf": as_leaf, "as subtree": as_tree}, settings)

    train = evidence.rows(Part.TRAIN, "ebp", f"Or use {option('raising', False)}.")
    factors = cost_weights(tree.schema.target, outcome.totals)
    raiser = Raiser(
        train.values, train.labels, train.weights,
        np.ones(tree.schema.n_classes) if factors is None else factors, confidence, z,
        _may_share(tree, train), **nodes.routing_arrays(),
    )  # fmt: skip
    while raiser.advance(200_000):
        pass
    source, counts, as_leaf, as_tree, as_branch = raiser.results()
    raised = (source >= 0) & (source != np.arange(len(nodes)))
    return Verdict(
        tree,
        "take the simplest of leaf, heaviest branch and subtree whose estimated errors are "
        "within 0.1 of the others'",
        cut=source < 0,
        figures={"as leaf": as_leaf, "as branch": as_branch, "as subtree": as_tree},
        settings=settings,
        result=tree.with_nodes(_rebuilt(nodes, source, counts)),
        actions={"raise": raised},
    )


def _may_share(tree: Model, train: Dataset) -> bool:
    """Tell whether some training row could be shared among the branches of some split."""
    if tree.recipe.missing != "fractional":
        return False
    nodes = tree.nodes
    n_codes = np.array([*(column.n_codes for column in tree.schema.columns), 0])
    unlisted = np.any(nodes.n_codes < n_codes[nodes.column])
    return bool(unlisted or any(np.isnan(train.values[at]).any() for at in tree.used_columns))


def _rebuilt(nodes: Nodes, source: Ints, counts: Floats) -> Nodes:
    """Build the tree in which each position holds its source's split, and its new counts."""
    positions, held = nodes.spliced(source)
    is_leaf = source[positions] < 0
    pruned = nodes.take(held, is_leaf & ~nodes.is_leaf[held], "ebp")
    if np.array_equal(held, positions):
        return pruned
    pruned = pruned.replace(p_values=None)  # a raised branch was tested on other rows
    weight = class_totals(counts[positions])
    refilled = is_leaf & ~np.isclose(weight, pruned.weight)
    reason = np.where(refilled, np.uint8(leaf_reasons().index("ebp")), pruned.reason)
    return pruned.replace(stats=counts[positions], weight=weight, reason=reason, estimates=None)
