"""Named columns of cells, from a file or a frame."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from treeprune.errors import InputError, notices
from treeprune.limits import MAX_COLUMNS
from treeprune.reading.cells import holds_numbers
from treeprune.reading.delimited import DelimitedFile
from treeprune.reading.layout import find_layout
from treeprune.reading.names import UNNAMED, NameIndex
from treeprune.reading.non_data_rows import non_data_rows
from treeprune.reading.numbers import Notation, parse_number
from treeprune.reading.sources import plain_file, require, signature
from treeprune.reading.tally import Tally
from treeprune.settings.fields import Source
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Mask
from treeprune.support.files import STANDARD_STREAM
from treeprune.support.text import listing

_CHUNK_CELLS = 1_000_000
_PARQUET = b"PAR1\x15"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's text columns hold their cells as written, with NaN for an empty one."""

    # Its names are distinct strings. Its index counts the source's rows from 0.
    frame: pd.DataFrame
    name: str
    path: Path | None = None
    # None where there are no lines.
    header_line: int | None = None
    # The decimal marks that the file shows beyond doubt, and whether it looks like one that may
    # write a thousand as 1.000.
    marks: frozenset[Notation] = frozenset()
    semicolons: bool = False
    # How the columns that are already numbers were written, unless that was with a point.
    typed_notation: Notation | None = None
    # The words that were already read as gaps, by column.
    gap_words: dict[str, set[str]] = field(default_factory=dict)
    # The chunks of a file share a tally, and read each column in the same notation.
    is_chunk: bool = False
    tally: Tally = field(default_factory=Tally)
    notations: dict[str, Notation] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.frame.columns)

    def find(self, name: str) -> str:
        """Give the column's name as this table spells it."""
        match self.names.matches(name):
            case [found]:
                return found
            case []:
                advice = suggestion(name, self.frame.columns) + _header_advice(self.frame.columns)
                raise InputError(f"{self.name} has no column {name!r}. {advice}")
            case several:
                raise InputError(f"{name!r} could mean {listing(several)} in {self.name}.")

    def line(self, row: int) -> int:
        """Find the line that a row starts on or, in a frame, its position counted from 1."""
        position = int(self.frame.index[row]) + 1
        if self.header_line is None:
            return position
        texts = self.frame.iloc[:row].select_dtypes(object).to_numpy().ravel()
        breaks = sum(text.count("\n") for text in texts if isinstance(text, str))
        return self.header_line + position + breaks

    def place(self, row: int) -> str:
        """Name a row for a message: 'titanic.csv, line 7'."""
        return f"{self.name}, {'row' if self.header_line is None else 'line'} {self.line(row)}"

    def where(self, kept: Mask) -> "Table":
        return self if kept.all() else replace(self, frame=self.frame[kept])

    def report(self) -> None:
        """Report the tally, unless more chunks are to come."""
        if not self.is_chunk:
            self.tally.report(self.name)


class Expected(NamedTuple):
    """What is known of some columns before a file is read."""

    # Those whose text matters, even if it looks like plain numbers.
    text: Sequence[str] = ()
    decimal_commas: Sequence[str] = ()

    def joined(self, other: "Expected") -> "Expected":
        return Expected([*self.text, *other.text], [*self.decimal_commas, *other.decimal_commas])


def read_table(source: Source, options: ReadingOptions, expected: Expected | None = None) -> Table:
    """Read a whole table."""
    (table,) = _tables(source, options, expected or Expected(), chunked=False)
    return table


def read_chunks(source: Source, options: ReadingOptions, expected: Expected) -> Iterator[Table]:
    """Read a table in at least one piece of bounded size. Notices about values follow the last."""
    for table in _tables(source, options, expected, chunked=True):
        yield table
    table.tally.report(table.name)


