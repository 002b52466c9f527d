"""The part of a tree that is shown: a branch, folded where it grows too large."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeprune.errors import InputError
from treeprune.outcomes.base import Outcome
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.model import Model
from treeprune.tree.splits import Split


@dataclass(frozen=True)
class Excerpt:
    """Some nodes in breadth-first order. The other arrays go by place in `indices`."""

    tree: Model
    indices: Ints

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def outcome(self) -> Outcome:
        return self.tree.outcome

    def splits(self) -> dict[int, Split]:
        """Read the splits of the open nodes, by their index in the tree."""
        return self.tree.splits(self.indices[self.is_open])

    @cached_property
    def ids(self) -> list[int]:
        return self.tree.nodes.ids[self.indices].tolist()

    @cached_property
    def parent(self) -> Ints:
        """-1 at the top."""
        return np.append(
            -1, np.searchsorted(self.indices, self.tree.nodes.parent[self.indices[1:]])
        )

    @cached_property
    def level(self) -> Ints:
        depth = self.tree.nodes.depth[self.indices]
        return depth - depth[0]

    @cached_property
    def is_open(self) -> Mask:
        return np.bincount(self.parent[1:], minlength=len(self)) > 0

    @cached_property
    def leaves(self) -> Ints:
        """The leaves under each node in the whole tree."""
        nodes = self.tree.nodes
        return nodes.sum_up(nodes.is_leaf)[self.indices].astype(np.int64)

    @cached_property
    def folded(self) -> Ints:
        """The leaves that each node hides: 0 unless it is folded."""
        return np.where(self.is_open | self.tree.nodes.is_leaf[self.indices], 0, self.leaves)

    def children(self) -> list[range]:
        starts = np.searchsorted(self.parent, np.arange(len(self) + 1)).tolist()
        return list(map(range, starts, starts[1:]))

    def depth_first(self) -> list[int]:
        children, order, waiting = self.children(), [], [0]
        while waiting:
            order.append(waiting.pop())
            waiting.extend(reversed(children[order[-1]]))
        return order

    def fold_note(self) -> str:
        if not self.folded.any():
            return ""
        return (
            f"Folded at depth {self.level[-1]:,}, which hides {self.folded.sum():,} leaves. "
            f"--depth N shows more, and --node ID opens a branch."
        )


@dataclass(frozen=True)
class Room:
    """How much a medium shows unasked, and the most nodes that it can be asked for."""

    tips: int
    levels: int
    most_nodes: int | None = None


def branch(tree: Model, node: int | None = None) -> Excerpt:
    """Take the node with this id, or the root, and everything below it."""
    top = np.zeros(tree.n_nodes, bool)
    top[0 if node is None else tree.node(node).index] = True
    return Excerpt(tree, np.flatnonzero(tree.nodes.sum_down(top)))


def fold(tree: Model, node: int | None, depth: int | None, room: Room | None = None) -> Excerpt:
    """Take a branch down to a depth below its top: by default, as deep as there is room for."""
    whole = branch(tree, node)
    sizes = np.cumsum(np.bincount(whole.level))
    most = (room and room.most_nodes) or len(whole)
    allowed = int(np.count_nonzero(sizes <= most)) - 1
    if depth is None:
        depth = allowed if room is None else min(_fitting_depth(whole, room), allowed)
    depth = min(depth, len(sizes) - 1)
    if depth > allowed:
        raise InputError(
            f"That would draw {sizes[depth]:,} nodes, and the limit is {most:,}. Use "
            f"{option('depth', allowed)} or less, choose a branch with {option('node')}, or "
            f"export {option('to', 'dot')}."
        )
    return Excerpt(tree, whole.indices[: sizes[depth]])


def _fitting_depth(whole: Excerpt, room: Room) -> int:
    """Find the depth that fits: never 0, as even a wide split says more than the top alone."""
    ended = np.cumsum(np.bincount(whole.level, ~whole.is_open))
    tips = np.bincount(whole.level) + np.append(0, ended[:-1])
    return int(np.clip(np.count_nonzero(tips <= room.tips) - 1, 1, room.levels))


def best_first(whole: Excerpt, priority: Floats, most: int) -> Excerpt:
    """Take at most so many nodes, opening first the way to those of the highest priority."""
    order = np.argsort(-whole.tree.nodes.max_up(priority)[whole.indices], kind="stable")
    sizes = 1 + np.cumsum(whole.tree.nodes.n_children[whole.indices[order]] * whole.is_open[order])
    opened = np.zeros(len(whole), bool)
    opened[order[sizes <= most]] = True
    return Excerpt(whole.tree, whole.indices[np.append(True, opened[whole.parent[1:]])])
