"""Rows that dress a table up and are not data: units, totals and the header again."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from treeprune.reading.cells import Cells, holds_numbers
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.reading.names import UNNAMED
from treeprune.reading.numbers import GAP_WORDS, parse_number

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|average|mean|итого"
    r"|合计|总计|合計|總計|平均) ?[:：]?",
    re.IGNORECASE,
)
# No chunk is shorter than this, so the rows that are compared do not depend on the chunks.
ROWS_COMPARED = 100
_MOST_SUMMARY_ROWS = 3
# Fewer rows than this show no pattern to stand out from.
_LEAST_ROWS = 5


class NonDataRows:
    """Finds them in a file's chunks, taken in order."""

    def __init__(self, levels: Mapping[str, Sequence[str]]) -> None:
        # What training saw in each column of a later file.
        self._levels = levels
        self._at_start = True
        self._earlier_sums: Counter[Hashable] = Counter()

    def among(self, frame: pd.DataFrame, at_end: bool) -> list[tuple[int, str]]:
        """List each such row, and what it looks like."""
        if frame.shape[1] < 2:
            return []
        found = [(row, "the header again") for row in _repeated_headers(frame)]
        head = frame.iloc[:ROWS_COMPARED]
        may_have_units = self._at_start and len(head) > _LEAST_ROWS and not self._is_known(head, 0)
        if may_have_units and _starts_with_units(head):
            found.insert(0, (0, "units or a second header"))
        self._at_start = False
        if not at_end:
            self._earlier_sums.update(frame.select_dtypes("number").sum().to_dict())
            return found
        for end in range(len(frame), max(len(frame) - _MOST_SUMMARY_ROWS, 0), -1):
            rows = frame.iloc[:end]
            compared = rows.iloc[_MOST_SUMMARY_ROWS - ROWS_COMPARED :] if self._levels else rows
            is_total = _ends_with_label(compared) or _ends_with_sums(rows, self._earlier_sums)
            if not is_total or self._is_known(rows, -1):
                break
            found.append((end - 1, "totals"))
        return found

    def _is_known(self, frame: pd.DataFrame, row: int) -> bool:
        """Tell whether the row holds a category that training saw, which makes it data."""
        cells = ((name, str(cell).strip()) for name, cell in frame.iloc[row].dropna().items())
        return any(
            text not in GAP_WORDS
            and not parse_number(text)
            and Codebook(dict.fromkeys(self._levels.get(str(name), ()), 0)).code(text) != UNSEEN
            for name, text in cells
        )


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


def _ends_with_sums(frame: pd.DataFrame, earlier: Mapping[Hashable, float]) -> bool:
    """Tell whether every number in the last row is the sum of those above, with no other text."""
    last = frame.iloc[-1].dropna()
    if len(frame) <= _LEAST_ROWS or len(last) < 2:
        return False
    for name, total in last.items():
        above = frame[name].iloc[:-1]
        if not holds_numbers(above) or (above != 0).sum() < _LEAST_ROWS:
            return False
        if total == 0 or not np.isclose(earlier[name] + above.sum(), total, rtol=1e-6, atol=0):
            return False
    return True