def _tables(
    source: Source, options: ReadingOptions, expected: Expected, chunked: bool
) -> Iterator[Table]:
    if isinstance(source, pd.DataFrame):
        yield Table(_named(source, "the data frame"), "the data frame")
        return
    name = "standard input" if source == STANDARD_STREAM else str(source)
    with plain_file(source, name, options.sheet) as (path, is_workbook), _decoding(name):
        is_lasting = source != STANDARD_STREAM and source.is_file()
        blank = Table(pd.DataFrame(), name, source if is_lasting else None, is_chunk=chunked)
        if signature(path).startswith(_PARQUET):
            yield from _parquet_tables(path, blank)
            return
        if is_workbook:
            options = msgspec.structs.replace(options, encoding="utf_8", separator=",")
        yield from _text_tables(path, blank, options, expected)


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "that encoding")
        raise InputError(
            f"{name} is not all text in {encoding}. Give {option('encoding')}."
        ) from error


def _parquet_tables(path: Path, blank: Table) -> Iterator[Table]:
    require("pyarrow", "parquet", blank.name)
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            rows = max(_CHUNK_CELLS // max(file.metadata.num_columns, 1), 1)
            in_pieces = blank.is_chunk and file.metadata.num_rows > rows
            for number, piece in enumerate(file.iter_batches(rows) if in_pieces else [file.read()]):
                frame = _named(piece.to_pandas(), blank.name)
                yield replace(blank, frame=frame.set_axis(frame.index + number * rows))
    except pyarrow.ArrowException as error:
        raise InputError(f"{blank.name} is a damaged Parquet file: {error}") from error


def _text_tables(
    path: Path, blank: Table, options: ReadingOptions, expected: Expected
) -> Iterator[Table]:
    layout = find_layout(path, blank.name, options)
    names = _column_names(layout.header, blank.name)
    index = NameIndex(names)

    def positions(wanted: Iterable[str]) -> set[int]:
        found = {match for name in wanted for match in index.matches(name)}
        return {position for position, name in enumerate(names) if name in found}

    verbatim = positions([*expected.text, *options.categorical])
    file = DelimitedFile(layout, verbatim, options.decimal, positions(expected.decimal_commas))
    blank = replace(
        blank,
        header_line=layout.header_line,
        marks=frozenset(file.marks),
        semicolons=layout.separator == ";",
        typed_notation="comma" if file.reads_commas else None,
    )
    chunk_rows = max(_CHUNK_CELLS // layout.width, 100)
    frames = file.chunks(chunk_rows) if blank.is_chunk else [file.read()]
    for number, (frame, following) in enumerate(pairwise(chain(frames, [None]))):
        assert frame is not None
        frame = frame.iloc[:, : len(names)].set_axis(names, axis=1)
        gap_words = {
            names[p]: words
            for p, words in file.gap_words.items()
            if words and p < len(names) and holds_numbers(frame[names[p]])
        }
        table = replace(blank, frame=frame, gap_words=gap_words)
        if not options.all_rows:
            if (row := file.swallowing_row(frame)) is not None:
                raise InputError(
                    f"{table.place(row)}: a stray quote seems to join the next rows to this one. "
                    'Write a quote within a value as in "3"" pipe", or give '
                    f"{option('all_rows')} if the "
                    "value does span lines."
                )
            table = _data_rows(table, at_start=number == 0, at_end=following is None)
        yield table


def _data_rows(table: Table, at_start: bool, at_end: bool) -> Table:
    kept = np.ones(len(table), bool)
    reported = set()
    for row, looks in non_data_rows(table.frame, at_start, at_end):
        kept[row] = False
        if looks not in reported:
            reported.add(looks)
            notices.warning(
                f"{table.place(row)} looks like {looks} and is left out. {option('all_rows')} "
                "keeps it."
            )
    return table.where(kept)


def _named(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    if frame.shape[1] > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    return frame.set_axis(_column_names(frame.columns, name), axis=1).reset_index(drop=True)


def _column_names(labels: Iterable[Hashable], source: str) -> list[str]:
    parts = (label if isinstance(label, tuple) else [label] for label in labels)
    written = (" ".join(" ".join(map(str, part)).split()) for part in parts)
    names = [name or f"{UNNAMED}{position}" for position, name in enumerate(written)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{source} has more than one column named {repeated[0]!r}. "
            f"Give each its own name.{_header_advice(names)}"
        )
    return names


def _header_advice(names: Iterable[str]) -> str:
    if not any(map(parse_number, names)):
        return ""
    return (
        f" The header looks like data: add a line of column names, or give {option('header_line')}."
    )
