"""What a pruning method may consult, besides the tree."""

from collections.abc import Iterator
from typing import Protocol

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import folds
from treeprune.errors import InputError
from treeprune.growing.algorithms import grow_each
from treeprune.settings.run import Settings
from treeprune.support import progress
from treeprune.tree.model import Model

# The fold trees of a table up to this size are kept for the next method that wants them.
_KEPT_CELLS = 1_000_000


class Rows(Protocol):
    def find(self, part: str) -> Dataset | None:
        """The "train" or "validation" rows, if they are to be had."""

    def why_missing(self, part: str) -> str:
        """Why they are not, and what to do about it."""


class Evidence:
    """The settings, and rows that are read only if a method asks. It serves one grown tree."""

    def __init__(self, settings: Settings, rows: Rows) -> None:
        self.settings, self._rows = settings, rows
        self._fold_trees: list[tuple[Model, Dataset]] = []

    def rows(self, part: str, method: str, otherwise: str = "") -> Dataset:
        data = self._rows.find(part)
        if data is None:
            name = "its training" if part == "train" else part
            raise InputError(
                f"{method} needs {name} rows. {self._rows.why_missing(part)} {otherwise}".strip()
            )
        return data

    @property
    def chooses_by_folds(self) -> bool:
        """Folds need the training rows. Without them, validation rows stand in."""
        return self.settings.choose_by == "folds" and (
            self._rows.find("train") is not None or self._rows.find("validation") is None
        )

    def trials(self, tree: Model, method: str, otherwise: str) -> Iterator[tuple[Model, Dataset]]:
        """Trees like this one, each with rows that it has not seen, for choosing a strength."""
        if not self.chooses_by_folds:
            yield tree, self.rows("validation", method, otherwise)
            return
        if self._fold_trees:
            yield from self._fold_trees
            return
        train = self.rows("train", method, otherwise)
        splits = folds(train, self.settings.folds or 10, self.settings.seed)
        if not splits:
            return
        with progress.task("Cross-validating", len(splits)) as advance:
            trees = grow_each(train, tree.recipe, [rows for rows, _ in splits])
            for fold_tree, (_, held_out) in zip(trees, splits, strict=True):
                trial = fold_tree, train.take(held_out)
                if len(train) * (len(train.values) + train.schema.n_classes) <= _KEPT_CELLS:
                    self._fold_trees.append(trial)
                yield trial
                advance(1)
