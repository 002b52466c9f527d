"""Oblivious trees: as ID3, but depth k splits on the column that ranked k-th at the root."""

import numpy as np

from treeprune.growing.id3 import Id3
from treeprune.growing.level import Level, Ratings
from treeprune.support.arrays import Floats, Ints, Mask


class Oblivious(Id3):
    rates_all = True
    # Columns by trees: the depth at which each column has its turn.
    turns: Ints

    def allowed(self, level: Level) -> Mask | bool:
        return level.depth == 0 or self.turns[:, level.origin] == level.depth

    def priorities(self, level: Level, ratings: Ratings) -> tuple[Floats, Floats]:
        if level.depth == 0:
            # Rounded, so that equal gains keep the order of their columns.
            priority = np.round(ratings.gains / np.maximum(ratings.tolerance, 1e-300) / 10)
            self.turns = np.argsort(np.argsort(-priority, axis=0, kind="stable"), axis=0)
        return super().priorities(level, ratings)
