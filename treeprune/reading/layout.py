"""Where the table is in a text file: its encoding, dialect, header and last row."""

import csv
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from treeprune.errors import InputError, notices
from treeprune.limits import MAX_BLANK_CELLS, MAX_COLUMNS
from treeprune.reading.comments import Comments
from treeprune.reading.dialect import Dialect, Row, find_dialect
from treeprune.reading.encoding import find_encoding
from treeprune.reading.expected import Expected
from treeprune.reading.header import TITLE_LINES, filled, first_row, has_row_names, is_header
from treeprune.reading.names import NameIndex
from treeprune.reading.survey import survey
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option
from treeprune.support.text import counted

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_HEAD_CHARACTERS = 200_000
_HEAD_LINES = 1_000


class Extent(NamedTuple):
    """The number of rows below the header and above any footnotes, and which of them are empty."""

    rows: int
    empty: Sequence[int]


@dataclass(frozen=True)
class Layout:
    path: Path
    name: str
    encoding: str
    dialect: Dialect
    # The rows start below this line, counted from 1. It is the header, if there is one.
    header_line: int
    # The columns' names, and whether it is the file that gives them.
    header: Row
    is_named: bool
    # The first rows below the header.
    sample: list[Row]
    ends_lines_with_return: bool
    has_quotes: bool
    lines: int

    @property
    def width(self) -> int:
        """The most fields that a row may have, counting empty ones at its end."""
        return max(map(len, [self.header, *self.sample]))

    @property
    def last_named(self) -> int:
        return max(position for position, name in enumerate(self.header) if name.strip())

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding)

    def find_rows(self) -> Extent:
        """Scan the whole file, and refuse ragged rows, which pandas would pad with gaps."""
        least, most = self.last_named + 1, self.width
        last_filled = last_written = 0
        empty = array("q")
        footnote: tuple[int, Row] | None = None
        with self.open() as file:
            reader = self.dialect.rows(file)
            for count, row in enumerate(islice(reader, self.header_line, None), 1):
                if len(row) > most or any(row[len(self.header) :]):
                    raise self._ragged(reader.line_num, row)
                if not any(row):
                    empty.append(count - 1)
                    last_written = count if len(row) >= least else last_written
                elif len(row) >= least and not footnote:
                    last_filled = count
                elif len(row) == 1 and least > 2 and last_filled:
                    footnote = footnote or (reader.line_num, row)
                else:
                    raise self._ragged(*(footnote or (reader.line_num, row)))
        if footnote:
            line, (text,) = footnote
            notices.warning(f"{self.name}: left out the notes from line {line} on ({text!r:.40}).")
        # Empty rows are data where there is no other way to write a row of gaps.
        if most == 1:
            return Extent(max(last_filled, last_written) or len(empty), ())
        return Extent(last_filled, empty) if last_filled else Extent(last_written, ())

    def _ragged(self, line: int, row: Row) -> InputError:
        advice = "Quote values that hold the separator"
        if len(row) < len(self.header):
            advice = "Complete the line or remove it"
        model = f"the header on line {self.header_line}" if self.is_named else "the first row"
        return InputError(
            f"{self.name}, line {line}: {counted(len(row), 'field')}, but {model} has "
            f"{len(self.header)}. {advice}, or give {option('separator')} or "
            f"{option('header_line')}."
        )


