"""Reads what counts and survival times need beside the target: exposures and event flags."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema, Target
from treeprune.data.targets import read_numbers, refuse_first
from treeprune.errors import InputError, notices
from treeprune.reading.cells import Cells
from treeprune.reading.levels import UNSEEN, Codebook, canonical
from treeprune.reading.names import folded
from treeprune.reading.table import Table
from treeprune.settings.options import ColumnOptions, ReadingOptions
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Floats
from treeprune.support.text import either

# Within these, no rate or deviance overflows.
_LEAST_EXPOSURE, _MOST = 1e-30, 1e30
_EXPOSURES = f"Exposures must be from {_LEAST_EXPOSURE:g} to {_MOST:g}, or 0 without events."
_FLAGS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "event", "dead", "died", "deceased"), 1),
    **dict.fromkeys(("0", "false", "f", "no", "n", "censored", "alive", "living"), 0),
}


def with_events(data: Dataset, table: Table, reading: ReadingOptions) -> Dataset:
    """Check any counts or times, and add what goes with them. The table has the data's rows."""
    if data.schema.task == "survival":
        return _with_flags(data, table)
    return _with_exposures(data, table, reading) if data.schema.task == "count" else data


def with_event_column(target: Target, table: Table, options: ColumnOptions) -> Target:
    """Name the column of event flags, and learn any values that COL=VALUE gives them."""
    if options.event is None:
        return target
    name, value = event_column(table, options.event)
    target = structs.replace(target, event=name, at=tuple(dict.fromkeys(options.at)))
    if value is None:
        if folded(name).startswith("cens"):
            notices.warning(
                f"{name} is read as 1 for an event. If 1 means censored, give "
                f"{option('event', f'{name}=0')}."
            )
        return target
    cells = Cells.of(table.frame[name])
    codes = Codebook({value: 0}).codes_of(cells)
    if not (codes == 0).any():
        raise InputError(
            f"{option('event')}: no row of {name!r} is {value!r}. {suggestion(value, cells.texts)}"
        )
    others = [cells.texts[int(np.argmax(cells.counts * (codes != 0)))]] if codes.any() else []
    return structs.replace(target, event_values=(value, *others))


def event_column(table: Table, given: str) -> tuple[str, str | None]:
    """Read COL or COL=VALUE."""
    name, is_valued, value = given.rpartition("=")
    if table.names.matches(given) or not is_valued:
        return table.find(given), None
    return table.find(name), value


def with_baseline(schema: Schema, train: Dataset) -> Schema:
    """Learn the Nelson–Aalen cumulative hazard of these rows, if they have survival times."""
    if train.durations is None:
        return schema
    times, place = np.unique(train.durations, return_inverse=True)
    events = np.bincount(place, train.weights * train.targets)
    at_risk = np.cumsum(np.bincount(place, train.weights)[::-1])[::-1]
    ends = np.flatnonzero(events)
    hazards = np.cumsum(events[ends] / at_risk[ends])
    return schema.with_target(
        baseline_times=tuple(times[ends].tolist()), baseline_hazards=tuple(hazards.tolist())
    )


def with_own_baseline(data: Dataset) -> Dataset:
    """Make any hazards relative to these rows, as they are to be a tree's training rows."""
    return with_hazards(replace(data, schema=with_baseline(data.schema, data)))


def with_hazards(data: Dataset) -> Dataset:
    """Give rows with survival times their exposure: the schema's baseline, or else their own."""
    if data.durations is None:
        return data
    target = data.schema.target
    if not target.baseline_times:
        target = with_baseline(data.schema, data).target
    steps = np.searchsorted(target.baseline_times, data.durations, "right")
    # An event before the first in training counts as that one, as none would be expected.
    steps = np.maximum(steps, data.labels)
    return replace(data, exposures=np.array([0, *(target.baseline_hazards or [1.0])])[steps])


def _with_flags(data: Dataset, table: Table) -> Dataset:
    target, times = data.schema.target, data.targets
    refuse_first(table, times < 0, times, "time", target.name, "Times must be 0 or more.")
    name = table.find(target.event or "")
    cells = Cells.of(table.frame[name])
    if target.event_values:
        codebook = Codebook(dict(zip(target.event_values, (1, 0), strict=False)))
        flags, wanted = codebook.codes_of(cells), either(target.event_values)
    else:
        words = (canonical(text).casefold() for text in cells.texts)
        flags = np.array([_FLAGS.get(word, UNSEEN) for word in words], np.float64)
        wanted = (
            f"1 or yes, and 0 or no if censored. {option('event', f'{name}=VALUE')} names another"
        )
    flags = cells.spread(flags)
    if not (is_known := flags >= 0).all():
        row = int(np.argmin(is_known))
        found = "missing" if np.isnan(flags[row]) else f"{cells.texts[cells.codes[row]]!r:.60}"
        raise InputError(
            f"{table.place(row)}: the event in column {name!r} is {found}. It must have one of "
            f"two values: {wanted}."
        )
    return with_hazards(replace(data, targets=flags, durations=times))


def _with_exposures(data: Dataset, table: Table, reading: ReadingOptions) -> Dataset:
    target, counts = data.schema.target, data.targets
    advice = f"Counts must be from 0 to {_MOST:g}."
    refuse_first(table, (counts < 0) | (counts > _MOST), counts, "count", target.name, advice)
    if target.exposure is None:
        return data
    exposures = _exposures(table, target.exposure, reading)
    is_faulty = np.isnan(exposures) | ((exposures == 0) & (counts > 0))
    refuse_first(table, is_faulty, exposures, "exposure", target.exposure, _EXPOSURES)
    return replace(data, exposures=exposures)


def exposures_to_predict(table: Table, name: str, reading: ReadingOptions) -> Floats | None:
    """Read the exposures of rows to predict, with NaN for a gap, if the table has the column."""
    if table.names.matches(name):
        return _exposures(table, name, reading)
    notices.warning(
        f"{table.name} has no column {name!r}, so each prediction is for one unit of it."
    )
    return None


def _exposures(table: Table, name: str, reading: ReadingOptions) -> Floats:
    exposures, _ = read_numbers(table, table.find(name), reading)
    is_faulty = (exposures != 0) & ((exposures < _LEAST_EXPOSURE) | (exposures > _MOST))
    refuse_first(table, is_faulty, exposures, "exposure", name, _EXPOSURES)
    return exposures
