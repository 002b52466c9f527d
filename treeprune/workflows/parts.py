"""A tree's training, validation and test rows, found when they are asked for."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.new_tables import encode
from treeprune.data.resampling import Part, Resampler
from treeprune.errors import InputError, notices, quiet
from treeprune.outcomes.scores import Score
from treeprune.reading.table import Table, read_table
from treeprune.settings.config import make_settings
from treeprune.settings.fields import Source
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import DEFINITIONS, Tables, names_in
from treeprune.support.advice import option
from treeprune.support.text import visible
from treeprune.tree.history import Training
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary, score


def read_for(tree: Model, source: Source, reading: ReadingOptions) -> Dataset:
    """Read a table's labelled rows as the tree sees them."""
    table = read_table(source, reading, tree.schema.expected())
    return encode(table, tree.schema, reading, tree.used_columns)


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


def parts_of(tree: Model, data: Dataset) -> dict[Part, Dataset]:
    """Sort rows into the tree's recorded parts if it knows them, or else call them test rows."""
    training = tree.training
    relation = "other" if training is None else training.fingerprint.compare(data)
    if training is None or relation == "other":
        return {Part.TEST: data}
    if relation == "shuffled":  # the held-out rows can no longer be told from the others
        return {Part.TRAIN: data}
    known = training.fingerprint.rows
    parts = Resampler(data.take(np.arange(known))).parts(training.holdout)
    if len(data) > known:
        parts[Part.TEST] = np.append(
            parts.get(Part.TEST, np.empty(0, int)), np.arange(known, len(data))
        )
    return {name: data.take(rows) for name, rows in parts.items()}


def parts_in(tree: Model, table: Table, reading: ReadingOptions) -> dict[Part, Dataset]:
    """Sort a table as `parts_of` does, knowing it also by its path."""
    parts = parts_of(tree, encode(table, tree.schema, reading, tree.used_columns))
    path, grown_from = lasting_path(table.path), tree.training and tree.training.path
    is_own_file = (
        path and grown_from and Path(grown_from).exists() and Path(path).samefile(grown_from)
    )
    if Part.TRAIN in parts or not is_own_file:
        return parts
    notices.warning(
        f"{table.name} has changed since the tree grew from it. Its rows may be training rows, and "
        "count as such."
    )
    return {Part.TRAIN: parts[Part.TEST]}


class Parts:
    """Finds a tree's rows: in the tables that are named, in memory, or where the tree says."""

    def __init__(
        self,
        tree: Model,
        tables: Tables,
        reading: ReadingOptions,
        in_memory: Mapping[Part, Dataset],
    ) -> None:
        self.tree, self._tables, self._reading, self._in_memory = tree, tables, reading, in_memory
        self._found: dict[Part, Dataset | None] = {}
        self._trouble = "The tree does not record where they are."

    def find(self, part: Part) -> Dataset | None:
        if part not in self._found:
            self._found[part] = self._look_for(part)
        return self._found[part]

    def find_all(self) -> dict[Part, Dataset]:
        found = {part: self.find(part) for part in (Part.TRAIN, Part.VALIDATION, Part.TEST)}
        return {part: data for part, data in found.items() if data is not None}

    def why_missing(self, part: Part) -> str:
        if part is Part.TRAIN or self._is_held_out(part):
            return f"{self._trouble} Give the training file with {option('train')}."
        fraction = option(f"{part}_fraction", 0.25)
        return f"Give {option(part, 'FILE')}, or grow the tree with {fraction}."

    def summary(self, tree: Model) -> Summary:
        """Give the size and scores of this tree, or of any pruning of it."""
        scores = {Part.TRAIN: self._training_score(tree)}
        for part in (Part.VALIDATION, Part.TEST):
            if (data := self.find(part)) is not None:
                scores[part] = score(tree, data)
            elif self._is_held_out(part):
                notices.warning(f"The {part} rows are not scored. {self.why_missing(part)}")
        return Summary.of(tree, scores)

    def _training_score(self, tree: Model) -> Score:
        if self._tables.train is not None:
            self.find(Part.TRAIN)  # so that a wrong file is noticed, even if nothing needs it
        if tree.recipe.missing == "fractional" and (train := self.find(Part.TRAIN)) is not None:
            return score(tree, train)
        rows = tree.training.rows if tree.training else round(tree.root.weight)
        return tree.outcome.training_score(rows, tree.nodes.is_leaf)

    def _is_held_out(self, part: Part) -> bool:
        return self.tree.training is not None and part in self.tree.training.holdout.counts()

    def _look_for(self, part: Part) -> Dataset | None:
        if part is not Part.TRAIN and (source := getattr(self._tables, part)) is not None:
            return self._held_out_in(source, part)
        is_own = part is Part.TRAIN or self._is_held_out(part)
        if part in self._in_memory and not (is_own and self._tables.train is not None):
            return self._in_memory[part]
        if is_own:
            return self._own_parts.get(part)
        recorded = getattr(self.tree.training, f"{part}_path", None)
        return (
            self._held_out_in(Path(recorded), part)
            if recorded and Path(recorded).is_file()
            else None
        )

    def _held_out_in(self, source: Source, part: Part) -> Dataset | None:
        name = str(source) if isinstance(source, Path) else f"The {part} frame"
        table = read_table(source, self._reading, self.tree.schema.expected())
        parts = parts_in(self.tree, table, self._reading)
        if Part.TRAIN in parts:
            if part in parts:
                notices.info(f"{name} is the training table, so only its {part} rows are used.")
            elif part is Part.VALIDATION:
                raise InputError(
                    f"{name} holds the tree's training rows, which cannot validate it. Give "
                    f"other rows, or grow the tree with {option('validation_fraction', 0.25)}."
                )
            else:
                notices.warning(f"{name} holds the training rows, so there is no test score.")
            return parts.get(part)
        data = parts[Part.TEST]
        validation = self.find(Part.VALIDATION) if part is Part.TEST else None
        if validation is not None and Fingerprint.of(validation).compare(data) != "other":
            notices.warning(f"{name} holds the validation rows, so there is no test score.")
            return None
        return data

    @cached_property
    def _own_parts(self) -> dict[Part, Dataset]:
        """The parts of the training table, or nothing if it is not to be had as it was."""
        if (training := self.tree.training) is None:
            return {}
        try:
            data = self._read_again(training)
        except InputError as error:
            if self._tables.train is not None:
                raise
            self._trouble = str(error)
            return {}
        return Resampler(data).split(training.holdout)

    def _read_again(self, training: Training) -> Dataset:
        source, schema, recorded = self._tables.train, self.tree.schema, training.reading
        if source is not None:
            recorded = recorded | reading_record(self._reading)
        elif training.path is None:
            raise InputError("The tree was not grown from a file.")
        elif not (source := Path(training.path)).exists():
            raise InputError(f"{source} is no longer there.")
        reading = make_settings(**recorded).reading
        with quiet():  # all was said when the tree was grown
            table = read_table(source, reading, schema.expected())
            data = encode(table, schema, reading, range(len(schema.columns)))
        relation, held = training.fingerprint.compare(data), training.holdout
        if relation != "same" and (relation != "shuffled" or held.validation or held.test):
            raise InputError(f"{table.name} differs from the table that the tree grew from.")
        return data.take(np.arange(training.fingerprint.rows))