def find_layout(
    path: Path, name: str, options: ReadingOptions, expected: Expected, scratch: Callable[[], Path]
) -> Layout:
    """Find the table. If comments interrupt it, the layout is that of a copy without them."""
    found = survey(path, name)
    encoding = options.encoding or find_encoding(path, name, expected.form.encoding)
    csv.field_size_limit(2**31 - 1)  # pandas has no limit, and the two must agree
    lines = _first_lines(path, name, encoding, options)
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    separator = options.separator or (declared[1] if declared else None)
    undeclared = lines[1:] if declared else lines
    dialect = find_dialect(undeclared, separator, expected)
    if found.has_hashes and (comments := Comments.among(undeclared, dialect, expected)):
        with path.open(encoding=encoding, newline="") as file:
            path = _without_comments(file, scratch(), name, comments, options.header_line)
        encoding = "utf_8"
        lines = _first_lines(path, name, encoding, options)
    if declared:
        lines[0] = "\n"
    rows = list(dialect.rows(lines))
    start = options.header_line - 1 if options.header_line else first_row(rows)
    if start >= len(rows) or not filled(rows[start]):
        raise InputError(
            f"{name} has no column names on line {start + 1}. Check {option('header_line')}."
        )
    if len(rows[start]) > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    if found.excess_blank_lines * len(rows[start]) > MAX_BLANK_CELLS:
        raise InputError(
            f"{name} has so many blank lines that they span over the limit of "
            f"{MAX_BLANK_CELLS:,} cells. Remove them."
        )
    layout = Layout(
        path, name, encoding, dialect, start + 1, rows[start], True, rows[start + 1 :],
        ends_lines_with_return=any(line.endswith("\r") for line in lines),
        has_quotes=found.has_quotes or dialect.quote != '"', lines=found.lines,
    )  # fmt: skip
    names = options.names or expected.form.names
    if not (options.header and (options.header_line or is_header(rows[start:], names, expected))):
        return _without_header(layout, rows, options, expected)
    if not options.header_line and any(map(filled, rows[:start])):
        notices.info(f"{name}: took line {start + 1} for the header, and skipped those above it.")
    if has_row_names(layout.header, layout.sample, lines, dialect.separator):
        layout = replace(layout, header=["", *layout.header])
    index = NameIndex(names)
    known = [bool(index.matches(cell)) for cell in layout.header if cell.strip()]
    if names and not (all(known) if len(known) == len(names) else any(known)):
        notices.info(f"{name}: line {start + 1} is a header, and its names are replaced.")
        return _renamed(layout, options, expected)
    return replace(layout, is_named=not names)


def _without_header(
    layout: Layout, rows: list[Row], options: ReadingOptions, expected: Expected
) -> Layout:
    start = layout.header_line - 1
    while start and len(rows[start - 1]) == len(rows[start]) and filled(rows[start - 1]) > 1:
        start -= 1  # a row with many gaps, and no title
    if any(map(filled, rows[:start])):
        notices.info(f"{layout.name}: skipped the lines above line {start + 1}.")
    if options.header and not (options.names or expected.form.names):
        notices.info(
            f"{layout.name}: line {start + 1} looks like data, so the columns are named 1, 2 and "
            f"so on. Name them with {option('names')}, or give {option('header_line', start + 1)}."
        )
    return _renamed(replace(layout, header_line=start, sample=rows[start:]), options, expected)


def _renamed(layout: Layout, options: ReadingOptions, expected: Expected) -> Layout:
    """Name the columns as the settings say, or else as in training, or else by position."""
    width = len(layout.header)
    names = list(options.names or expected.form.names or map(str, range(1, width + 1)))
    if expected.levels and width == len(names) - 1:  # rows to predict have no target
        names = [name for name in names if name != expected.target]
    if len(names) > width or any(map(str.strip, layout.header[len(names) :])):
        source = option("names") if options.names else "the training file"
        raise InputError(
            f"{layout.name} has {counted(width, 'column')}, but {source} has {len(names)}. "
            f"Name each of them, in order, with {option('names')}."
        )
    return replace(layout, header=names, is_named=False)


def _without_comments(
    lines: Iterator[str], copy: Path, name: str, comments: Comments, header_line: int | None
) -> Path:
    with copy.open("w", encoding="utf_8", newline="") as output:
        output.writelines(islice(lines, header_line or 0))
        lines = (line.removeprefix("\ufeff") for line in lines)
        output.writelines(comments.blanked(lines, name, has_rows=bool(header_line)))
    return copy


def _first_lines(path: Path, name: str, encoding: str, options: ReadingOptions) -> list[str]:
    with path.open(encoding=encoding, newline="") as file:
        lines = list(_head(file, least=TITLE_LINES + (options.header_line or 0)))
    if not "".join(lines).strip("\ufeff \t\r\n,;"):
        raise InputError(f"{name} is empty.")
    if "\0" in lines[0]:
        raise InputError(
            f"{name} is not text. If it is UTF-16, give {option('encoding', 'utf-16-le')}."
        )
    return [lines[0].removeprefix("\ufeff"), *lines[1:]]


def _head(lines: Iterable[str], least: int) -> Iterator[str]:
    size = 0
    for count, line in enumerate(lines, 1):
        yield line
        size += len(line)
        if count >= least and (count >= _HEAD_LINES or size >= _HEAD_CHARACTERS):
            return
