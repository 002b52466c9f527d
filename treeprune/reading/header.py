"""Where a table starts among a file's first rows, and whether its first row names the columns."""

from collections.abc import Sequence
from statistics import mode
from typing import Literal

from treeprune.reading.clock import parse_duration
from treeprune.reading.dates import iso_readings
from treeprune.reading.dialect import Row
from treeprune.reading.expected import Expected
from treeprune.reading.names import folded
from treeprune.reading.numbers import GAP_WORDS, parse_number

TITLE_LINES = 40

_COMPARED_CELLS = 20_000
_COMPARED_COLUMNS = 500
# With fewer rows than this, a category may well occur only once.
_LEAST_ROWS = 5


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def first_row(rows: list[Row]) -> int:
    """Find the first row that is no title. A title fills far fewer cells than a row."""
    rows = rows[: 2 * TITLE_LINES]
    counts = [filled(row) for row in rows]
    first = next((index for index, cells in enumerate(counts) if cells), 0)
    if not (widths := [len(row) for row in reversed(rows) if any(row)]):
        return first
    usual_width = mode(widths)
    columns = max(cells for row, cells in zip(rows, counts, strict=True) if len(row) == usual_width)
    has_index = any(row[0].strip() for row in rows[first + 1 :] if row)
    for index in range(first, min(len(rows), TITLE_LINES)):
        if not counts[index]:
            continue
        named = counts[index] + (has_index and not rows[index][0].strip())
        is_set_apart = (
            0 in counts[index:TITLE_LINES]
            and columns in counts[counts.index(0, index) : counts.index(0, index) + 3]
        )
        if named >= columns or (named > columns / 2 and not is_set_apart):
            return index
    return first


def is_header(rows: list[Row], names: Sequence[str], expected: Expected) -> bool:
    """Tell whether the first of these rows is a header. `names` are those known without one."""
    first = [cell.strip() for cell in rows[0]]
    written = [folded(cell) for cell in first if cell]
    if not names and expected.levels:  # training had a header
        return True
    if names and len(set(written)) == len(written) and set(written) <= set(map(folded, names)):
        # 2,1 is more likely a row than a header of columns that are named by position.
        is_in_order = written == [folded(name) for name in names[: len(written)]]
        if not any(map(str.isdigit, written)) or (is_in_order and len(written) > 1):
            return True
    compared = [row for row in rows[1 : _COMPARED_CELLS // len(first) + 10] if filled(row)]
    # The header again is no evidence that its names are values.
    below = [row for row in compared if row != rows[0]]
    columns = [
        [row[at].strip() for row in below if at < len(row)]
        for at in range(min(len(first), _COMPARED_COLUMNS))
    ]
    known = {level for name in names for level in expected.levels.get(name, ())}
    votes = [
        "data" if cell in known else _vote(cell, column)
        for cell, column in zip(first, columns, strict=False)
    ]
    if "header" in votes:
        return True
    if names:
        return "data" not in votes and len(below) >= _LEAST_ROWS
    is_like_data = votes.count("data") > sum(map(bool, first[: len(votes)])) / 2
    return not _is_data(first, below, is_like_data, expected.target or "", "data" in votes)


def has_row_names(header: Row, rows: list[Row], lines: list[str], separator: str) -> bool:
    """Tell whether each row starts with a name that the header has no field for, as R writes."""
    rows = [row for row in rows if any(row)]
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    if len(set(names)) < len(names) or not any(row[-1].strip() for row in rows):
        return False
    # In a CSV file, the cause may as well be a comma within a value.
    are_counted = names == [str(count) for count in range(1, len(names) + 1)]
    are_quoted = all(line.startswith('"') for line in lines[-len(rows) :] if line.strip())
    return separator != "," or are_counted or are_quoted


def _is_data(
    first: Row, below: list[Row], is_like_data: bool, target: str, has_values: bool
) -> bool:
    """Let the target's name settle a first row that could be either, such as a row of years."""
    cells = list(map(folded, first))
    is_position = target.isdecimal() and 0 < int(target) <= len(first)
    if not target or folded(target) not in cells:
        return is_like_data or (is_position and has_values)
    if first in ([str(at + start) for at in range(len(first))] for start in (0, 1)):
        return False
    if is_position:
        return is_like_data
    at = cells.index(folded(target))
    recurs = any(row[at : at + 1] == [first[at]] for row in below)
    return is_like_data and (recurs or ("." in target and _is_value(target)))


def _vote(cell: str, column: list[str]) -> Literal["header", "data"] | None:
    """Judge a first cell: a word above values is a name, and one that recurs below is not."""
    if not cell:
        return None
    if cell in column or cell in GAP_WORDS:
        return "data"
    texts = list(dict.fromkeys(text for text in column if text and text not in GAP_WORDS))[:20]
    if sum(map(_is_value, texts)) < 0.9 * len(texts) or not texts:
        return None
    return "data" if _is_value(cell) else "header"


def _is_value(text: str) -> bool:
    return bool(parse_number(text) or iso_readings(text) or parse_duration(text) is not None)
