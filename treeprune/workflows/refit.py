"""Keeps a tree's splits, and takes its counts and predictions from a new table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from treeprune.data.blocking import with_blocking
from treeprune.data.dataset import Dataset
from treeprune.data.events import with_baseline, with_hazards, with_own_baseline
from treeprune.data.new_tables import encode, labelled
from treeprune.data.parts import Holdout
from treeprune.data.spool import spooled
from treeprune.data.targets import in_rows
from treeprune.errors import InputError, notices
from treeprune.outcomes.scores import Score
from treeprune.reading.table import Table, read_chunks
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Settings, Tables
from treeprune.support import text
from treeprune.tree.builder import counted
from treeprune.tree.differences import Differences, differences
from treeprune.tree.history import Training
from treeprune.tree.model import Model
from treeprune.tree.scores import score
from treeprune.workflows.finishing import finished
from treeprune.workflows.parts import given_data
from treeprune.workflows.recognition import training_record

# A leaf with fewer rows than this has little to predict from.
_FEW_ROWS = 10


@dataclass(frozen=True)
class Refitted:
    changes: Differences
    # The new table, and how each tree scores on it.
    data: Dataset
    before: Score
    after: Score

    @property
    def tree(self) -> Model:
        return self.changes.new


def refit(original: Model, settings: Settings) -> Refitted:
    rows = _read(original, settings)
    # Hazards are relative to the training rows, which these now are.
    data = with_hazards(replace(rows, schema=with_baseline(rows.schema, rows)))
    training = training_record(
        data, data, Holdout(), Tables(settings.tables.data), settings.reading
    )
    training = structs.replace(training, earlier=_earlier(original.training, training))
    tree = replace(original, schema=data.schema, training=training)
    tree = finished(counted(tree, tree.nodes, data), original)
    _warn_of_empty_nodes(tree, original)
    _warn_of_small_leaves(tree, original)
    return Refitted(differences(original, tree), data, score(original, rows), score(tree, data))


def _read(tree: Model, settings: Settings) -> Dataset:
    data, target = spooled(_chunks(tree, settings)), tree.schema.target
    if data is None:
        raise InputError(f"No row of the table has a value in {target.name!r}, so none can count.")
    if data.row_weights is not None and not target.unscaled_weights:
        data = replace(data, row_weights=in_rows(data.row_weights))
    data = data.with_target(unscaled_weights=target.unscaled_weights)
    if not data.weights.any():
        raise InputError(f"Every row has zero weight. Check the column {target.weight!r}.")
    tree.outcome.check_rows(data)
    return with_own_baseline(data)


def _chunks(tree: Model, settings: Settings) -> Iterator[Dataset]:
    left_out = 0
    for table in read_chunks(given_data(settings), settings.reading, tree.schema.expected()):
        # Rows whose outcome is not yet known often come together, and may fill a chunk.
        is_known = table.frame[table.find(tree.schema.target.name)].notna().to_numpy()
        left_out += int(np.count_nonzero(~is_known))
        if is_known.any():
            yield _encoded(tree, table.where(is_known), settings.reading)
    if left_out:
        notices.warning(f"{table.name}: left out {text.counted(left_out, 'row')} without a target.")


def _encoded(tree: Model, table: Table, reading: ReadingOptions) -> Dataset:
    """Encode a chunk, with its weights as written, since their scale is the whole table's."""
    target, columns = tree.schema.target, tree.schema.columns
    lacking = {
        role: None
        for role, name in {"group": target.group, "time": target.time}.items()
        if name and not table.names.matches(name)
    }
    schema = tree.schema.with_target(unscaled_weights=True, **lacking)
    present = {at for at, column in enumerate(columns) if table.names.matches(column.name)}
    data = encode(table, schema, reading, present | {*tree.used_columns})
    table = labelled(table, data, reading)
    if target.classes and (is_new := data.labels == len(target.classes)).any():
        row = int(np.argmax(is_new))
        raise InputError(
            f"{table.place(row)}: the tree has no class "
            f"{str(table.frame[table.find(target.name)].iloc[row])!r}. Correct or remove such "
            "rows, or fit a new tree."
        )
    return with_blocking(data, table, reading)


def _earlier(old: Training | None, new: Training) -> tuple[Training, ...]:
    """Keep what recognises the rows of the tables before, since they chose the splits."""
    if old is None:
        return ()
    if old.fingerprint == new.fingerprint:
        return old.earlier
    return (
        *old.earlier,
        Training(old.fingerprint, old.holdout, part_map=old.part_map, sketch=old.sketch),
    )


def _warn_of_small_leaves(tree: Model, original: Model) -> None:
    nodes, had_enough = tree.nodes, original.nodes.ids[original.nodes.weight >= _FEW_ROWS]
    is_small = nodes.is_leaf & (nodes.weight > 0) & (nodes.weight < _FEW_ROWS)
    if small := np.intersect1d(nodes.ids[is_small], had_enough).tolist():
        notices.warning(
            f"Fewer than {_FEW_ROWS} rows now decide the prediction at leaf {text.listing(small)}. "
            "Refit on more rows, or prune."
        )


def _warn_of_empty_nodes(tree: Model, original: Model) -> None:
    had_rows = original.nodes.ids[original.nodes.weight > 0]
    if empty := np.intersect1d(tree.nodes.ids[tree.nodes.weight == 0], had_rows).tolist():
        lost = " The splits from there down are gone." if tree.n_nodes < original.n_nodes else ""
        notices.warning(
            f"No row reaches node {text.listing(empty)}. Such a node predicts as its parent "
            f"does.{lost}"
        )
