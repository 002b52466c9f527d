"""A later table, encoded under the schema that training found."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.events import with_events
from treeprune.data.matrix import stacked
from treeprune.data.schema import Column, Schema
from treeprune.data.targets import encode_target, in_rows, labelled_rows, row_weights
from treeprune.errors import InputError, notices
from treeprune.reading.cells import Cells
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.reading.table import Table
from treeprune.reading.tally import Tally
from treeprune.reading.values import (
    AS_WRITTEN,
    Parsed,
    is_lenient,
    parsed_values,
    refuse_misfits,
    refuse_other_unit,
    typed_kind,
    typed_values,
)
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option
from treeprune.support.arrays import Floats


def encode(
    table: Table, schema: Schema, options: ReadingOptions, needed: Collection[int]
) -> Dataset:
    """Encode the rows that have a target. Only `needed` columns can cause a notice or an error."""
    target = table.find(schema.target.name)
    table, targets = labelled_rows(table, encode_target(table, target, schema.target, options))
    weights = None
    if (weight := schema.target.weight) and table.names.matches(weight):
        weights = row_weights(table, table.find(weight), options)
        weights = weights if schema.target.unscaled_weights else in_rows(weights)
    elif weight:
        notices.info(f"{table.name} has no column {weight!r}, so each of its rows counts once.")
    values = encode_features(table, schema, options, needed)
    return with_events(Dataset(schema, values, targets, weights), table, options)


def encode_features(
    table: Table, schema: Schema, options: ReadingOptions, needed: Collection[int]
) -> Floats:
    """Encode every row. A column that is absent or unreadable is all gaps."""
    needed = set(needed)
    own_names = {schema.target.name, *(column.name for column in schema.columns)}
    columns = []
    for index, column in enumerate(schema.columns):
        values = np.broadcast_to(np.nan, len(table))
        if index in needed:
            values = _encoded(table, _find(table, column, own_names), column, options, loud=True)
        elif table.names.matches(column.name):
            with suppress(InputError):
                values = _encoded(table, _find(table, column, own_names), column, options, False)
        columns.append(values)
    table.report()
    return stacked(columns, len(table))


def _find(table: Table, column: Column, own_names: set[str]) -> str:
    name = table.find(column.name)
    if name != column.name and name in own_names:  # x cannot stand in for X if training had both
        raise InputError(f"{table.name} has no column {column.name!r}, which the tree uses.")
    return name


def _encoded(
    table: Table, name: str, column: Column, options: ReadingOptions, loud: bool
) -> Floats:
    if column.kind == "category":
        return _codes(table, name, column, options, loud)
    is_checked = loud and not is_lenient(table, name, options)
    typed = typed_kind(table.frame[name])
    # Databases hold times of day as durations, and a number may be a count of seconds.
    if typed == column.kind or (typed == "duration" and column.kind != "date"):
        values, percent = typed_values(table, name, loud), False
    else:
        parsed = Parsed.of(Cells.of(table.frame[name]), column.kind, column.unit, column.first_year)
        if is_checked and not column.lenient:
            refuse_other_unit(table, name, parsed, column.unit)
            refuse_misfits(table, name, parsed, may_be_categories=False)
        values, _ = parsed_values(table, name, parsed, options, column.notation, loud)
        percent = bool(parsed.percents.any())
    if is_checked and percent != column.percent:
        _refuse_other_scale(table, name, column, values)
    return values


def _refuse_other_scale(table: Table, name: str, column: Column, values: Floats) -> None:
    """Refuse percent signs in only one of two files, unless the other plainly holds shares."""
    if column.percent and (large := abs(values) > 1).any():
        place = table.place(int(np.argmax(large)))
        fault = f"{place}: column {name!r} has no percent sign, but it had one in training"
    elif not (column.percent or column.shares):
        fault = f"{table.name}: column {name!r} has percent signs, but training had numbers over 1"
    else:
        return
    raise InputError(
        f"{fault}. Write it as in training, or give {option('numeric', name)} to {AS_WRITTEN}."
    )


def _codes(table: Table, name: str, column: Column, options: ReadingOptions, loud: bool) -> Floats:
    cells = Cells.of(table.frame[name])
    codes = Codebook(column.codes()).codes_of(cells)
    if loud and (unseen := codes == UNSEEN).any():
        if options.strict:
            row, text = cells.first(unseen)
            raise InputError(
                f"{table.place(row)}: training never saw {text!r:.60} in column {name!r}. "
                f"Correct it, or leave out {option('strict')}."
            )
        if not column.pooled:  # or new levels are usual, and only too many of them are news
            count = int(cells.counts[unseen].sum())
            table.tally.add("unseen categories", name, count, cells.among(unseen))
    return cells.spread(codes)


def labelled(table: Table, data: Dataset, options: ReadingOptions) -> Table:
    """Keep the rows of a table that became the data's."""
    if len(table) == len(data):
        return table
    target, silent = data.schema.target, replace(table, tally=Tally())
    return table.where(~np.isnan(encode_target(silent, table.find(target.name), target, options)))
