"""What a method decided, with the numbers behind each decision."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treeprune.kernels import walks
from treeprune.support.arrays import Floats, Mask
from treeprune.tree.model import Model
from treeprune.tree.path import Path


@dataclass(frozen=True)
class Decision:
    node: int
    action: str  # "prune", "keep", "raise" or "shrink"
    figures: dict[str, float]


@dataclass(frozen=True)
class Verdict:
    """The arrays are by node of the tree that was judged."""

    judged: Model
    # The test that a node had to fail to be cut, in the words of `figures`.
    rule: str
    cut: Mask
    figures: dict[str, Floats]
    # The settings that the method used or chose, for the tree's record.
    settings: dict[str, Any] = field(default_factory=dict)
    # A top-down method never looks below a cut.
    top_down: bool = False
    path: Path | None = None
    # For methods that do more than cut: the new tree, and other actions with their nodes.
    result: Model | None = None
    actions: dict[str, Mask] = field(default_factory=dict)

    @property
    def considered(self) -> Mask:
        """The splits that the method looked at."""
        nodes = self.judged.nodes
        return ~nodes.is_leaf & ~(nodes.below(self.cut) & self.top_down)

    def decisions(self) -> Iterator[Decision]:
        """Yield the decisions in the order in which they were taken."""
        nodes, judged = self.judged.nodes, self.considered
        action = np.where(self.cut, "prune", "keep").astype(object)
        for name, marked in self.actions.items():
            action[marked], judged = name, judged | marked
        order = np.flatnonzero(judged)
        if not self.top_down:
            order = order[np.argsort(-nodes.depth[order], kind="stable")]
        columns = (nodes.ids, action, *self.figures.values())
        for node, done, *figures in zip(*(c[order].tolist() for c in columns), strict=True):
            yield Decision(node, done, dict(zip(self.figures, figures, strict=True)))


def at_most(left: Floats, right: Floats) -> Mask:
    """Test left ≤ right, where a difference as small as rounding is a tie."""
    return left <= right + 1e-11 * np.minimum(abs(left), abs(right))


def pruned_subtree_costs(tree: Model, as_leaf: Floats, own: Floats | float = 0.0) -> Floats:
    """Find each node's cost if it stays split, once all below it is pruned to its least cost."""
    as_split = np.where(tree.nodes.is_leaf, np.inf, own)
    walks.cheapest_subtrees(tree.nodes.parent, np.ascontiguousarray(as_leaf), as_split)
    return as_split
