"""Reads a training table, and says what defaults shaped its tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from treeprune import kernels
from treeprune.data.blocking import group_column, time_column, with_blocking
from treeprune.data.constraints import with_constraints
from treeprune.data.dataset import Dataset
from treeprune.data.inference import infer_dataset
from treeprune.data.leaks import suspect_columns
from treeprune.data.new_tables import labelled
from treeprune.data.schema import Column, Schema, Target
from treeprune.errors import InputError, notices
from treeprune.outcomes import OUTCOMES
from treeprune.outcomes.classes import event_of
from treeprune.reading.expected import Expected
from treeprune.reading.table import FRAME, read_table
from treeprune.settings.algorithms import ALGORITHMS, Algorithm
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.support.figures import number
from treeprune.support.text import listing
from treeprune.workflows.decision import decided
from treeprune.workflows.outliers import slips

_SLOW_CELLS = 5000


@dataclass(frozen=True)
class TrainingTable:
    """Every labelled row, under a schema that is not yet fitted."""

    data: Dataset
    # The rows that take no part, as their targets are slips.
    slips: Sequence[int] = ()

    @cached_property
    def usable(self) -> Dataset:
        return self.data.take(np.delete(np.arange(len(self.data)), list(self.slips)))


def read_training(settings: Settings, algorithm: Algorithm | None = None) -> TrainingTable:
    if settings.tables.data is None:
        raise InputError("No data was given. Name a CSV file, or set `data` in the config.")
    reading, columns = settings.reading, settings.column_options
    is_numeric = columns.task in (None, "regression") and not (columns.exposure or columns.event)
    if settings.growth.criterion == "absolute" and is_numeric:
        columns = structs.replace(columns, task="quantile")
    if settings.growth.criterion == "poisson" and columns.task is None and not columns.event:
        columns = structs.replace(columns, task="count")
    table = read_table(settings.tables.data, reading, Expected(target=columns.target))
    reserved = [
        found
        for name in (columns.target, columns.weight, columns.exposure)
        if name
        for found in table.names.matches(name)
    ]
    group = group_column(table, settings.sampling, reserved)
    if group in reserved:
        raise InputError(f"{option('group', group)}: the target or the weight cannot be the group.")
    if group and group not in map(table.find, columns.features):
        columns = structs.replace(columns, drop=(*columns.drop, group))
    data = infer_dataset(
        table, columns, reading, algorithm or ALGORITHMS[settings.growth.algorithm]
    )
    OUTCOMES[data.schema.task].check_rows(data)
    data = data.with_target(
        group=group, **decided(data.schema.target, data.class_totals, settings.decision)
    )
    data = with_constraints(data, columns, event_of(data.schema.target, data.class_totals))
    table = labelled(table, data, reading)
    data = data.with_target(time=time_column(table, data, settings.sampling, reading, columns.drop))
    data = with_blocking(data, table, reading)
    return _inspected(data, table.place, reading)


def typed_training(
    values: Floats, names: Sequence[str], target: Target, targets: Floats
) -> TrainingTable:
    """Take columns of numbers that need no reading, in tie-breaking order, under the defaults."""
    is_large = np.logical_or.reduce(abs(values) > 1, axis=1)
    columns = (
        Column(name, "number", shares=not own) for name, own in zip(names, is_large, strict=True)
    )
    data = Dataset(Schema(target, tuple(columns)), values, targets)
    OUTCOMES[data.schema.task].check_rows(data)
    return _inspected(data, lambda row: f"{FRAME}, row {row + 1}", ReadingOptions())


def _inspected(
    data: Dataset, place: Callable[[int], str], reading: ReadingOptions
) -> TrainingTable:
    """Warn of what may spoil the tree, and find any slips. `place` names a row."""
    _warn_of_trouble(data)
    found = slips(data) if data.schema.task == "regression" and not reading.all_rows else []
    for row in found:
        notices.warning(
            f"{place(row)}: {data.schema.target.name} is {number(data.targets[row])}, far from "
            "that of all rows like it, so the row is left out. Correct it, or give "
            f"{option('all_rows', True)} to keep it."
        )
    return TrainingTable(data, found)


def _warn_of_trouble(data: Dataset) -> None:
    if data.values.size > _SLOW_CELLS and not kernels.compiled():
        notices.warning(
            "The kernels are not compiled, so this may take a hundred times as long. Install a "
            "C compiler, and then install treeprune again."
        )
    if suspects := suspect_columns(data):
        which = f"each of {listing(suspects)}" if len(suspects) > 1 else suspects[0]
        notices.warning(
            f"Possible leak: {which} alone predicts {data.schema.target.name} almost "
            f"perfectly. If it is not known at prediction time, leave it out with {option('drop')}."
        )
