"""The words for one of two trees that are compared."""

from functools import cached_property

import numpy as np

from treeprune.render import captions
from treeprune.support.arrays import Floats
from treeprune.tree.conditions import Condition, as_word
from treeprune.tree.model import Model
from treeprune.tree.paths import Paths


class Side:
    """Nodes are given by index."""

    def __init__(self, tree: Model) -> None:
        self.tree, self.splits, self.paths = tree, tree.splits(), Paths(tree)
        self.ids: list[int] = tree.nodes.ids.tolist()

    def split_text(self, index: int) -> str:
        """Word a split by its first branch or, if it has over two, by their number."""
        split = self.splits[index]
        name, count = as_word(split.column.name), len(split.children)
        if count > 2:
            return f"{name} ({count} branches)"
        return f"{name} {Condition.seen_on(split, 0).label()}"

    @cached_property
    def output_columns(self) -> dict[str, Floats]:
        return self.tree.outcome.output_columns()

    @cached_property
    def answers(self) -> list[str]:
        return captions.answers(self.tree.outcome, np.arange(self.tree.n_nodes))
