"""Reading delimited text. pandas parses the plain numbers, and all else stays as it was written."""

import csv
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from treeprune.errors import InputError, notices
from treeprune.reading.cells import holds_numbers
from treeprune.reading.dialect import SPACES
from treeprune.reading.layout import Extent, Layout
from treeprune.reading.numbers import GAP_WORDS, LEADING_ZERO, Notation, marks_shown, parse_number
from treeprune.reading.survey import has_leading_zeros
from treeprune.support import progress, threads
from treeprune.support.text import counted

# With no leading zeros, which may be part of a code.
_WHOLE = r" *[-+]?(0|[1-9]\d{0,17})"
_PLAIN = {
    None: re.compile(rf"{_WHOLE} *", re.ASCII),
    ".": re.compile(rf"{_WHOLE}(\.\d*)?([eE][-+]?\d+)? *", re.ASCII),
    ",": re.compile(rf"{_WHOLE}(,\d*)?([eE][-+]?\d+)? *", re.ASCII),
}
# From 3.1 on, pandas rounds floats correctly unasked, and reads in threads.
_IS_RECENT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_FLOATS = {} if _IS_RECENT else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class DelimitedFile:
    """Its frames name columns by position, and count rows from the line below the header."""

    layout: Layout
    # The positions of the columns that must stay text.
    verbatim: Collection[int]
    given_mark: Notation | None
    # The positions of the columns that training read with a decimal comma.
    had_commas: Collection[int]

    @property
    def reads_commas(self) -> bool:
        return self._decimal == ","

    @cached_property
    def marks(self) -> set[Notation]:
        """The decimal marks that the first rows show beyond doubt."""
        marks: set[Notation] = set()
        for texts in self._sample:
            # Once a point is known, only a comma can add anything.
            if "point" in marks and not any("," in text for text in texts):
                continue
            numbers = [parse_number(text) for text in texts - GAP_WORDS]
            if numbers.count(None) <= len(numbers) / 10:  # addresses and codes prove nothing
                marks |= marks_shown(numbers)
        return marks

    @cached_property
    def gap_words(self) -> dict[int, set[str]]:
        """For each column that begins with plain numbers, the words among them that mean a gap."""
        plain = _PLAIN[self._decimal]
        # A dash below the header may belong to a row of units, which is recognised by its text.
        dashed = {p for row in self.layout.sample[:1] for p, cell in enumerate(row) if cell == "-"}
        return {
            position: texts & GAP_WORDS
            for position, texts in enumerate(self._sample)
            if position not in self.verbatim
            and position not in dashed
            and (self.reads_commas or position not in self.had_commas)
            and (numbers := texts - GAP_WORDS)
            and all(map(plain.fullmatch, numbers))
        }

    def read(self) -> pd.DataFrame:
        frame = self._read_all()
        mixed = [p for p in self.gap_words if not holds_numbers(frame[p])]
        if as_text := mixed + self._padded([p for p in self.gap_words if p not in mixed]):
            frame = self._read_all(as_text)
        return _within(frame, self.layout.find_rows()) if self._may_be_ragged(frame) else frame

    def chunks(self, rows: int) -> Iterator[pd.DataFrame]:
        """Read so many rows at a time. The last chunk takes the rest too, so it is never short."""
        extent = self.layout.find_rows()
        if empty := sum(row < extent.rows for row in extent.empty):
            notices.info(f"{self.layout.name}: skipped {counted(empty, 'empty row')}.")
        with self._options() as options:
            options |= {"chunksize": rows, "nrows": extent.rows or 1, "low_memory": False}
            sizes = [rows] * (extent.rows // rows - 1) + [2 * rows]
            with pd.read_csv(**options) as reader:
                for size in progress.steps("Reading", sizes):
                    yield _within(reader.get_chunk(size), extent)

    def swallowing_row(self, frame: pd.DataFrame) -> int | None:
        """Find the first row in which two stray quotes have made one cell of several rows.

        They show as a column in which every cell of several lines splits into whole rows.
        """
        layout, last = self.layout, frame.shape[1] - 1
        has_line_each = len(frame) == layout.lines - layout.header_line
        if not (last and layout.has_quotes) or has_line_each:
            return None
        separator = layout.dialect.separator
        for position, (_, column) in enumerate(frame.items()):
            if holds_numbers(column):
                continue
            cells = [text for text in column.unique() if isinstance(text, str) and "\n" in text]
            rows = (separator * position + cell + separator * (last - position) for cell in cells)
            lines = (line for row in rows for line in row.splitlines() if line)
            if cells and all(line.count(separator) == last for line in lines):
                return int((column == cells[0]).argmax())
        return None

    def _padded(self, numeric: list[int]) -> list[int]:
        """Find the columns of whole numbers from which pandas has dropped a leading zero."""
        whole = [
            p for p in numeric if all(map(_PLAIN[None].fullmatch, self._sample[p] - GAP_WORDS))
        ]
        if not whole or not has_leading_zeros(self.layout.path, self.layout.dialect.separator):
            return []
        frame = self._read_all(whole)
        texts = {p: frame[p].dropna().unique() for p in whole}
        return [p for p in whole if any(LEADING_ZERO.fullmatch(t.strip()) for t in texts[p])]

    def _read_all(self, as_text: Collection[int] = ()) -> pd.DataFrame:
        jobs = threads.allowed()
        limit = pd.option_context("mode.max_threads", jobs) if _IS_RECENT else nullcontext()
        with self._options(as_text) as options, limit, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read again
            return pd.DataFrame(pd.read_csv(**options))

    @cached_property
    def _sample(self) -> list[set[str]]:
        columns: list[set[str]] = [set() for _ in range(self.layout.width)]
        for row in self.layout.sample:
            for texts, cell in zip(columns, row, strict=False):
                texts.add(cell)
        return [texts - {""} for texts in columns]

    @cached_property
    def _decimal(self) -> str | None:
        """The decimal mark that pandas may trust, if any."""
        if self.given_mark:
            return "," if self.given_mark == "comma" else "."
        if "comma" in self.marks:
            return "," if self.marks == {"comma"} and self.layout.dialect.separator != "," else None
        return "." if self.marks or self.layout.dialect.separator != ";" else None

    def _may_be_ragged(self, frame: pd.DataFrame) -> bool:
        """Look for short rows, which pandas pads with gaps up to the last named column."""
        beyond = frame.iloc[:, len(self.layout.header) :]
        return bool(frame[self.layout.last_named].isna().any() or beyond.notna().any(axis=None))

    @contextmanager
    def _options(self, as_text: Collection[int] = ()) -> Iterator[dict[str, Any]]:
        layout = self.layout
        separator, quote = layout.dialect
        positions = range(layout.width)
        numeric = {p: words for p, words in self.gap_words.items() if p not in as_text}
        try:
            with layout.open() as file:
                yield _EXACT_FLOATS | {
                    # Only a path is read in threads, but there pandas mishandles bare returns.
                    "filepath_or_buffer": file if layout.ends_lines_with_return else layout.path,
                    "compression": None,
                    "encoding": layout.encoding,
                    "sep": r"\s+" if separator == SPACES else separator,
                    "quotechar": quote,
                    "decimal": self._decimal or ",",
                    "skiprows": layout.header_line,
                    "header": None,
                    "names": positions,
                    "index_col": False,
                    "skipinitialspace": True,
                    "skip_blank_lines": False,
                    "dtype": {p: object for p in positions if p not in numeric},
                    "keep_default_na": False,
                    "na_values": {p: ["", *numeric.get(p, ())] for p in positions},
                }
        except (pd.errors.ParserError, csv.Error) as error:
            if "EOF inside string" not in str(error):
                layout.find_rows()  # names the ragged line, if that is the cause
            reason = str(error).rpartition("C error: ")[2].strip()
            raise InputError(
                f"{layout.name} cannot be split into rows ({reason}). Look for an unclosed quote."
            ) from error


def _within(frame: pd.DataFrame, extent: Extent) -> pd.DataFrame:
    kept = (frame.index < extent.rows) & ~frame.index.isin(extent.empty)
    return frame if kept.all() else frame[kept]
