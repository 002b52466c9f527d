"""What pruning took from a tree: where each lost branch hung."""

from collections import defaultdict

import numpy as np

from treeprune.render.excerpt import Excerpt
from treeprune.support.arrays import Ints
from treeprune.tree.model import Model


def lost_branches(grown: Excerpt, pruned: Excerpt) -> dict[int, list[int]]:
    """Map places in the pruned tree to the places in the grown one of branches lost there."""
    nodes = grown.tree.nodes
    replacements = replacing_ids(grown.tree, pruned.tree)
    places = {node: at for at, node in enumerate(pruned.ids)}
    own, parents = replacements[grown.indices], replacements[nodes.parent[grown.indices]]
    lost = defaultdict(list)
    for at in np.flatnonzero((own < 0) & (parents >= 0)).tolist():
        if (replacement := int(parents[at])) in places:
            lost[places[replacement]].append(at)
    return dict(lost)


def replacing_ids(before: Model, after: Model) -> Ints:
    """Find the id that holds each node's place: its own, a raised descendant's, or -1."""
    ids = before.nodes.ids
    kept = np.isin(ids, after.nodes.ids)
    highest = -before.nodes.max_up(np.where(kept, -np.arange(len(ids)), -len(ids)).astype(float))
    return np.insert(ids, len(ids), -1)[highest.astype(np.int64)]
