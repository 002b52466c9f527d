"""A column's cells as numbers or dates, in the notation that the column and its file show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprune.errors import InputError
from treeprune.reading.cells import Cells, holds_numbers
from treeprune.reading.dates import parse_dates, seconds_of
from treeprune.reading.numbers import GAP_WORDS, Notation, parse_number
from treeprune.reading.table import Table
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Mask

Kind = Literal["number", "date", "time", "duration"]

AS_WRITTEN = "take the numbers as they are, with 12% as 0.12"
_GAPS = "read as gaps"
_NOTATIONS: dict[Kind, tuple[Notation, Notation]] = {
    "number": ("point", "comma"),
    "date": ("dmy", "mdy"),
}
# What is in doubt, and the setting that decides.
_QUESTIONS = {
    "number": ("a decimal point or a decimal comma", "decimal"),
    "date": ("the day or the month first", "date_order"),
}


def typed_kind(column: pd.Series) -> Kind | None:
    """Give the kind of a column that needs no parsing."""
    if column.dtype.kind == "M":
        return "date"
    return "number" if holds_numbers(column) or column.dtype.kind == "m" else None


def typed_values(table: Table, name: str, counting: bool = True) -> Floats:
    """Give the values of such a column, not copied if that can be avoided."""
    column = table.frame[name]
    if column.dtype.kind == "M":
        return seconds_of(column)
    if column.dtype.kind == "m":
        return np.asarray(column.dt.total_seconds(), np.float64)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        wholes = column.to_numpy()
        if counting and len(wholes) and max(int(wholes.max()), -int(wholes.min())) > 2**53:
            merged = len(np.unique(wholes)) - len(np.unique(wholes.astype(np.float64)))
            table.tally.add("numbers too long to tell apart", name, merged, ["over 15 digits"])
        return wholes  # widened only when the columns are put together
    values = column.to_numpy(np.float64)
    if np.isfinite(values).all():
        return values
    if counting and name in table.gap_words:
        words = sorted(table.gap_words[name])
        table.tally.add(_GAPS, name, int(np.isnan(values).sum()), [f"{', '.join(words)} or empty"])
    if (infinite := np.isinf(values)).any():
        if counting:
            table.tally.add(_GAPS, name, int(infinite.sum()), ["infinity"])
        return np.where(infinite, np.nan, values)
    return values


@dataclass(frozen=True, eq=False)
class Parsed:
    """Each distinct text of a column, read in both notations of a kind. NaN where it fails."""

    cells: Cells
    kind: Kind
    first: Floats
    second: Floats
    # Which texts say that there is no value.
    gaps: Mask
    # Each text's percent or currency sign, or "".
    units: NDArray[np.str_]

    @classmethod
    def of(cls, cells: Cells, kind: Kind) -> "Parsed":
        gaps = np.array([text in GAP_WORDS for text in cells.texts], bool)
        units = np.zeros(len(gaps), "U3")
        if kind == "date":
            return cls(cells, kind, *parse_dates(cells.texts), gaps, units)
        point = np.array(pd.to_numeric(np.array(cells.texts, object), errors="coerce"), np.float64)
        # pandas has read the plain ones. Of those, only the likes of 1.234 can have a comma value.
        comma = np.where(["." in text for text in cells.texts], np.nan, point)
        doubtful = np.array([text[-4:-3] == "." for text in cells.texts], bool)
        for index in np.flatnonzero((np.isnan(point) | doubtful) & ~gaps):
            if number := parse_number(cells.texts[index]):
                point[index] = np.nan if number.point is None else number.point
                comma[index] = np.nan if number.comma is None else number.comma
                units[index] = number.unit
        gaps |= np.isinf(point) | np.isinf(comma)
        point[gaps] = comma[gaps] = np.nan
        return cls(cells, kind, point, comma, gaps, units)

    @property
    def readable(self) -> Mask:
        return ~(np.isnan(self.first) & np.isnan(self.second))

    @property
    def strays(self) -> Mask:
        """The texts that are neither values nor gaps."""
        return ~self.readable & ~self.gaps

    @property
    def percents(self) -> Mask:
        return np.asarray(self.units == "%")

    @property
    def amounts(self) -> Mask:
        return np.asarray(self.units != "") & ~self.percents

    @property
    def ambiguous(self) -> Mask:
        return (self.first < self.second) | (self.first > self.second)

    def shown(self) -> list[Notation]:
        """List the notations without which some text could not be read."""
        needed = (np.isnan(other) & self.readable for other in (self.second, self.first))
        return [n for n, texts in zip(_NOTATIONS[self.kind], needed, strict=True) if texts.any()]


def parsed_values(
    table: Table,
    name: str,
    parsed: Parsed,
    options: ReadingOptions,
    trained: Notation | None = None,
    counting: bool = True,
) -> tuple[Floats, Notation | None]:
    """Give a value for each row, with strays as gaps, and the notation if it mattered."""
    notation = _notation(table, name, parsed, options, trained)
    preferred, other = parsed.first, parsed.second
    if notation == _NOTATIONS[parsed.kind][1]:
        preferred, other = other, preferred
    cells = parsed.cells
    if counting:
        lost = ~parsed.readable
        table.tally.add(_GAPS, name, int(cells.counts[lost].sum()), cells.among(lost))
    return cells.spread(np.where(np.isnan(preferred), other, preferred)), notation


def is_lenient(table: Table, name: str, options: ReadingOptions) -> bool:
    """Tell whether strays are gaps, since --numeric names the column."""
    return any(name in table.names.matches(given) for given in options.numeric)


def refuse_misfits(table: Table, name: str, parsed: Parsed, may_be_categories: bool) -> None:
    """Stop at a stray word, or at numbers whose units cannot be compared."""

    def refusal(misfits: Mask, fault: str, leniency: str) -> InputError:
        row, text = parsed.cells.first(misfits)
        otherwise = f", or {option('categorical', name)}" if may_be_categories else ""
        return InputError(
            f"{table.place(row)}: {text!r:.60} in column {name!r} {fault}. Correct it, or give "
            f"{option('numeric', name)} to {leniency}{otherwise}."
        )

    if parsed.strays.any():
        others = int(parsed.cells.counts[parsed.strays].sum()) - 1
        more = f" (nor are {others:,} more of its cells)" if others else ""
        raise refusal(parsed.strays, f"is not a {parsed.kind}{more}", "read such text as gaps")
    signed = parsed.units != ""
    if signed.any():
        unit = parsed.units[signed][0]
        # Beside 12%, 0.15 is plainly a share, but 15 may have lost its sign.
        large = np.fmin(abs(parsed.first), abs(parsed.second)) > 1
        misfits = (parsed.units != unit) & (signed | (large & (unit == "%")))
        if misfits.any():
            raise refusal(misfits, f"is not in {unit}, as others are", AS_WRITTEN)


def _notation(
    table: Table, name: str, parsed: Parsed, options: ReadingOptions, trained: Notation | None
) -> Notation | None:
    """Decide the notation: by the column, then the setting, then the file, then training."""
    shown = parsed.shown()
    if (earlier := table.notations.get(name)) in _NOTATIONS[parsed.kind] and earlier not in shown:
        shown.append(earlier)
    given = options.decimal if parsed.kind == "number" else options.date_order
    if len(shown) == 1:
        notation = shown[0]
    elif not parsed.ambiguous.any():
        return None
    elif found := given or (None if shown else _implied(table, parsed, trained)):
        notation = found
    else:
        row, text = parsed.cells.first(parsed.ambiguous)
        (doubt, setting), (one, other) = _QUESTIONS[parsed.kind], _NOTATIONS[parsed.kind]
        raise InputError(
            f"{table.place(row)}: {text!r} in column {name!r} could have {doubt}. Give "
            f"{option(setting, one)} or {other}."
        )
    if table.is_chunk:
        table.notations[name] = notation
    return notation


def _implied(table: Table, parsed: Parsed, trained: Notation | None) -> Notation | None:
    if parsed.kind == "date":
        return trained
    doubtful = parsed.cells.among(parsed.ambiguous)
    has_points = any("." in text for text in doubtful)
    # A comma in a comma-separated file may be a list such as "1,2", which proves nothing.
    if table.marks == {"point"} or (table.marks == {"comma"} and table.semicolons):
        return next(iter(table.marks))
    if trained:
        return trained
    # Whoever writes 950 without decimals would not write 1.2 as 1.200.
    if (parsed.first == parsed.second).any() and any(text.endswith("0") for text in doubtful):
        if has_points and table.semicolons:
            return "comma"
        if not has_points and "comma" not in table.marks:
            return "point"
    if "comma" in table.marks or table.semicolons:
        return None
    # Prices seldom have three decimals, so $1,234 is a thousand and €1.234 is in doubt.
    return "point" if has_points != parsed.amounts.any() else None
