"""A tree's training, validation and test rows, found when they are asked for."""

from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.new_tables import encode
from treeprune.errors import InputError, notices, quiet
from treeprune.reading.table import Table, read_table
from treeprune.settings.config import make_settings
from treeprune.settings.run import Settings, Source, names_in
from treeprune.tree.model import Model
from treeprune.tree.scores import Score, Scorer, Summary, summarise, training_score
from treeprune.workflows.training import lasting_path


def read_for(tree: Model, source: Source, settings: Settings) -> Dataset:
    """A table's labelled rows, as the tree sees them."""
    return encode(
        read_table(source, settings, tree.schema), tree.schema, settings, tree.used_columns
    )


def parts_of(tree: Model, data: Dataset) -> dict[str, Dataset]:
    """The rows by what they are to the tree: its recorded parts if it knows them, else "test"."""
    training = tree.training
    relation = "other" if training is None else training.fingerprint.compare(data)
    if training is None or relation == "other":
        return {"test": data}
    if relation == "shuffled":  # the held-out rows can no longer be told from the others
        return {"train": data}
    known = training.fingerprint.rows
    parts = training.holdout.parts(data.take(np.arange(known)))
    if len(data) > known:
        parts["test"] = np.append(parts.get("test", np.empty(0, int)), np.arange(known, len(data)))
    return {name: data.take(rows) for name, rows in parts.items()}


def parts_in(tree: Model, table: Table, settings: Settings) -> dict[str, Dataset]:
    """As `parts_of`, for a table that may also be known by its path."""
    parts = parts_of(tree, encode(table, tree.schema, settings, tree.used_columns))
    path, grown_from = lasting_path(table.path), tree.training and tree.training.path
    is_own_file = (
        path and grown_from and Path(grown_from).exists() and Path(path).samefile(grown_from)
    )
    if "train" in parts or not is_own_file:
        return parts
    notices.warning(
        f"{table.name} has changed since the tree grew from it. Its rows may be training rows, and "
        "count as such."
    )
    return {"train": parts["test"]}


class Parts:
    """Rows named in the settings come first, and then those that the tree recorded."""

    def __init__(
        self, tree: Model, settings: Settings, known: dict[str, Dataset] | None = None
    ) -> None:
        self.tree, self.settings = tree, settings
        self._found: dict[str, Dataset | None] = dict(known or {})
        self._trouble = "The tree does not record where they are."

    def find(self, part: str) -> Dataset | None:
        if part not in self._found:
            self._found[part] = self._look_for(part)
        return self._found[part]

    def why_missing(self, part: str) -> str:
        if part == "train" or self._is_held_out(part):
            return f"{self._trouble} Give the training file with --train."
        return f"Give --{part} FILE, or grow the tree with --{part}-fraction 0.25."

    def summary(self, tree: Model) -> Summary:
        """The size and scores of this tree, or of any pruning of it."""
        scores = {"train": self._training_score(tree)}
        for part in ("validation", "test"):
            if (data := self.find(part)) is not None:
                scores[part] = Scorer.of(tree, data).score()
            elif self._is_held_out(part):
                notices.warning(f"The {part} rows are not scored. {self.why_missing(part)}")
        return summarise(tree, scores)

    def _training_score(self, tree: Model) -> Score:
        if self.settings.train is not None:
            self.find("train")  # so that a wrong file is noticed, even if nothing needs it
        if tree.recipe.missing == "fractional" and (train := self.find("train")) is not None:
            return Scorer.of(tree, train).score()
        if (training := tree.training) is None:
            return training_score(tree, round(tree.root.weight))
        held = training.holdout
        return training_score(tree, training.fingerprint.rows - held.validation - held.test)

    def _is_held_out(self, part: str) -> bool:
        return bool(self.tree.training and getattr(self.tree.training.holdout, part))

    def _look_for(self, part: str) -> Dataset | None:
        if part != "train" and (source := getattr(self.settings, part)) is not None:
            return self._held_out_in(source, part)
        if part == "train" or self._is_held_out(part):
            return self._own_parts.get(part)
        recorded = getattr(self.tree.training, f"{part}_path", None)
        if recorded and Path(recorded).is_file():
            return self._held_out_in(Path(recorded), part)
        return (self.tree.memory or {}).get(part)

    def _held_out_in(self, source: Source, part: str) -> Dataset | None:
        name = str(source) if isinstance(source, Path) else f"The {part} frame"
        table = read_table(source, self.settings, self.tree.schema)
        parts = parts_in(self.tree, table, self.settings)
        if "train" in parts:
            if part in parts:
                notices.info(f"{name} is the training table, so only its {part} rows are used.")
            elif part == "validation":
                raise InputError(
                    f"{name} holds the tree's training rows, which cannot validate it. Give "
                    "other rows, or grow the tree with --validation-fraction 0.25."
                )
            else:
                notices.warning(f"{name} holds the training rows, so there is no test score.")
            return parts.get(part)
        data = parts["test"]
        validation = self.find("validation") if part == "test" else None
        if validation is not None and Fingerprint.of(validation).compare(data) != "other":
            notices.warning(f"{name} holds the validation rows, so there is no test score.")
            return None
        return data

    @cached_property
    def _own_parts(self) -> dict[str, Dataset]:
        """The parts of the training table, or nothing if it is not to be had as it was."""
        tree, training, given = self.tree, self.tree.training, self.settings.train
        if training is None:
            return {}
        data = (tree.memory or {}).get("table")
        if given is not None or data is None:
            try:
                data = self._read_again(given)
            except InputError as error:
                if given is not None:
                    raise
                self._trouble = str(error)
                return {}
        return {name: data.take(rows) for name, rows in training.holdout.parts(data).items()}

    def _read_again(self, source: Source | None) -> Dataset:
        tree, training = self.tree, self.tree.training
        assert training is not None
        settings = self.settings
        if source is None:
            if training.path is None:
                raise InputError("The tree was not grown from a file.")
            source, settings = Path(training.path), Settings()
            if not source.is_file():
                raise InputError(f"{source} is no longer there.")
        recorded = make_settings(**training.reading)
        reading = {n: getattr(settings, n) or getattr(recorded, n) for n in names_in("Reading")}
        settings = msgspec.structs.replace(Settings(), **reading)
        with quiet():  # all was said when the tree was grown
            table = read_table(source, settings, tree.schema)
            data = encode(table, tree.schema, settings, range(len(tree.schema.columns)))
        relation, held = training.fingerprint.compare(data), training.holdout
        if relation != "same" and (relation != "shuffled" or held.validation or held.test):
            raise InputError(f"{table.name} differs from the table that the tree grew from.")
        return data.take(np.arange(training.fingerprint.rows))
