"""Sorts a table's rows by what they are to a tree, so that training rows never pass for new."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from treeprune.data.blocking import with_blocking
from treeprune.data.copies import Sketch
from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.new_tables import encode, labelled
from treeprune.data.parts import Holdout, Part
from treeprune.data.profile import profiles
from treeprune.errors import InputError, notices, quiet
from treeprune.reading.table import Table, read_table
from treeprune.settings.config import make_settings
from treeprune.settings.fields import Source
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import DEFINITIONS, Tables, names_in
from treeprune.support.arrays import Ints, Mask
from treeprune.support.figures import percent
from treeprune.support.text import counted, visible
from treeprune.tree.history import Training
from treeprune.tree.model import Model

# A sketch that covers fewer of a file's rows than this could miss their being training rows.
_ENOUGH_CHECKED = 200


class Sorted(NamedTuple):
    """A table's labelled rows, and those of each part. A row that cannot be told is in none."""

    data: Dataset
    rows: dict[Part, Ints]

    @property
    def held_out(self) -> Ints:
        """The rows that the tree has seen least of."""
        return self.rows.get(Part.TEST, self.rows.get(Part.VALIDATION, np.empty(0, np.int64)))

    def parts(self) -> dict[Part, Dataset]:
        return {part: self.data.take(rows) for part, rows in self.rows.items()}


def sort_rows(tree: Model, table: Table, reading: ReadingOptions) -> Sorted:
    """Find the tree's recorded parts if this is its table, and copies of its training rows."""
    data = encode(table, tree.schema, reading, tree.used_columns)
    rows = _sorted(tree, data, table, reading).rows
    for earlier in tree.training.earlier if tree.training else ():
        if Part.TEST in rows:
            then = _sorted(replace(tree, training=earlier), data, table, reading).rows
            rows = _without_known_rows(rows, then)
    return Sorted(data, rows)


def _without_known_rows(now: dict[Part, Ints], then: dict[Part, Ints]) -> dict[Part, Ints]:
    """Leave as test rows only those that were new to the tree before a refit, too."""
    none = np.empty(0, np.int64)
    rows = {
        part: np.union1d(now.get(part, none), np.intersect1d(now[Part.TEST], then.get(part, none)))
        for part in (Part.TRAIN, Part.VALIDATION)
    }
    rows[Part.TEST] = np.intersect1d(now[Part.TEST], then.get(Part.TEST, none))
    return {part: own for part, own in rows.items() if len(own)}


def _sorted(tree: Model, data: Dataset, table: Table, reading: ReadingOptions) -> Sorted:
    training = tree.training
    rows, everything = {}, np.arange(len(data))
    if training is None:
        return Sorted(data, {Part.TEST: everything})
    relation, new = training.fingerprint.compare(data), everything
    if relation == "shuffled" or (relation == "other" and _is_changed_file(training, table)):
        return Sorted(data, {Part.TRAIN: everything})
    if relation != "other":
        known, new = np.split(everything, [training.fingerprint.rows])
        rows = training.parts(data.take(known))
    if len(new):
        is_checked, is_copy = _copies(tree, training, data.take(new), table)
        if is_copy.any():
            found = (
                f"{table.name} has {counted(int(is_copy.sum()), 'row')} that the tree trained on"
            )
            rest = (
                ""
                if is_checked.all()
                else f", and {int(np.sum(~is_checked)):,} that cannot be checked"
            )
            notices.warning(f"{found}{rest}. Those do not count as held out.")
        else:
            is_checked[:] = True
        for part, own in {Part.TRAIN: new[is_copy], Part.TEST: new[is_checked & ~is_copy]}.items():
            if len(own):
                rows[part] = np.append(rows.get(part, own[:0]), own)
        _warn_of_known_groups(training, data, new[is_checked & ~is_copy], table, reading)
    return Sorted(data, {part: rows[part] for part in Part if part in rows})


