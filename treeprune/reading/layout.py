"""Where the table is in a text file: its encoding, separator, header and last row."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from treeprune.errors import InputError, notices
from treeprune.limits import MAX_COLUMNS
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option
from treeprune.support.decoding import detect_encoding
from treeprune.support.text import counted

# The rarer a character is inside values, the sooner it wins a tie.
_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_BLOCK_BYTES = 1 << 20
_HEAD_CHARACTERS = 200_000
_HEAD_LINES = 1_000
_TITLE_LINES = 40

Row = list[str]


class Extent(NamedTuple):
    """The number of rows below the header and above any footnotes, and which of them are empty."""

    rows: int
    empty: Sequence[int]


@dataclass(frozen=True)
class Layout:
    path: Path
    name: str
    encoding: str
    separator: str
    # The header is on this line, counted from 1.
    header_line: int
    header: Row
    # The first rows below the header.
    sample: list[Row]
    ends_lines_with_return: bool

    @property
    def width(self) -> int:
        """The most fields that a row may have, counting empty ones at its end."""
        return max(map(len, [self.header, *self.sample]))

    @property
    def last_named(self) -> int:
        return max(position for position, name in enumerate(self.header) if name.strip())

    @cached_property
    def has_quotes(self) -> bool:
        with self.path.open("rb") as file:
            return any(b'"' in block for block in iter(partial(file.read, _BLOCK_BYTES), b""))

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding)

    def find_rows(self) -> Extent:
        """Scan the whole file, and refuse ragged rows, which pandas would pad with gaps."""
        least, most = self.last_named + 1, self.width
        last_filled = last_written = 0
        empty = array("q")
        footnote: tuple[int, Row] | None = None
        with self.open() as file:
            reader = csv.reader(file, delimiter=self.separator, skipinitialspace=True)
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
        return InputError(
            f"{self.name}, line {line}: {counted(len(row), 'field')}, but the header on line "
            f"{self.header_line} has {len(self.header)}. {advice}, or give {option('separator')} "
            f"or {option('header_line')}."
        )


def find_layout(path: Path, name: str, options: ReadingOptions) -> Layout:
    encoding = options.encoding or _encoding(path, name)
    csv.field_size_limit(2**31 - 1)  # pandas has no limit, and the two must agree
    with path.open(encoding=encoding, newline="") as file:
        lines = list(_head(file, least=_TITLE_LINES + (options.header_line or 0)))
    if not "".join(lines).strip("\ufeff \t\r\n,;"):
        raise InputError(f"{name} is empty.")
    if "\0" in lines[0]:
        raise InputError(
            f"{name} is not text. If it is UTF-16, give {option('encoding', 'utf-16-le')}."
        )
    lines[0] = lines[0].removeprefix("\ufeff")
    separator = options.separator
    if declared := _SEPARATOR_LINE.fullmatch(lines[0]):
        separator, lines[0] = separator or declared[1], "\n"
    separator = separator or max(_SEPARATORS, key=lambda mark: _regularity(lines, mark))
    rows = _rows(lines, separator)
    header = options.header_line - 1 if options.header_line else _find_header(rows)
    if header >= len(rows) or not _filled(rows[header]):
        raise InputError(
            f"{name} has no column names on line {header + 1}. Check {option('header_line')}."
        )
    if len(rows[header]) > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    if not options.header_line and any(map(_filled, rows[:header])):
        notices.info(f"{name}: took line {header + 1} for the header, and skipped those above it.")
    return Layout(
        path, name, encoding, separator, header + 1, rows[header], rows[header + 1 :],
        ends_lines_with_return=any(line.endswith("\r") for line in lines),
    )  # fmt: skip


def _encoding(path: Path, name: str) -> str:
    """Detect the encoding from the first block that is not ASCII, not the whole file."""
    with path.open("rb") as file:
        while (block := bytearray(file.read(_BLOCK_BYTES))).isascii():
            if not block:
                return "utf_8"
        # Bytes below "0" are never in the middle of a character.
        while block[-1] >= ord("0") and (more := file.read(2)):
            block += more
    if (encoding := detect_encoding(bytes(block))) is None:
        raise InputError(f"{name} is not text in a known encoding. Give {option('encoding')}.")
    if encoding != "utf_8":
        notices.info(
            f"{name}: read as {encoding.replace('_', '-')}. {option('encoding')} overrides this."
        )
    return encoding


def _head(lines: Iterable[str], least: int) -> Iterator[str]:
    size = 0
    for count, line in enumerate(lines, 1):
        yield line
        size += len(line)
        if count >= least and (count >= _HEAD_LINES or size >= _HEAD_CHARACTERS):
            return


def _rows(lines: list[str], separator: str) -> list[Row]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _regularity(lines: list[str], separator: str) -> tuple[float, bool]:
    """Measure the share of rows that this separator cuts into the same number of fields."""
    widths = [len(row) for row in _rows(lines[:200], separator) if any(row)]
    if not widths:
        return 0.0, False
    width, rows = max(Counter(widths).items(), key=lambda item: (item[1], item[0]))
    return (rows / len(widths) if width > 1 else 0.0), width == 1 and separator == ","


def _find_header(rows: list[Row]) -> int:
    """Find the first row that is no title. A title fills far fewer cells than a row."""
    rows = rows[: 2 * _TITLE_LINES]
    filled = [_filled(row) for row in rows]
    first = next((index for index, cells in enumerate(filled) if cells), 0)
    usual_width = Counter(len(row) for row in reversed(rows) if any(row)).most_common(1)
    if not usual_width:
        return first
    columns = max(
        cells for row, cells in zip(rows, filled, strict=True) if len(row) == usual_width[0][0]
    )
    has_index = any(row[0].strip() for row in rows[first + 1 :] if row)
    for index in range(first, min(len(rows), _TITLE_LINES)):
        if not filled[index]:
            continue
        named = filled[index] + (has_index and not rows[index][0].strip())
        is_set_apart = (
            0 in filled[index:_TITLE_LINES]
            and columns in filled[filled.index(0, index) : filled.index(0, index) + 3]
        )
        if named >= columns or (named > columns / 2 and not is_set_apart):
            return index
    return first
