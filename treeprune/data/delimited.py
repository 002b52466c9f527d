"""Reading delimited text. pandas parses the plain numbers, and all else stays as it was written."""

import csv
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from treeprune.data.cells import holds_numbers
from treeprune.data.layout import Layout
from treeprune.data.numbers import GAP_WORDS, marks_shown, parse_number
from treeprune.data.schema import Notation
from treeprune.errors import InputError

# With no leading zeros, which may be part of a code.
_WHOLE = r" *[-+]?(0|[1-9]\d{0,17})"
_PLAIN = {
    None: re.compile(rf"{_WHOLE} *", re.ASCII),
    ".": re.compile(rf"{_WHOLE}(\.\d*)?([eE][-+]?\d+)? *", re.ASCII),
    ",": re.compile(rf"{_WHOLE}(,\d*)?([eE][-+]?\d+)? *", re.ASCII),
}


@dataclass(frozen=True)
class DelimitedFile:
    """Its frames name columns by position, and count rows from the line below the header."""

    layout: Layout
    # The positions of the columns that must stay text.
    verbatim: Collection[int]
    given_mark: Notation | None

    @cached_property
    def marks(self) -> set[Notation]:
        """The decimal marks that the first rows show beyond doubt."""
        return marks_shown(
            parse_number(text) for texts in self._sample for text in texts if not text.isdigit()
        )

    @cached_property
    def gap_words(self) -> dict[int, set[str]]:
        """For each column that begins with plain numbers, the words among them that mean a gap."""
        plain = _PLAIN[self._decimal]
        return {
            position: texts & GAP_WORDS
            for position, texts in enumerate(self._sample)
            if position not in self.verbatim
            and (numbers := texts - GAP_WORDS)
            and all(map(plain.fullmatch, numbers))
        }

    def read(self) -> pd.DataFrame:
        with self._options() as options:
            frame: pd.DataFrame = pd.read_csv(**options)
        if mixed := [p for p in self.gap_words if not holds_numbers(frame[p])]:
            with self._options(as_text=mixed) as options:
                frame = pd.read_csv(**options)
        if self._may_be_ragged(frame):
            return frame.iloc[: self._count_rows()]
        return frame

    def chunks(self, rows: int) -> Iterator[pd.DataFrame]:
        with self._options() as options, pd.read_csv(
            **options, chunksize=rows, nrows=self._count_rows() or None, low_memory=False
        ) as reader:  # fmt: skip
            yield from reader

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
            return "," if self.marks == {"comma"} and self.layout.separator != "," else None
        return "." if self.marks or self.layout.separator != ";" else None

    def _count_rows(self) -> int:
        rows = self.layout.count_rows()
        # In a table of one column, a blank line may be the only way to write a gap.
        return rows or (len(self.layout.sample) if self.layout.width == 1 else 0)

    def _may_be_ragged(self, frame: pd.DataFrame) -> bool:
        """pandas fills a short row with gaps, so one always shows in the last named column."""
        header = self.layout.header
        last = max(position for position, name in enumerate(header) if name.strip())
        return bool(frame[last].isna().any() or frame.iloc[:, len(header) :].notna().any(axis=None))

    @contextmanager
    def _options(self, as_text: Collection[int] = ()) -> Iterator[dict[str, Any]]:
        layout = self.layout
        positions = range(layout.width)
        numeric = {p: words for p, words in self.gap_words.items() if p not in as_text}
        try:
            with layout.open() as file, warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                yield {
                    # Only a path is read in threads, but there pandas mishandles bare returns.
                    "filepath_or_buffer": file if layout.ends_lines_with_return else layout.path,
                    "compression": None,
                    "encoding": layout.encoding,
                    "sep": layout.separator,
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
                layout.count_rows()  # names the ragged line, if that is the cause
            reason = str(error).rpartition("C error: ")[2].strip()
            raise InputError(
                f"{layout.name} cannot be split into rows ({reason}). Look for an unclosed quote."
            ) from error
