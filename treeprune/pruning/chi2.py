"""Chi-squared pruning: from the top, a split stays only if branch and class are not independent."""

import numpy as np

from treeprune.outcomes.classes import Classes
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model


def judge(tree: Model, evidence: Evidence) -> Verdict:
    from scipy.special import chdtrc

    significance = evidence.options.significance or 0.01
    statistic, freedom = chi_squared(tree)
    p = np.ones(tree.n_nodes)
    tested = freedom > 0
    p[tested] = chdtrc(freedom[tested], statistic[tested])
    return Verdict(
        tree,
        f"stop unless the split's p-value is below {significance:g}",
        cut=p >= significance,
        figures={"χ²": statistic, "degrees of freedom": freedom, "p": p},
        settings={"significance": significance},
        top_down=True,
    )


def chi_squared(tree: Model) -> tuple[Floats, Floats]:
    """Work out χ² of each split's branch-by-class table, and its degrees of freedom.

    Empty branches and absent classes are dropped. χ² = n · (Σ cell² / (row · column) − 1).
    """
    nodes, counts = tree.nodes, tree.outcome_as(Classes).counts
    below_root = slice(counts.starts[1], None)
    child, cell = counts.rows[below_root], counts.values[below_root]
    parent, places = nodes.parent[child], counts.rows * counts.width + counts.columns
    in_parent = np.searchsorted(places, places[below_root] - (child - parent) * counts.width)
    terms = cell / nodes.weight[child] * (cell / counts.values[in_parent])
    excess = np.bincount(parent, terms, len(nodes)) - 1.0
    branches, classes = nodes.sum_children(nodes.weight > 0), np.diff(counts.starts)
    freedom = np.maximum(branches - 1, 0) * np.maximum(classes - 1, 0)
    return np.where(excess > 1e-14, nodes.weight * excess, 0), freedom
