"""Finds and reads the columns that hold-outs must respect: a group, and a time."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError, notices
from treeprune.reading.cells import Cells
from treeprune.reading.kinds import ordered_reading
from treeprune.reading.levels import canonical
from treeprune.reading.names import folded
from treeprune.reading.table import Table
from treeprune.reading.values import parsed_values, typed_kind, typed_values
from treeprune.settings.fields import Names
from treeprune.settings.options import ReadingOptions, SamplingOptions
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints

_WHO = (
    "patient|pat|pt|subject|subj|participant|person|individual|respondent|case|customer|cust"
    "|client|user|member|employee|student|pupil|account|household|donor|borrower|animal|mouse"
)
_KEY = "id|no|nr|num|number|code|key"
_CASE_NAME = re.compile(
    rf"id|uid|uuid|[ps]id|mrn|usubjid|({_WHO})({_KEY}|)|({_KEY})({_WHO})"
    r"|(患者|病人|用户|客户)(编号|id)"
)
# Fewer values than these are a category, whatever they are called.
_LEAST_GROUPS, _LEAST_UNKEYED_GROUPS = 5, 12
# Fewer dates than this may be in order by chance, and make too few folds.
_LEAST_TIMES = 12


def group_column(table: Table, options: SamplingOptions, reserved: Collection[str]) -> str | None:
    """Find the column that is asked for, or else a repeating one that names a person or case."""
    if options.group is not None:
        return _named(table, options.group)
    for name in table.frame.columns:
        if name in reserved or not names_a_case(name):
            continue
        column = table.frame[name]
        least = (
            _LEAST_UNKEYED_GROUPS
            if re.fullmatch(_WHO, _letters(name)) and not _has_digits(column)
            else _LEAST_GROUPS
        )
        if least <= column.nunique() < column.count():
            notices.info(
                f"As {name} repeats, each one's rows stay on one side of every hold-out, and it "
                f"is no feature. {option('group', 'none')} turns this off."
            )
            return name
    return None


def names_a_case(name: str) -> bool:
    return bool(_CASE_NAME.fullmatch(_letters(name)))


def time_column(
    table: Table, data: Dataset, options: SamplingOptions, reading: ReadingOptions, dropped: Names
) -> str | None:
    """Find the column that is asked for, or else a date by which the rows are sorted."""
    if options.time is not None:
        return _named(table, options.time)
    if data.schema.target.group:  # the same people seldom come only in the latest rows
        return None
    dates = {
        c.name: data.values[at] for at, c in enumerate(data.schema.columns) if c.kind == "date"
    }
    for name in map(table.find, dropped):
        with suppress(InputError):
            dates[name] = _ordered_values(table, name, reading, kinds=("date",))
    for name, values in dates.items():
        steps = np.diff(values[~np.isnan(values)])
        rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        # A few rows may have been entered late.
        if max(rises, falls) >= _LEAST_TIMES and min(rises, falls) <= 0.02 * max(rises, falls):
            notices.info(
                f"As the rows are sorted by {name}, held-out rows are the latest. "
                f"{option('time', 'none')} turns this off."
            )
            return name
    return None


def with_blocking(data: Dataset, table: Table, reading: ReadingOptions) -> Dataset:
    """Add the groups and times that the target names. The table has the data's rows."""
    target, groups, times = data.schema.target, None, None
    if target.group is not None:
        groups = _group_hashes(table, table.find(target.group))
    if target.time is not None:
        features = [column.name for column in data.schema.columns if column.kind != "category"]
        if target.time in features:
            values = data.values[[column.name for column in data.schema.columns].index(target.time)]
        else:
            values = _ordered_values(
                table, table.find(target.time), reading, ("date", "number", "time")
            )
        times = np.fmax(values, -np.inf)  # a row without a time is never held out
    return replace(data, groups=groups, times=times)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name))


def _group_hashes(table: Table, name: str) -> Ints:
    """Hash each row's group, however it is spelled. A gap is 0."""
    cells = Cells.of(table.frame[name])
    texts = (
        canonical(text).casefold().lstrip("0").encode(errors="replace") for text in cells.texts
    )
    digests = b"".join(blake2b(text, digest_size=8).digest() for text in texts)
    return np.append(np.frombuffer(digests, "<u8"), np.uint64(0))[cells.codes]


def _named(table: Table, name: str) -> str | None:
    is_off = name.casefold() in ("none", "false", "off", "no") and not table.names.matches(name)
    return None if is_off else table.find(name)


def _has_digits(column: pd.Series) -> bool:
    return any(letter.isdigit() for value in column.dropna().iloc[:5] for letter in str(value))


def _ordered_values(table: Table, name: str, reading: ReadingOptions, kinds: Names) -> Floats:
    if typed_kind(table.frame[name]) in kinds:
        return typed_values(table, name, False).astype(np.float64)
    parsed = None if typed_kind(table.frame[name]) else ordered_reading(Cells.of(table.frame[name]))
    if parsed is None or parsed.kind not in kinds:
        raise InputError(f"{option('time', name)}: the column holds neither dates nor numbers.")
    return parsed_values(table, name, parsed, reading, None, False)[0]
