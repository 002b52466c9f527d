"""Splits of ordered categories, which list every level on one side of a cut or the other."""

import numpy as np

from treeprune.support.arrays import Ints, Mask
from treeprune.tree.nodes import Nodes


def without_unreachable_levels(nodes: Nodes, is_ordered: Mask) -> Nodes:
    """Drop from each such split the levels that a split above it has sent another way."""
    cuts = np.flatnonzero(np.append(is_ordered, False)[nodes.column])
    if not len(cuts):
        return nodes
    owner = np.repeat(np.arange(len(nodes)), nodes.n_codes)
    first_right = np.bincount(owner[nodes.code_branches == 0], minlength=len(nodes))
    low, high = np.zeros(len(nodes), np.intp), np.full(len(nodes), np.iinfo(np.intp).max)
    child: Ints = cuts
    while (has_parent := child > 0).any():
        cuts, child = cuts[has_parent], child[has_parent]
        parent = nodes.parent[child]
        same = nodes.column[parent] == nodes.column[cuts]
        is_left = child == nodes.first_child[parent]
        np.minimum.at(high, cuts[same & is_left], first_right[parent[same & is_left]])
        np.maximum.at(low, cuts[same & ~is_left], first_right[parent[same & ~is_left]])
        child = parent
    kept = (low[owner] <= nodes.codes) & (nodes.codes < high[owner])
    return nodes.replace(
        codes=nodes.codes[kept],
        code_branches=nodes.code_branches[kept],
        n_codes=np.bincount(owner[kept], minlength=len(nodes)).astype(np.int32),
    )