def read_again(tree: Model, source: Source | None, reading: ReadingOptions) -> dict[Part, Dataset]:
    """Read the parts of the tree's own table, from this source or from where it was."""
    training, schema = tree.training, tree.schema
    assert training is not None
    recorded = training.reading
    if source is not None:
        recorded = recorded | reading_record(reading)
    elif training.path is None:
        raise InputError("The tree was not grown from a file.")
    elif not (source := Path(training.path)).exists():
        raise InputError(f"{source} is no longer there.")
    reading = make_settings(**recorded).reading
    with quiet():  # all was said when the tree was grown
        table = read_table(source, reading, schema.expected())
        # A table that the tree was refitted on may lack columns that it does not use.
        blank = {at for at, profile in enumerate(training.profiles) if profile.gaps == 1}
        data = encode(table, schema, reading, set(range(len(schema.columns))) - blank)
        data = with_blocking(data, labelled(table, data, reading), reading)
    relation = training.fingerprint.compare(data)
    is_whole = training.rows == training.fingerprint.rows
    if relation != "same" and not (relation == "shuffled" and is_whole):
        raise InputError(f"{table.name} differs from the table that the tree grew from.")
    data = data.take(np.arange(training.fingerprint.rows))
    return {part: data.take(rows) for part, rows in training.parts(data).items()}


def _copies(tree: Model, training: Training, data: Dataset, table: Table) -> tuple[Mask, Mask]:
    """Mark the rows that can be checked, and the copies. The training file settles any doubt."""
    names, sketch = [column.name for column in tree.schema.columns], training.sketch
    present = np.flatnonzero([bool(table.names.matches(name)) for name in names])
    is_whole, found = (
        len(present) == len(names),
        (np.ones(len(data), bool), np.zeros(len(data), bool)),
    )
    if sketch and is_whole:
        is_checked, is_copy = found = sketch.look_up(data.values)
        if sketch.coverage == 1 or (is_checked.sum() >= _ENOUGH_CHECKED and not is_copy.any()):
            return found
    try:
        train = read_again(tree, None, ReadingOptions())[Part.TRAIN]
    except InputError:
        if sketch and not is_whole:
            notices.warning(
                f"{table.name} lacks some of training's columns, and the training file is not at "
                "hand, so any training rows in it cannot be found."
            )
        return found
    return Sketch.of(train.values, present, len(train)).look_up(data.values, present)


def _is_changed_file(training: Training, table: Table) -> bool:
    """Tell whether a tree too old to have a sketch grew from what was once at this path."""
    path, grown_from = lasting_path(table.path), training.path
    if training.sketch or not (
        path and grown_from and Path(grown_from).exists() and Path(path).samefile(grown_from)
    ):
        return False
    notices.warning(
        f"{table.name} has changed since the tree grew from it. Its rows may be training rows, "
        "and count as such. A tree grown by this release can tell."
    )
    return True


def _warn_of_known_groups(
    training: Training, data: Dataset, rows: Ints, table: Table, reading: ReadingOptions
) -> None:
    name = data.schema.target.group
    if training.group_sketch is None or name is None or not table.names.matches(name):
        return
    groups = with_blocking(
        data.with_target(time=None), labelled(table, data, reading), reading
    ).groups
    assert groups is not None
    if known := training.group_sketch.known_share(groups[rows]):
        notices.warning(
            f"{table.name}: {percent(known)} of the new rows have a "
            f"{name} that training had, so their score may not hold for a new {name}."
        )


def training_record(
    data: Dataset, train: Dataset, holdout: Holdout, tables: Tables, reading: ReadingOptions,
    part_map: str | None = None,
) -> Training:  # fmt: skip
    """Record what finds and recognises a table, and those of its rows that a tree trained on."""
    return Training(
        Fingerprint.of(data),
        holdout,
        path=lasting_path(tables.data),
        validation_path=lasting_path(tables.validation),
        test_path=lasting_path(tables.test),
        reading=reading_record(reading),
        part_map=part_map,
        sketch=Sketch.of(train.values),
        group_sketch=None if train.groups is None else Sketch.of_groups(train.groups),
        profiles=profiles(train),
    )


def lasting_path(source: object) -> str | None:
    """Say where a source can be read again, if it is a file."""
    if not (isinstance(source, Path) and (source.is_file() or source.is_dir())):
        return None
    path = str(source.resolve())
    return path if visible(path) == path else None  # JSON cannot hold a name that is not UTF-8


def reading_record(reading: ReadingOptions) -> dict[str, Any]:
    """Pick the settings that a tree needs to read its table again."""
    values = {name: getattr(reading, name) for name in names_in("Reading")}
    del values["names"]  # the schema has them
    return {name: value for name, value in values.items() if value != DEFINITIONS[name].default}
