"""Predicting the rows of a table, a chunk at a time so that memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treeprune.data.events import exposures_to_predict
from treeprune.data.matrix import stacked
from treeprune.data.new_tables import encode_features
from treeprune.data.schema import Schema
from treeprune.errors import InputError
from treeprune.outcomes.base import Predictions
from treeprune.outcomes.survival import warn_of_late_times
from treeprune.reading.expected import Expected
from treeprune.reading.names import folded
from treeprune.reading.table import Table, read_chunks
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints
from treeprune.tree import routing
from treeprune.tree.model import Model
from treeprune.workflows.drift import Monitor
from treeprune.workflows.evaluate import given_data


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


def at_times(tree: Model, settings: Settings) -> Model:
    """Have a survival tree give its figures at any times that are asked for."""
    times, follow_up = tuple(dict.fromkeys(settings.column_options.at)), tree.nodes.follow_up
    if times in ((), tree.schema.target.at):
        return tree
    if follow_up is None:
        raise InputError(f"{option('at')} is for survival trees, and this one is for {tree.task}.")
    warn_of_late_times(times, follow_up.times)
    return tree.with_target(at=times)


def predict(tree: Model, settings: Settings) -> Iterator[Batch]:
    """Predict a table in at least one batch. Before the last, it is compared with training."""
    tree = at_times(tree, settings)
    expected, monitor = tree.schema.expected().joined(Expected(settings.keep)), Monitor(tree)
    waiting: list[Batch] = []
    columns, exposure = _output_columns(tree), tree.schema.target.exposure
    for table in read_chunks(given_data(settings), settings.reading, expected):
        yield from waiting
        kept = {name: table.frame[name] for name in map(table.find, settings.keep)}
        with threads.limited_to(settings.jobs):
            features = _in_place(tree, table) or _encoded(tree, table, settings.reading)
            predictions = _routed(tree, features, columns)
        if exposure is not None:
            exposures = exposures_to_predict(table, exposure, settings.reading)
            predictions = replace(predictions, exposures=exposures)
        monitor.add(features.values, features.places, predictions.reached, None)
        waiting = [Batch(kept, features, predictions)]
    monitor.report(table.name, settings.reading.strict)
    yield from waiting


def as_frame(tree: Model, settings: Settings) -> pd.DataFrame:
    """Tabulate the columns that `treeprune predict` writes."""
    tree, frames = at_times(tree, settings), []
    for made in (batch.predictions for batch in predict(tree, settings)):
        figures = figures_of(tree, made, slice(None)).T
        columns = dict(zip(tree.outcome.output_columns(), figures, strict=True))
        answers = {"prediction": tree.outcome.typed(made.values)}
        frames.append(pd.DataFrame(answers | columns | {"leaf": tree.nodes.ids[made.reached]}))
    return pd.concat(frames, ignore_index=True)


def figures_of(tree: Model, made: Predictions, rows: slice | list[int]) -> Floats:
    """Give these rows' values in the outcome's output columns, with NaN where they have none."""
    entry, outcome = made.entry[rows], tree.outcome
    if made.columns is None:
        return made.outputs[entry, : tree.schema.n_classes]
    figures = made.columns[entry]
    is_unblended = np.isin(list(outcome.output_columns()), outcome.unblended)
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


def _in_place(tree: Model, table: Table) -> Features | None:
    """View a frame whose columns lie in one array of floats, and need no encoding."""
    used = [tree.schema.columns[at] for at in tree.used_columns]
    if table.is_chunk or not used or any(c.kind != "number" or c.percent for c in used):
        return None
    places = table.frame.columns.get_indexer(pd.Index([column.name for column in used]))
    span = table.frame.iloc[:, places.min() : places.max() + 1]
    if places.min() < 0 or any(dtype != np.float64 for dtype in span.dtypes):
        return None
    columns = [column.to_numpy() for _, column in span.items()]
    if any(column.base is not columns[0].base for column in columns):
        return None
    values = stacked(columns, len(table))
    has_infinity = threads.in_blocks(
        lambda start, stop: np.isinf(values[:, start:stop]).any(), len(table), values.size
    )
    return None if any(has_infinity) else Features(values, places - places.min())


def _routed(tree: Model, features: Features, columns: Floats | None) -> Predictions:
    """Predict by pointing the splits at the values, which is cheaper than moving them."""
    places = np.full(len(tree.schema.columns) + 1, -1, np.int32)
    places[tree.used_columns] = features.places
    pointed = tree.nodes.replace(column=places[tree.nodes.column])
    return routing.predict(tree, features.values, columns, pointed)
