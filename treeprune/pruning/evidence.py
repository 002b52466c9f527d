"""What a pruning method may consult, besides the tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.data.resampling import Resampler
from treeprune.errors import InputError, notices
from treeprune.growing.algorithms import grow_subsets
from treeprune.growing.regrowth import regrown, unseen_as_gaps
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.fields import Loss
from treeprune.settings.options import PruningOptions
from treeprune.support import progress
from treeprune.support.arrays import Ints
from treeprune.support.text import counted
from treeprune.tree.model import Model

# Fold trees are kept for the next method that wants them, if together they saw no more cells.
_KEPT_CELLS = 10_000_000


class Rows(Protocol):
    def find(self, part: Part) -> Dataset | None:
        """Find the rows of a part, if they are to be had."""

    def why_missing(self, part: Part) -> str:
        """Say why they are not, and what to do about it."""


def required_rows(rows: Rows, part: Part, user: str, otherwise: str = "") -> Dataset:
    """Find the rows of a part, or say that `user` needs them and what can be done."""
    if (data := rows.find(part)) is None:
        name = "its training" if part is Part.TRAIN else part
        raise InputError(f"{user} needs {name} rows. {rows.why_missing(part)} {otherwise}".strip())
    return data


class Evidence:
    """The settings, and rows that are read only if a method asks. It serves one grown tree."""

    def __init__(self, options: PruningOptions, rows: Rows, folds: int | None, seed: int) -> None:
        self.options, self._rows, self._folds, self._seed = options, rows, folds, seed
        self._fold_trees: list[tuple[Model, Dataset]] = []

    @property
    def loss(self) -> Loss:
        return self.options.loss or "errors"

    def rows(self, part: Part, method: str, otherwise: str = "") -> Dataset:
        return required_rows(self._rows, part, method, otherwise)

    @property
    def chooses_by_folds(self) -> bool:
        """Folds need the training rows. Without them, validation rows stand in."""
        return self.options.choose_by == "folds" and (
            self._rows.find(Part.TRAIN) is not None or self._rows.find(Part.VALIDATION) is None
        )

    def trials(self, tree: Model, method: str, otherwise: str) -> Iterator[tuple[Model, Dataset]]:
        """Yield trees like this one, each with rows it has not seen, for choosing a strength."""
        if not self.chooses_by_folds:
            return iter([(tree, self.rows(Part.VALIDATION, method, otherwise))])
        return self.fold_trials(tree, method, otherwise)

    def fold_trials(
        self, tree: Model, method: str, otherwise: str
    ) -> Iterator[tuple[Model, Dataset]]:
        """Grow a tree like this one on each fold, and yield it with the fold's held-out rows."""
        if self._fold_trees:
            yield from self._fold_trees
            return
        train = self.rows(Part.TRAIN, method, otherwise)
        resampler, usual = Resampler(train), ALGORITHMS[tree.recipe.algorithm].folds
        folds = resampler.folds_for(self._folds, usual, self._seed)
        if not folds:
            return
        if not self._folds and len(folds) < usual and resampler.is_large:
            rows = counted(sum(len(fold.held_out) for fold in folds), "row")
            notices.info(f"As the table is large, {method} holds out only {rows}.")
        cells = len(folds) * len(train) * (len(train.values) + train.schema.n_classes)
        with progress.task("Cross-validating", len(folds)) as advance:
            trees = _grown_alike(tree, train, [fold.train for fold in folds])
            for fold_tree, (_, held_out) in zip(trees, folds, strict=True):
                trial = replace(fold_tree, schema=tree.schema), train.take(held_out)
                if cells <= _KEPT_CELLS:
                    self._fold_trees.append(trial)
                yield trial
                advance(1)


def _grown_alike(tree: Model, train: Dataset, subsets: list[Ints]) -> Iterator[Model]:
    """Grow a tree on each subset by this one's recipe, below any splits that were set by hand."""
    if tree.protected.any():
        return (regrown(tree, train.take(rows), tree.protected) for rows in subsets)
    return grow_subsets(unseen_as_gaps(train), tree.recipe, subsets)
