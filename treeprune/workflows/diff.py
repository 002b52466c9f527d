"""Compares two trees in their own words and, given a table, by the rows that they treat apart."""

from dataclasses import dataclass

from treeprune.errors import InputError, notices
from treeprune.settings.run import Settings
from treeprune.tree.differences import Differences, RowChanges, differences
from treeprune.tree.model import Model


@dataclass(frozen=True)
class Diff:
    trees: Differences
    # If a table was given.
    rows: RowChanges | None = None


def diff(old: Model, new: Model, settings: Settings) -> Diff:
    kinds = [f"a {tree.task} tree for {tree.schema.target.name}" for tree in (old, new)]
    if old.task != new.task:
        raise InputError(f"Cannot compare {kinds[0]} with {kinds[1]}. Give two of one kind.")
    if old.schema.target.name != new.schema.target.name:
        notices.warning(f"This compares {kinds[0]} with {kinds[1]}.")
    if settings.tables.data is None:
        return Diff(differences(old, new))
    from treeprune.workflows.row_changes import row_changes  # late, as reading needs pandas

    return Diff(differences(old, new), row_changes(old, new, settings))
