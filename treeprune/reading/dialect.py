"""How a text file cuts its lines into fields: its separator and its quote."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from treeprune.reading.expected import Expected
from treeprune.reading.names import folded
from treeprune.reading.numbers import parse_number

if TYPE_CHECKING:
    from _csv import Reader

# As a separator, this stands for any run of spaces and tabs.
SPACES = " "

# The rarer a character is inside values, the sooner it wins a tie.
_SEPARATORS = "\t;,|"
_COMPARED_LINES = 200
_COUNTED_CELLS = 500
_SPACE_RUN = re.compile(r"\S[ \t]{2,}\S")

Row = list[str]


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'

    def rows(self, lines: Iterable[str]) -> "Reader":
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True
        )


def find_dialect(lines: list[str], separator: str | None, expected: Expected) -> Dialect:
    """Choose the dialect that cuts the first lines most regularly."""
    lines = [line for line in lines if line.strip()]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_COMPARED_LINES]
    if separator:
        return _quoted(lines, separator)
    dialects = [_quoted(lines, mark) for mark in (expected.form.separator or "") + _SEPARATORS]
    best = max(dialects, key=lambda dialect: _regularity(lines, dialect))
    spaced = _quoted(lines, SPACES)
    if not _is_one_column(lines, expected) and _fits_better(lines, spaced, best):
        return spaced
    return best


def _quoted(lines: list[str], separator: str) -> Dialect:
    """Choose single quotes if most lines have a field within them, and none within double ones."""
    edge = r"[ \t]" if separator == SPACES else re.escape(separator)

    def lines_using(quote: str) -> int:
        field = re.compile(rf"(^|{edge}) *{quote}[^{quote}]*{quote}\s*({edge}|$)")
        return sum(quote in line and bool(field.search(line)) for line in lines)

    is_single = lines_using("'") >= len(lines) / 2 and not lines_using('"')
    return Dialect(separator, "'" if is_single else '"')


def _regularity(lines: list[str], dialect: Dialect) -> tuple[float, bool]:
    """Measure the share of rows that have the same number of fields."""
    widths = [len(row) for row in dialect.rows(lines) if any(row)]
    if not widths:
        return 0.0, False
    width, rows = max(Counter(widths).items(), key=lambda item: (item[1], item[0]))
    return (rows / len(widths) if width > 1 else 0.0), width == 1 and dialect.separator == ","


def _is_one_column(lines: list[str], expected: Expected) -> bool:
    """Tell whether a later file may be one column whose values hold spaces."""
    if expected.form.names:
        return expected.form.separator != SPACES and len(expected.form.names) == 2
    names = set(map(folded, expected.levels))
    return any(folded(line.strip().strip('"')) in names for line in lines[:10])


def _fits_better(lines: list[str], spaced: Dialect, other: Dialect) -> bool:
    """Values hold spaces too, so where both cut regularly, spaces must free more numbers."""
    ours, theirs = (_regularity(lines, dialect)[0] for dialect in (spaced, other))
    if ours <= 0.5 or ours < theirs:
        return False
    if theirs <= 0.5:
        return True
    if other.separator == "\t" and not any(map(_SPACE_RUN.search, lines)):
        return False
    return _share_of_numbers(lines, spaced) > _share_of_numbers(lines, other)


def _share_of_numbers(lines: list[str], dialect: Dialect) -> float:
    cells = [cell for row in dialect.rows(lines) for cell in row][-_COUNTED_CELLS:]
    return sum(bool(parse_number(cell)) for cell in cells) / len(cells)
