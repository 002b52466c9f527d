"""Predicting the rows of a table, a chunk at a time so that memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treeprune.data.events import exposures_to_predict
from treeprune.data.matrix import are_exact, as_numbers
from treeprune.data.new_tables import encode_features
from treeprune.data.schema import Schema
from treeprune.outcomes.base import Predictions
from treeprune.reading.expected import Expected
from treeprune.reading.names import folded
from treeprune.reading.table import FRAME, Table, read_chunks
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints
from treeprune.tree import routing
from treeprune.tree.model import Model
from treeprune.workflows.drift import Monitor, may_show_shift
from treeprune.workflows.parts import given_data
from treeprune.workflows.survival_times import at_times

# Moving this many cells costs less than making new nodes does.
_FEW_CELLS = 10_000


@dataclass(frozen=True)
class Features:
    """The encoded values of the columns that a tree uses."""

    values: Floats
    # Where each of `used_columns` lies in `values`.
    places: Ints


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the table, and what the tree makes of them."""

    # The input columns that `keep` names, as the table spells them.
    kept: dict[str, pd.Series]
    features: Features
    predictions: Predictions

    def is_gap(self, tree: Model, column: int, row: int) -> bool:
        place = self.features.places[tree.used_columns.index(column)]
        return bool(np.isnan(self.features.values[place, row]))


def predict(tree: Model, settings: Settings) -> Iterator[Batch]:
    """Predict a table in at least one batch. Before the last, it is compared with training."""
    tree, source = at_times(tree, settings), given_data(settings)
    is_plain = not (settings.keep or settings.reading.names) and tree.asks_only_numbers
    if is_plain and isinstance(source, pd.DataFrame) and (features := _as_typed(tree, source)):
        with threads.limited_to(settings.jobs):
            made = predict_typed(tree, features, settings.reading.strict)
        yield Batch({}, features, made)
        return
    expected, monitor = tree.schema.expected().joined(Expected(settings.keep)), Monitor(tree)
    waiting: list[Batch] = []
    columns, exposure = _output_columns(tree), tree.schema.target.exposure
    for table in read_chunks(source, settings.reading, expected):
        yield from waiting
        kept = {name: table.frame[name] for name in map(table.find, settings.keep)}
        with threads.limited_to(settings.jobs):
            features = _encoded(tree, table, settings.reading)
            predictions = _routed(tree, features, columns)
        if exposure is not None:
            exposures = exposures_to_predict(table, exposure, settings.reading)
            predictions = replace(predictions, exposures=exposures)
        if table.is_chunk or may_show_shift(tree, features.values, features.places):
            monitor.add(features.values, features.places, predictions.reached, None)
        waiting = [Batch(kept, features, predictions)]
    monitor.report(table.name, settings.reading.strict)
    yield from waiting


def predict_typed(tree: Model, features: Features, strict: bool = False) -> Predictions:
    """Predict rows that need no reading, and compare them with training."""
    made = _routed(tree, features, _output_columns(tree))
    if may_show_shift(tree, features.values, features.places):
        monitor = Monitor(tree)
        monitor.add(features.values, features.places, made.reached, None)
        monitor.report(FRAME, strict)
    return made


def as_frame(tree: Model, settings: Settings) -> pd.DataFrame:
    """Tabulate the columns that `treeprune predict` writes."""
    tree, frames = at_times(tree, settings), []
    for made in (batch.predictions for batch in predict(tree, settings)):
        figures = figures_of(tree, made, slice(None)).T
        columns = dict(zip(tree.outcome.output_names(), figures, strict=True))
        answers = {"prediction": tree.outcome.typed(made.values)}
        frames.append(pd.DataFrame(answers | columns | {"leaf": tree.nodes.ids[made.reached]}))
    return pd.concat(frames, ignore_index=True)


def figures_of(tree: Model, made: Predictions, rows: slice | list[int]) -> Floats:
    """Give these rows' values in the outcome's output columns, with NaN where they have none."""
    entry, outcome = made.entry[rows], tree.outcome
    if made.columns is None:
        return made.outputs[entry, : tree.schema.n_classes]
    figures = made.columns[entry]
    is_unblended = np.isin(outcome.output_names(), outcome.unblended)
    figures[np.ix_(entry >= tree.n_nodes, is_unblended)] = np.nan
    return figures


def _output_columns(tree: Model) -> Floats | None:
    """Stack the output columns by node, unless they are simply the classes' probabilities."""
    if tree.schema.n_classes or not (columns := tree.outcome.output_columns()):
        return None
    return np.column_stack(list(columns.values()))


def _encoded(tree: Model, table: Table, reading: ReadingOptions) -> Features:
    columns = tree.schema.columns
    # An unused x stays in the schema, so that it is not taken for a used X.
    names = {folded(columns[at].name) for at in tree.used_columns}
    chosen = [at for at, column in enumerate(columns) if folded(column.name) in names]
    places = np.searchsorted(chosen, tree.used_columns)
    schema = Schema(tree.schema.target, tuple(columns[at] for at in chosen))
    return Features(encode_features(table, schema, reading, places.tolist()), places)


def _as_typed(tree: Model, frame: pd.DataFrame) -> Features | None:
    """Take the columns that the tree uses, if the frame holds them as numbers under its names."""
    place_of = {label: at for at, label in enumerate(frame.columns.tolist())}
    places = [place_of.get(tree.schema.columns[at].name, -1) for at in tree.used_columns]
    if min(places, default=-1) < 0 or len(place_of) < frame.shape[1]:
        return None
    dtypes, span = frame.dtypes.tolist(), slice(min(places), max(places) + 1)
    if not are_exact(dtypes[at] for at in places):
        return None
    # A span of columns needs no copy if they lie in one array.
    if span.stop - span.start <= 2 * len(places) and are_exact(dtypes[span]):
        values, own = as_numbers(frame.iloc[:, span]), np.array(places) - span.start
    else:
        values, own = as_numbers(frame.iloc[:, places]), np.arange(len(places))
    return None if values is None else Features(values, own)


def _routed(tree: Model, features: Features, columns: Floats | None) -> Predictions:
    """Predict by moving the values to the splits' columns or, if that is cheaper, the other way."""
    shape = len(tree.schema.columns), features.values.shape[1]
    if shape[0] * shape[1] < tree.n_nodes + _FEW_CELLS:
        values = np.empty(shape)
        values[tree.used_columns] = features.values[features.places]
        return routing.predict(tree, values, columns)
    places = np.full(shape[0] + 1, -1, np.int32)
    places[tree.used_columns] = features.places
    pointed = tree.nodes.replace(column=places[tree.nodes.column])
    return routing.predict(tree, features.values, columns, pointed)
