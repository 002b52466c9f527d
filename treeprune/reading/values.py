"""A column's cells as numbers, dates or times, in the notation that it and its file show."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprune.errors import InputError, quiet
from treeprune.reading.cells import Cells, float_values, holds_numbers
from treeprune.reading.clock import parse_duration, parse_time
from treeprune.reading.dates import FIRST_YEAR, parse_dates
from treeprune.reading.number_columns import parse_numbers
from treeprune.reading.numbers import GAP_WORDS, INFINITY, Notation, is_currency, unit_of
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
_CLOCKS = {"time": parse_time, "duration": parse_duration}
# These change a number's scale, so a plain number beside them is in doubt.
_SCALES = ("%", "k", "K", "M", "B", "bn")
# What is in doubt, and the setting that decides.
_QUESTIONS = {
    "number": ("a decimal point or a decimal comma", "decimal"),
    "date": ("the day or the month first", "date_order"),
}


def typed_kind(column: pd.Series) -> Kind | None:
    """Give the kind of a column that needs no parsing."""
    if column.dtype.kind == "M":
        return "date"
    if column.dtype.kind == "m":
        return "duration"
    return "number" if holds_numbers(column) else None


def typed_values(table: Table, name: str, counting: bool = True) -> Floats:
    """Give the values of such a column, not copied if that can be avoided."""
    column = table.frame[name]
    if column.dtype.kind == "M":
        return _seconds_of(column)
    if column.dtype.kind == "m":
        return np.asarray(column.dt.total_seconds(), np.float64)
    if column.dtype.kind in "iu" and not column.hasnans:
        wholes = column.to_numpy()
        if counting and len(wholes) and max(int(wholes.max()), -int(wholes.min())) > 2**53:
            merged = len(np.unique(wholes)) - len(np.unique(wholes.astype(np.float64)))
            table.tally.add("numbers too long to tell apart", name, merged, ["over 15 digits"])
        return wholes  # widened only when the columns are put together
    values = float_values(column)
    if np.isfinite(values).all():
        return values
    if counting and name in table.gap_words:
        words = sorted(table.gap_words[name])
        table.tally.add(_GAPS, name, int(np.isnan(values).sum()), [f"{', '.join(words)} or empty"])
    return values.clip(-INFINITY, INFINITY) if np.isinf(values).any() else values


def _seconds_of(moments: pd.Series) -> Floats:
    """Convert times to seconds since 1970. A time without a zone counts as UTC."""
    microseconds = pd.to_datetime(moments, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.asarray((microseconds - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


@dataclass(frozen=True, eq=False)
class Parsed:
    """Each distinct text of a column, read in both notations of a kind. NaN where it fails."""

    cells: Cells
    kind: Kind
    first: Floats
    second: Floats
    # Which texts say that there is no value.
    gaps: Mask
    # Each text's percent sign, currency or unit, or "".
    units: NDArray[np.str_]
    first_year: int = FIRST_YEAR

    @classmethod
    def of(cls, cells: Cells, kind: Kind, unit: str = "", first_year: int = FIRST_YEAR) -> "Parsed":
        """Read the cells. Numbers may be in `unit`, and two-digit years start at `first_year`."""
        texts = cells.texts
        gaps = np.fromiter(map(GAP_WORDS.__contains__, texts), bool, len(texts))
        units = np.zeros(len(texts), "U1")
        if kind == "date":
            return cls(cells, kind, *parse_dates(texts, first_year), gaps, units, first_year)
        if kind in _CLOCKS:
            seconds = np.array(list(map(_CLOCKS[kind], texts)), np.float64)
            seconds = seconds.clip(-INFINITY, INFINITY)
            return cls(cells, kind, seconds, seconds, gaps, units)
        point, comma, units = parse_numbers(texts, unit)
        point, comma = (values.clip(-INFINITY, INFINITY) for values in (point, comma))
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
    def unit(self) -> str:
        """The currency or unit of the first text that has one."""
        return str(self.units[self.amounts.argmax()]) if self.amounts.any() else ""

    @property
    def amounts(self) -> Mask:
        return np.asarray(self.units != "") & ~self.percents

    @property
    def ambiguous(self) -> Mask:
        return (self.first < self.second) | (self.first > self.second)

    def preferring(self, notation: Notation | None) -> Floats:
        return self.second if notation in ("comma", "mdy") else self.first

    def shown(self) -> list[Notation]:
        """List the notations without which some text could not be read."""
        needed = (np.isnan(other) & self.readable for other in (self.second, self.first))
        notations = _NOTATIONS.get(self.kind, ())
        return [n for n, texts in zip(notations, needed, strict=False) if texts.any()]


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
    preferred, either = parsed.preferring(notation), np.fmax(parsed.first, parsed.second)
    cells = parsed.cells
    if counting:
        lost = ~parsed.readable
        table.tally.add(_GAPS, name, int(cells.counts[lost].sum()), cells.among(lost))
    return cells.spread(np.where(np.isnan(preferred), either, preferred)), notation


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

    if parsed.unit and parsed.strays.any() and unit_of(parsed.cells.first(parsed.strays)[1]):
        raise refusal(parsed.strays, f"is not in {parsed.unit}, as others are", "read it as a gap")
    if parsed.strays.any():
        others = int(parsed.cells.counts[parsed.strays].sum()) - 1
        more = f" (nor are {others:,} more of its cells)" if others else ""
        raise refusal(parsed.strays, f"is not a {parsed.kind}{more}", "read such text as gaps")
    signed = parsed.units != ""
    if signed.any():
        unit = parsed.units[signed][0]
        # Beside 12%, 0.15 is plainly a share, but 15 may have lost its sign.
        large = np.fmin(abs(parsed.first), abs(parsed.second)) > 1
        misfits = (parsed.units != unit) & (signed | (large & (unit in _SCALES)))
        if misfits.any():
            raise refusal(misfits, f"is not in {unit}, as others are", AS_WRITTEN)


def refuse_other_unit(table: Table, name: str, parsed: Parsed, trained: str) -> None:
    """Stop at a number in another currency or unit than training's."""
    others = parsed.amounts & (parsed.units != trained)
    if parsed.strays.any():
        others[parsed.strays] = [bool(unit_of(text)) for text in parsed.cells.among(parsed.strays)]
    if trained and others.any():
        row, text = parsed.cells.first(others)
        raise InputError(
            f"{table.place(row)}: {text!r:.60} in column {name!r} is not in {trained}, as "
            f"training's numbers were. Convert the column to {trained}."
        )


