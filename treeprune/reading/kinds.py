"""Whether a column of text holds numbers, dates or categories, and whether it is an identifier."""

import re

import numpy as np

from treeprune.reading.cells import Cells
from treeprune.reading.numbers import LEADING_ZERO
from treeprune.reading.values import Kind, Parsed
from treeprune.support.arrays import Floats

_KINDS: tuple[Kind, ...] = ("number", "date")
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


def ordered_reading(cells: Cells) -> Parsed | None:
    """Read the cells as numbers or dates, if all but a few strays are. None means categories."""
    for kind in _KINDS:
        if len(cells.texts) > _PROBED_TEXTS and not _probe(cells, kind):
            continue
        parsed = Parsed.of(cells, kind)
        if _is_mostly_readable(parsed) and not (kind == "number" and _holds_codes(parsed)):
            return parsed
    return None


def has_identifier_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _CAMEL_CASE_ID.fullmatch(name))


def are_distinct_whole_numbers(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool((known == np.floor(known)).all()) and len(np.unique(known)) == len(known) > 1


def is_identifying_text(name: str, cells: Cells) -> bool:
    rows = int(cells.counts.sum())
    if rows >= _LEAST_ROWS:
        return len(cells.texts) >= _DISTINCT_SHARE * rows
    return has_identifier_name(name) and len(cells.texts) == rows > 1


def _probe(cells: Cells, kind: Kind) -> bool:
    """Tell whether a spread of the texts makes it worth parsing them all."""
    texts = sorted(cells.texts)[:: len(cells.texts) // 100]
    return bool(Parsed.of(Cells(texts, np.arange(len(texts))), kind).readable.mean() > 0.25)


def _is_mostly_readable(parsed: Parsed) -> bool:
    """Tell fifty ages and 'unknown' from categories such as 1, 2 and 'more'."""
    values, strays = parsed.readable, parsed.strays
    if not values.any() or not strays.any():
        return bool(values.any())
    value_rows, stray_rows = (parsed.cells.counts[texts].sum() for texts in (values, strays))
    if stray_rows == 1:
        is_measured = (parsed.first[values] % 1 > 0).any() or parsed.kind == "date"
        return bool(value_rows >= (3 if is_measured else 8) and values.sum() > 1)
    if strays.sum() <= 3 and values.sum() > 20:
        return True
    return bool(values.sum() > 10 and stray_rows <= 0.05 * (value_rows + stray_rows))


def _holds_codes(parsed: Parsed) -> bool:
    """Tell codes by leading zeros that stand beside words, or alone tell 01 from 1."""
    texts = parsed.cells.texts
    padded = {text for text in texts if LEADING_ZERO.fullmatch(text)}
    if not padded:
        return False
    digits = set(filter(str.isdigit, texts))
    clash = len({text.lstrip("0") for text in digits}) < len(digits)
    words = int(parsed.strays.sum())
    return clash or words > 1 or (words == 1 and len(digits) <= 10)
