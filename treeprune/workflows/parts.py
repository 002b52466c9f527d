"""A tree's training, validation and test rows, found when they are asked for."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.new_tables import encode
from treeprune.data.parts import Part
from treeprune.errors import InputError, notices
from treeprune.outcomes.scores import Score
from treeprune.reading.table import read_table
from treeprune.settings.fields import Source
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Settings, Tables
from treeprune.support.advice import option
from treeprune.support.files import STANDARD_STREAM
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary, score
from treeprune.workflows.recognition import read_again, sort_rows


def given_data(settings: Settings) -> Source:
    """Get the table that a saved tree is to be applied to."""
    if settings.tables.data is None:
        raise InputError(f"No data was given. Add {option('data', 'FILE')}.")
    is_piped = isinstance(settings.tables.data, Path) and settings.tables.data == STANDARD_STREAM
    if is_piped and STANDARD_STREAM in (settings.trees or [settings.tree]):
        raise InputError("The tree and the data cannot both come from standard input.")
    return settings.tables.data


def read_for(tree: Model, source: Source, reading: ReadingOptions) -> Dataset:
    """Read a table's labelled rows as the tree sees them."""
    table = read_table(source, reading, tree.schema.expected())
    return encode(table, tree.schema, reading, tree.used_columns)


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

    def for_tree(self, tree: Model) -> "Parts":
        """Pass the rows on to an edited tree. Other files are read again, for its new columns."""
        own = {
            part: self.find(part) for part in Part if part is Part.TRAIN or self._is_held_out(part)
        }
        parts = Parts(tree, self._tables, self._reading, self._in_memory)
        parts._found, parts._trouble = own, self._trouble
        return parts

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
        parts = sort_rows(self.tree, table, self._reading).parts()
        is_own_table = Part.TRAIN in parts and self._is_held_out(part)
        data = parts.get(part if is_own_table and part in parts else Part.TEST)
        if part is Part.VALIDATION and (
            data is None or (part not in parts and self._has_own_test(parts))
        ):
            raise InputError(
                f"{name} holds the tree's training rows, which cannot validate it. Give other "
                f"rows, or grow the tree with {option('validation_fraction', 0.25)}."
            )
        if data is None:
            notices.warning(f"{name} holds the training rows, so there is no test score.")
            return None
        if is_own_table:
            notices.info(f"{name} holds training rows, so only its {part} rows are used.")
            return data
        validation = self.find(Part.VALIDATION) if part is Part.TEST else None
        if validation is not None and Fingerprint.of(validation).compare(data) != "other":
            notices.warning(f"{name} holds the validation rows, so there is no test score.")
            return None
        return data

    @cached_property
    def _own_parts(self) -> dict[Part, Dataset]:
        """The parts of the training table, or nothing if it is not to be had as it was."""
        if self.tree.training is None:
            return {}
        try:
            return read_again(self.tree, self._tables.train, self._reading)
        except InputError as error:
            if self._tables.train is not None:
                raise
            self._trouble = str(error)
            return {}

    def _has_own_test(self, parts: Mapping[Part, Dataset]) -> bool:
        """Tell whether these may be the tree's own test rows, which must not validate it."""
        return Part.TRAIN in parts and self._is_held_out(Part.TEST)
