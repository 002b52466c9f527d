"""Reads what counts and survival times need beside the target: exposures and event flags."""

from dataclasses import replace

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.targets import read_numbers, refuse_first
from treeprune.errors import InputError, notices
from treeprune.reading.table import Table
from treeprune.settings.options import ReadingOptions
from treeprune.support.arrays import Floats

# Within these, no rate or deviance overflows.
_LEAST_EXPOSURE, _MOST = 1e-30, 1e30
_EXPOSURES = f"Exposures must be from {_LEAST_EXPOSURE:g} to {_MOST:g}, or 0 without events."


def with_events(data: Dataset, table: Table, reading: ReadingOptions) -> Dataset:
    """Check any counts, and add their exposures. The table has the data's rows."""
    target, counts = data.schema.target, data.targets
    if target.task != "count":
        return data
    advice = f"Counts must be from 0 to {_MOST:g}."
    refuse_first(table, (counts < 0) | (counts > _MOST), counts, "count", target.name, advice)
    if target.exposure is None:
        return data
    exposures = _exposures(table, target.exposure, reading)
    is_faulty = np.isnan(exposures) | ((exposures == 0) & (counts > 0))
    refuse_first(table, is_faulty, exposures, "exposure", target.exposure, _EXPOSURES)
    if not exposures.any():
        raise InputError(f"{table.name}: every exposure in column {target.exposure!r} is zero.")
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