def _notation(
    table: Table, name: str, parsed: Parsed, options: ReadingOptions, trained: Notation | None
) -> Notation | None:
    """Decide the notation: by the column, then the setting, then the file, then training."""
    if parsed.kind not in _NOTATIONS:
        return None
    given = options.decimal if parsed.kind == "number" else options.date_order
    shown = table.notations_shown.setdefault(name, set()) if table.is_chunk else set()
    shown.update(parsed.shown())
    if (earlier := table.notations.get(name)) in _NOTATIONS[parsed.kind]:
        if given or shown <= {earlier}:
            return earlier
        raise _doubt(table, name, parsed, np.isnan(parsed.preferring(earlier)) & parsed.readable)
    if not parsed.ambiguous.any():
        return next(iter(shown)) if len(shown) == 1 else None
    whole = parsed if _is_settled(shown, given) else _evidence(table, name, parsed, given)
    shown.update(whole.shown())
    if len(shown) == 1:
        notation = next(iter(shown))
    elif found := given or (None if shown else _implied(table, whole, trained)):
        notation = found
    else:
        raise _doubt(table, name, parsed, parsed.ambiguous)
    if table.is_chunk:
        table.notations[name] = notation
    return notation


def _is_settled(shown: Collection[Notation], given: Notation | None) -> bool:
    """Tell whether later rows could change nothing, but for having the column refused."""
    return given in shown if given else bool(shown)


def _doubt(table: Table, name: str, parsed: Parsed, texts: Mask) -> InputError:
    row, text = parsed.cells.first(texts)
    (doubt, setting), (one, other) = _QUESTIONS[parsed.kind], _NOTATIONS[parsed.kind]
    return InputError(
        f"{table.place(row)}: {text!r} in column {name!r} leaves open whether the column has "
        f"{doubt}. Give {option(setting, one)} or {other}."
    )


def _evidence(table: Table, name: str, parsed: Parsed, given: Notation | None) -> Parsed:
    """Stand in for a chunk's whole column, by one text of each sort that bears on its notation."""
    if table.whole_column is None:
        return parsed
    examples: dict[tuple[bool, ...], str] = {}
    with quiet():
        for column in table.whole_column(name):
            piece = Parsed.of(Cells.of(column), parsed.kind, parsed.unit, parsed.first_year)
            sorts = (np.isnan(piece.first), np.isnan(piece.second), piece.ambiguous, piece.amounts)
            for text, *sort in zip(piece.cells.texts, *(s.tolist() for s in sorts), strict=True):
                examples.setdefault((*sort, "." in text, text.endswith("0")), text)
            cells = Cells(list(examples.values()), np.arange(len(examples)))
            whole = Parsed.of(cells, parsed.kind, parsed.unit, parsed.first_year)
            if _is_settled(whole.shown(), given):
                break
    return whole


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
    return "point" if has_points != is_currency(parsed.unit) else None
