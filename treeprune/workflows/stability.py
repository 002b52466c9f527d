"""How much of a tree comes back when the same procedure is run on other rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE


@dataclass(frozen=True)
class FirstSplit:
    """The root's column, and the folds whose trees start with it."""

    column: str
    folds: int
    # The least and the greatest of their thresholds, unless the column holds categories.
    thresholds: tuple[float, float] | None


@dataclass(frozen=True)
class Stability:
    folds: int
    first_split: FirstSplit
    # For each column of the tree, the most important first: the folds whose trees use it.
    columns: dict[str, int]


def stability(tree: Model, fold_trees: Sequence[Model]) -> Stability | None:
    """Compare a tree with those of the folds. There is nothing to say without splits or folds."""
    if not fold_trees or (first := tree.root.split) is None:
        return None
    used = [{own.schema.columns[at].name for at in own.used_columns} for own in fold_trees]
    names = [entry.column for entry in importances(tree)]
    roots = [own.root.split for own in fold_trees]
    alike = [split for split in roots if split and split.column.name == first.column.name]
    cuts = [s.threshold for s in alike if s.threshold is not None and s.threshold < ANY_VALUE]
    return Stability(
        len(fold_trees),
        FirstSplit(first.column.name, len(alike), (min(cuts), max(cuts)) if cuts else None),
        {name: sum(name in own for own in used) for name in names},
    )
