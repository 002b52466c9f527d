"""Whether a column of text holds numbers, dates, times or categories, or is an identifier."""

import re

import numpy as np

from treeprune.reading.cells import Cells
from treeprune.reading.clock import DAY
from treeprune.reading.dates import first_year_of
from treeprune.reading.number_columns import common_unit
from treeprune.reading.numbers import LEADING_ZERO
from treeprune.reading.values import Kind, Parsed
from treeprune.support.arrays import Floats

_KINDS: tuple[Kind, ...] = ("number", "date", "time", "duration")
_PROBED_TEXTS = 500
_ID_NAME = re.compile(
    r"(.*[\W_])?(id|uid|uuid|guid|key)|id[\W_].*|index|idx|no\.?|nr\.?|#|row|s/n"
    r"|(row|record|case|serial|seq|line|sl|s|obs|order|invoice|account|customer)[\W_]*"
    r"(id|no|nr|num|number|index|names?)\.?"
    r"|(passenger|user|client|patient|employee|student|member|person|product|item|sample)id"
    r"|.*(编号|序号|編號|序號)",
    re.IGNORECASE,
)
_CAMEL_CASE_ID = re.compile(r".*[^A-Z](Id|ID)")
# Text is nearly all distinct at this share of its rows, given enough of them to tell.
_DISTINCT_SHARE = 0.95
_LEAST_ROWS = 20
_SERIAL = re.compile(r"(\D*)(\d{1,18})")
_LEAST_SERIALS = 5


def ordered_reading(cells: Cells) -> Parsed | None:
    """Read the cells as the kind that fits all but a few strays. None means categories."""
    best = None
    for kind in _KINDS:
        if len(cells.texts) > _PROBED_TEXTS and not _probe(cells, kind):
            continue
        parsed = _reading(cells, kind)
        if not _is_mostly_readable(parsed) or _is_misread(parsed):
            continue
        if not parsed.strays.any():
            return parsed
        if best is None or parsed.strays.sum() < best.strays.sum():
            best = parsed
    return best


def has_identifier_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _CAMEL_CASE_ID.fullmatch(name))


def are_distinct_whole_numbers(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool((known == np.floor(known)).all()) and len(np.unique(known)) == len(known) > 1


def is_identifying_text(name: str, cells: Cells) -> bool:
    rows = int(cells.counts.sum())
    if rows >= _LEAST_ROWS:
        return len(cells.texts) >= _DISTINCT_SHARE * rows
    return len(cells.texts) == rows > 1 and (has_identifier_name(name) or _are_serial(cells.texts))


def _are_serial(texts: list[str]) -> bool:
    """Tell whether distinct texts are one prefix and a count, as in D1 to D14."""
    parts = [match.groups() for text in texts if (match := _SERIAL.fullmatch(text))]
    return len(parts) == len(texts) >= _LEAST_SERIALS and len({prefix for prefix, _ in parts}) == 1


def _probe(cells: Cells, kind: Kind) -> bool:
    """Tell whether a spread of the texts makes it worth parsing them all."""
    texts = cells.texts[:: len(cells.texts) // _PROBED_TEXTS]
    return bool(_reading(Cells(texts, np.arange(len(texts))), kind).readable.mean() > 0.25)


def _reading(cells: Cells, kind: Kind) -> Parsed:
    """Read cells in the unit, or the century, that they show themselves."""
    if kind == "date":
        return Parsed.of(cells, kind, first_year=first_year_of(cells.texts))
    return Parsed.of(cells, kind, common_unit(cells.texts) if kind == "number" else "")


def _is_mostly_readable(parsed: Parsed) -> bool:
    """Tell fifty ages and 'unknown' from categories such as 1, 2 and 'more'."""
    values, strays = parsed.readable, parsed.strays
    if not values.any() or not strays.any():
        return bool(values.any())
    value_rows, stray_rows = (parsed.cells.counts[texts].sum() for texts in (values, strays))
    if stray_rows == 1:
        is_measured = parsed.kind != "number" or (parsed.first[values] % 1 > 0).any()
        return bool(value_rows >= (3 if is_measured else 8) and values.sum() > 1)
    if strays.sum() <= 3 and values.sum() > 20:
        return True
    return bool(values.sum() > 10 and stray_rows <= 0.05 * (value_rows + stray_rows))


def _is_misread(parsed: Parsed) -> bool:
    if parsed.kind == "time":  # 45:10 is a lap
        return bool((parsed.first > DAY).any())
    if parsed.kind == "duration" and not any(":" in text for text in parsed.cells.texts):
        # Cards such as 2H and 3S, and ages such as 6m beside 2y, are no durations.
        spelled = parsed.cells.among(parsed.readable)
        return bool(parsed.strays.any()) or any(t.isupper() and t[0] != "P" for t in spelled)
    return parsed.kind == "number" and _holds_codes(parsed)


def _holds_codes(parsed: Parsed) -> bool:
    """Tell codes by a leading zero among whole numbers, or by one that alone tells 01 from 1."""
    texts = parsed.cells.texts
    if not any(LEADING_ZERO.fullmatch(text) for text in texts if text[0] == "0"):
        return False
    numbers = {text.removesuffix(".0") for text in parsed.cells.among(parsed.readable)}
    digits = set(filter(str.isdigit, numbers))
    clash = len({text.lstrip("0") for text in digits}) < len(digits)
    return clash or numbers - digits <= {"-1"}
