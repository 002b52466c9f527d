"""How much each column matters to a tree."""

from dataclasses import dataclass

import numpy as np

from treeprune.support.arrays import Ints
from treeprune.tree.model import Model


@dataclass(frozen=True)
class Importance:
    column: str
    # Its share of the fall in training impurity.
    importance: float
    splits: int


def importances(tree: Model, indices: Ints | None = None) -> list[Importance]:
    """Rank the columns that the tree splits on, or that these nodes do."""
    nodes = tree.nodes
    splits = np.flatnonzero(~nodes.is_leaf) if indices is None else indices[~nodes.is_leaf[indices]]
    counts = np.bincount(nodes.column[splits])
    gains = np.bincount(nodes.column[splits], tree.gains()[splits])
    shares = gains / (gains.sum() or 1)
    return [
        Importance(tree.schema.columns[at].name, float(shares[at]), int(counts[at]))
        for at in np.argsort(-shares, kind="stable").tolist()
        if counts[at]
    ]
