"""Rows that dress a table up and are not data: units, totals and the header again."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from treeprune.reading.cells import Cells, holds_numbers
from treeprune.reading.names import UNNAMED
from treeprune.reading.numbers import GAP_WORDS, parse_number

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|average|mean|итого"
    r"|合计|总计|合計|總計|平均) ?[:：]?",
    re.IGNORECASE,
)
_ROWS_COMPARED = 200
_MOST_SUMMARY_ROWS = 3
# Fewer rows than this show no pattern to stand out from.
_LEAST_ROWS = 5


def non_data_rows(frame: pd.DataFrame, at_start: bool, at_end: bool) -> Iterator[tuple[int, str]]:
    """Yield each such row, and what it looks like. The frame may be any chunk of a file."""
    if frame.shape[1] < 2:
        return
    if at_start and len(frame) > _LEAST_ROWS and _starts_with_units(frame.iloc[:_ROWS_COMPARED]):
        yield 0, "units or a second header"
    for row in _repeated_headers(frame):
        yield row, "the header again"
    if at_end:
        for end in range(len(frame), max(len(frame) - _MOST_SUMMARY_ROWS, 0), -1):
            rows = frame.iloc[:end]
            if not (_ends_with_label(rows) or (at_start and _ends_with_sums(rows))):
                break
            yield end - 1, "totals"


def _starts_with_units(head: pd.DataFrame) -> bool:
    """Tell whether the first row has words above numbers, and nothing in common with the rest."""
    words_above_numbers = 0
    for _, column in head.items():
        if pd.isna(first := column.iloc[0]):
            continue
        text, below = str(first).strip(), column.iloc[1:]
        if holds_numbers(column) or parse_number(text):
            return False
        texts = set(Cells.of(below).texts)
        if text in texts - GAP_WORDS:
            return False
        texts -= GAP_WORDS
        if (text == "-" or text not in GAP_WORDS) and texts and all(map(parse_number, texts)):
            words_above_numbers += 1
    # One word beside other text may be a slip in a real row, which is reported later.
    return words_above_numbers >= min(2, max(head.iloc[0].count(), 1))


def _repeated_headers(frame: pd.DataFrame) -> list[int]:
    rows = np.arange(len(frame))
    for name, column in frame.items():
        if str(name).startswith(UNNAMED):
            continue
        if holds_numbers(column) or not len(rows):
            return []
        rows = rows[column.to_numpy()[rows] == name]
    return list(rows)


def _ends_with_label(frame: pd.DataFrame) -> bool:
    """Tell whether the last row starts with a word such as Total, and no other row does."""
    cells = frame.iloc[-1].dropna()
    words = [(name, cell) for name, cell in cells.items() if not parse_number(str(cell))]
    if not words or len(words) == len(cells):
        return False
    name, word = words[0]
    if not _TOTAL.fullmatch(str(word).strip()) or (frame[name] == word).sum() > 1:
        return False
    # A real row of the brand Total has its other categories too.
    return not any(
        (frame[name] == word).sum() > 1 and word not in GAP_WORDS for name, word in words
    )


def _ends_with_sums(frame: pd.DataFrame) -> bool:
    """Tell whether every number in the last row is the sum of those above, with no other text."""
    last = frame.iloc[-1].dropna()
    if len(frame) <= _LEAST_ROWS or len(last) < 2:
        return False
    for name, total in last.items():
        above = frame[name].iloc[:-1]
        if not holds_numbers(above) or (above != 0).sum() < _LEAST_ROWS:
            return False
        if total == 0 or not np.isclose(above.sum(), total, rtol=1e-6, atol=0):
            return False
    return True
