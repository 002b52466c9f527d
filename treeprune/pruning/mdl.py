"""Minimum description length: keep whichever form encodes the tree and its labels in fewer bits."""

from math import log

import numpy as np

from treeprune.outcomes.classes import Classes
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most, pruned_subtree_costs
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.support.arrays import Floats
from treeprune.support.sparse import SparseRows
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    as_leaf = 1 + _label_bits(tree.outcome_as(Classes).costed_counts)
    own = 1 + np.log2(max(len(tree.schema.columns), 1)) + _test_bits(tree)
    as_split = pruned_subtree_costs(tree, as_leaf, own)
    return Verdict(
        tree,
        "prune if the bits as a leaf are at most those as a split",
        cut=at_most(as_leaf, as_split),
        figures={"rows": tree.nodes.weight, "as leaf": as_leaf, "as split": as_split},
    )


def _label_bits(counts: SparseRows) -> Floats:
    """Work out the Krichevsky–Trofimov code length of each node's labels."""
    from scipy.special import gammaln

    half = counts.width / 2
    each = np.bincount(counts.rows, gammaln(counts.values + 0.5) - gammaln(0.5), len(counts))
    return np.asarray(gammaln(counts.sums() + half) - gammaln(half) - each) / log(2)


def _test_bits(tree: Model) -> Floats:
    """Count the bits that name a threshold among v values, or a subset of v categories."""
    v = np.maximum(tree.nodes.n_values, 2).astype(np.float64)
    # lg(2^v − 2), without the overflow.
    subset = 0 if ALGORITHMS[tree.recipe.algorithm].multiway else v + np.log2(1 - np.exp2(1 - v))
    return np.where(np.isnan(tree.nodes.threshold), subset, np.log2(v - 1))
