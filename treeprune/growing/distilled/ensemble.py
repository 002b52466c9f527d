"""What the ensembles share: trees on random rows, whose nodes look at random columns."""

import numpy as np

from treeprune.growing.level import Level
from treeprune.growing.presorted import Presorted
from treeprune.growing.splitter import Splitter
from treeprune.support.arrays import Ints, Mask
from treeprune.tree.history import Recipe

# One tree of an ensemble sees at most about this many cells.
_TREE_CELLS = 3_000_000


class RandomColumns(Splitter):
    """Each node considers one random column, and each of the others with some chance."""

    def __init__(
        self, table: Presorted, recipe: Recipe, chance: float, random: np.random.Generator
    ) -> None:
        super().__init__(table, recipe)
        self.chance, self.random = chance, random

    def allowed(self, level: Level) -> Mask:
        n_columns = len(self.table.columns)
        allowed = self.random.random((n_columns, len(level)), np.float32) < self.chance
        allowed[self.random.integers(n_columns, size=len(level)), np.arange(len(level))] = True
        return allowed


def some_rows(table: Presorted, share: float, random: np.random.Generator) -> Ints:
    """Draw about this share of the rows, or fewer of a large table. Never none."""
    n_columns, n_rows = table.values.shape
    share = min(share, max(_TREE_CELLS / n_columns, 2000) / n_rows)
    keys = random.random((n_rows,), np.float32)
    return np.flatnonzero(keys <= max(share, keys.min()))
