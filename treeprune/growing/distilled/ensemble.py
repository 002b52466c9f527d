"""What the ensembles share: trees on random rows, whose nodes look at random columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import Fold, Resampler
from treeprune.growing.distilled.effort import Effort
from treeprune.growing.distilled.families import Family
from treeprune.growing.level import Level
from treeprune.growing.presorted import Presorted
from treeprune.growing.splitter import Splitter
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.history import Recipe

# One tree of an ensemble sees at most about this many cells.
_TREE_CELLS = 3_000_000


class Course:
    """What all the members of one teacher learn from, and how."""

    def __init__(
        self, data: Dataset, family: Family, recipe: Recipe, effort: Effort,
        random: np.random.Generator,
    ) -> None:  # fmt: skip
        self.data, self.table, self.resampler = data, Presorted(data), Resampler(data)
        self.family, self.recipe, self.effort, self.random = family, recipe, effort, random

    def some_rows(self, share: float) -> Mask:
        """Draw about this share of the rows for one tree, or fewer of a large table. Never none."""
        most = min(self.effort.tree_rows, max(_TREE_CELLS / len(self.data.values), 2000))
        return self.resampler.bag(min(share, most / len(self.data)), self.random)


@dataclass(frozen=True)
class Exam:
    """What each member of the teacher is asked: the lessons, and real rows that it must not see."""

    lessons: Floats
    # A member that does not bag rows is trained once on each of these.
    folds: list[Fold]

    @cached_property
    def checked(self) -> Ints:
        """The real rows that the members are judged on."""
        return np.concatenate([fold.held_out for fold in self.folds])


class Answers(NamedTuple):
    """A member's outputs for the lessons, and for the checked rows. NaN if it saw a row."""

    on_lessons: Floats
    out_of_bag: Floats


class RandomColumns(Splitter):
    """Each node considers one random column, and each of the others with some chance."""

    orderings = 4  # many rough trees do as well as many exact ones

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
