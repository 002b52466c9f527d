"""A training table as a dataset: which columns are features, and of what kind."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.events import with_event_column, with_events
from treeprune.data.matrix import stacked
from treeprune.data.schema import Column, Schema
from treeprune.data.targets import (
    count_variants,
    in_rows,
    infer_target,
    labelled_rows,
    row_weights,
)
from treeprune.errors import InputError, notices
from treeprune.limits import MAX_LEVELS
from treeprune.reading import kinds
from treeprune.reading.bands import in_band_order
from treeprune.reading.cells import Cells, cell_text
from treeprune.reading.levels import Codebook, find_levels
from treeprune.reading.names import UNNAMED, folded
from treeprune.reading.numbers import Notation
from treeprune.reading.table import Table
from treeprune.reading.values import Parsed, parsed_values, refuse_misfits, typed_kind, typed_values
from treeprune.settings.algorithms import Algorithm
from treeprune.settings.fields import Names
from treeprune.settings.options import ColumnOptions, Options, ReadingOptions
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.support.text import listing

_IDENTIFIER = "Left out as identifiers: {}. Name them in {} to keep them."
_EMPTY = "Left out as empty: {}."


def infer_dataset(
    table: Table, options: ColumnOptions, reading: ReadingOptions, algorithm: Algorithm
) -> Dataset:
    """Encode the rows that have a target, under a schema with nothing yet pooled or filled."""
    if options.target is None:
        columns = listing(table.frame.columns, 16)
        raise InputError(
            f"Name the column to predict with {option('target')}. {table.name} has: {columns}."
        )
    name = table.find(options.target)
    options = replace(options, **_exact_names(table, options, "features", "drop"))
    reading = replace(reading, **_exact_names(table, reading, "categorical", "numeric"))
    weight = None if options.weight is None else table.find(options.weight)
    if name in (*options.features, weight):
        raise InputError(f"{name!r} is the target, so it cannot be a feature or the weight too.")
    exposure = options.exposure and table.find(options.exposure)
    target, targets = infer_target(table, name, options, reading, algorithm)
    table, targets = labelled_rows(table, targets)
    task = Schema(target, ()).task
    target = replace(target, task=task, lenient=name in reading.numeric, weight=weight)
    target = with_event_column(replace(target, exposure=exposure), table, options)
    for setting, column in {"exposure": exposure, "event": target.event}.items():
        if column is not None and column in (name, weight):
            raise InputError(f"{option(setting, column)}: that is the target or the weight.")
    if target.event in options.features:
        raise InputError(f"{target.event!r} is the event, so it cannot be a feature too.")
    weights = None
    if weight is not None:
        weights = in_rows(row_weights(table, weight, reading))
        notices.info(f"Rows are weighted by {weight}.")

    reader = _FeatureReader(table, reading, options.features)
    features = []
    left_out = defaultdict(list)
    for candidate in _candidates(table, options, reserved=(name, weight, exposure, target.event)):
        if isinstance(feature := reader.read(candidate), str):
            left_out[feature].append(candidate)
        else:
            features.append(feature)
    for reason, names in left_out.items():
        notices.info(reason.format(listing(names), option("features")))
    table.report()

    named = (replace(c, header=table.headers.get(c.name, "")) for c, _ in features)
    schema = Schema(target, tuple(named), table.form)
    values = stacked([own for _, own in features], len(table))
    return with_events(Dataset(schema, values, targets, weights), table, reading)


def _exact_names(table: Table, options: Options, *settings: str) -> dict[str, Names]:
    """Spell the columns that these settings name as the table does."""
    return {s: tuple(dict.fromkeys(map(table.find, getattr(options, s)))) for s in settings}


def _candidates(
    table: Table, options: ColumnOptions, reserved: Collection[str | None]
) -> list[str]:
    """List the columns that may be features, in tie-breaking order."""
    others = (n for n in table.frame.columns if n not in reserved and not _is_margin(table, n))
    names = options.features or sorted(others, key=lambda name: (folded(name), name))
    dropped = set(options.drop)
    return [name for name in names if name not in dropped]


def _is_margin(table: Table, name: str) -> bool:
    return name.startswith(UNNAMED) and bool(table.frame[name].isna().all())


def _are_shares(values: Floats) -> bool:
    # The first rows rule most columns out.
    return not any((abs(part) > 1).any() for part in (values[:100], values))


@dataclass(frozen=True)
class _FeatureReader:
    table: Table
    options: ReadingOptions
    features: Names

    def read(self, name: str) -> tuple[Column, Floats] | str:
        """Read the column and its values, or the notice of why it is left out."""
        if name == f"{UNNAMED}0" and name not in self._kept:
            return _IDENTIFIER
        column = self.table.frame[name]
        kind = typed_kind(column)
        if kind and name not in self.options.categorical:
            typed = Column(name, kind, notation=self.table.typed_notation)
            return self._unless_useless(typed, typed_values(self.table, name))
        cells = Cells.of(column)
        if name in self.options.numeric or not cells.texts:
            return self._ordered(name, kinds.ordered_reading(cells) or Parsed.of(cells, "number"))
        is_declared = name in self.options.categorical or column.dtype == "category"
        if not is_declared and (parsed := kinds.ordered_reading(cells)):
            return self._ordered(name, parsed)
        if name not in self._kept and kinds.is_identifying_text(name, cells):
            return _IDENTIFIER
        return self._categories(name, cells)

    @cached_property
    def _kept(self) -> set[str]:
        """Whoever names a column, or gives its kind, wants it."""
        return {*self.features, *self.options.categorical, *self.options.numeric}

    def _ordered(self, name: str, parsed: Parsed) -> tuple[Column, Floats] | str:
        lenient = name in self.options.numeric
        if name not in self._kept and self._is_mixed_identifier(name, parsed):
            return _IDENTIFIER
        if not lenient:
            refuse_misfits(self.table, name, parsed, may_be_categories=True)
        usual = self._usual_date_order(parsed) if parsed.kind == "date" else None
        values, notation = parsed_values(self.table, name, parsed, self.options, usual)
        column = Column(
            name, parsed.kind, notation=notation, unit=parsed.unit, first_year=parsed.first_year,
            percent=bool(parsed.percents.any()), lenient=lenient,
        )  # fmt: skip
        return self._unless_useless(column, values)

    @staticmethod
    def _is_mixed_identifier(name: str, parsed: Parsed) -> bool:
        is_suspect = kinds.has_identifier_name(name) and bool(parsed.strays.any())
        return is_suspect and kinds.is_identifying_text(name, parsed.cells)

    def _usual_date_order(self, parsed: Parsed) -> Notation | None:
        return None if parsed.shown() or not parsed.ambiguous.any() else self._file_date_order

    @cached_property
    def _file_date_order(self) -> Notation | None:
        """The order that the table's other dates show, if they agree."""
        texts = (column for _, column in self.table.frame.items() if not typed_kind(column))
        readings = (kinds.ordered_reading(Cells.of(column)) for column in texts)
        shown = {order for r in readings if r and r.kind == "date" for order in r.shown()}
        return shown.pop() if len(shown) == 1 else None

    def _unless_useless(self, column: Column, values: Floats) -> tuple[Column, Floats] | str:
        if column.kind == "number" and _are_shares(values):
            column = replace(column, shares=True)
        if column.name in self.features:
            return column, values
        if np.isnan(values[0]) and np.isnan(values).all():
            return _EMPTY
        is_suspect = column.kind == "number" and kinds.has_identifier_name(column.name)
        if (
            is_suspect
            and column.name not in self._kept
            and kinds.are_distinct_whole_numbers(values)
        ):
            return _IDENTIFIER
        return column, values

    def _categories(self, name: str, cells: Cells) -> tuple[Column, Floats]:
        if len(cells.texts) > MAX_LEVELS:
            raise InputError(
                f"Column {name!r} has over the limit of {MAX_LEVELS:,} levels. Give "
                f"{option('drop', name)}."
            )
        levels, variants = find_levels(cells, exact=name in self.options.categorical)
        count_variants(self.table, name, cells, variants)
        written = {*cells.texts, *cells.padded}.difference(levels)
        order = self._order_of(name, levels)
        column = Column(
            name, "category", tuple(order or levels), bool(order), spellings=tuple(sorted(written))
        )
        return column, cells.spread(Codebook(column.codes()).codes_of(cells))

    def _order_of(self, name: str, levels: list[str]) -> list[str] | None:
        """Sort levels that have an order: an ordered categorical's own, or that of bands."""
        dtype = self.table.frame[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            ranks = Codebook({cell_text(value): at for at, value in enumerate(dtype.categories)})
            return sorted(levels, key=ranks.code)
        return None if name in self.options.categorical else in_band_order(levels)
