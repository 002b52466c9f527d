"""Named columns of cells, from a file or a frame."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from treeprune.errors import InputError, notices
from treeprune.limits import MAX_COLUMNS
from treeprune.reading.cells import cell_text, holds_numbers
from treeprune.reading.delimited import DelimitedFile
from treeprune.reading.expected import Expected, Form
from treeprune.reading.layout import find_layout
from treeprune.reading.names import UNNAMED, NameIndex
from treeprune.reading.non_data_rows import ROWS_COMPARED, NonDataRows
from treeprune.reading.numbers import Notation, parse_number
from treeprune.reading.parquet import is_parquet, parquet_frames
from treeprune.reading.sources import PlainFile, plain_file
from treeprune.reading.tally import Tally
from treeprune.settings.fields import Source
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Mask
from treeprune.support.files import STANDARD_STREAM
from treeprune.support.text import listing

# What messages call a table that is no file.
FRAME = "the data frame"
_CHUNK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """A file's text columns hold their cells as written, with NaN for an empty one."""

    # Its names are distinct strings. Its index counts the source's rows from 0.
    frame: pd.DataFrame
    name: str
    path: Path | None = None
    # The line above the first row. None where there are no lines.
    header_line: int | None = None
    form: Form | None = None
    # The names as the source wrote them, where they held line breaks or runs of spaces.
    headers: dict[str, str] = field(default_factory=dict)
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
    notations_shown: dict[str, set[Notation]] = field(default_factory=dict)
    # Reads a column as text from the first chunk on, for what one chunk cannot settle.
    whole_column: Callable[[str], Iterator[pd.Series]] | None = None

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
                advice = suggestion(name, self.frame.columns) + _header_advice(self, name)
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
    if options.header_line and not options.header:
        raise InputError(f"Give either {option('header_line')} or {option('header', False)}.")
    if isinstance(source, pd.DataFrame):
        frame = _named(source, FRAME, options)
        yield Table(frame, FRAME, headers=_headers(source.columns))
        return
    name = "standard input" if source == STANDARD_STREAM else str(source)
    with plain_file(source, name, options) as plain:
        is_lasting = source != STANDARD_STREAM and (source.is_file() or source.is_dir())
        blank = Table(pd.DataFrame(), name, source if is_lasting else None, is_chunk=chunked)

        def pieces(known: Expected) -> Iterator[Table]:
            if is_parquet(plain.path):
                return _parquet_tables(plain.path, blank, options)
            return _text_tables(plain, blank, options, known)

        def whole_column(column: str) -> Iterator[pd.Series]:
            return (table.frame[column] for table in pieces(expected.joined(Expected([column]))))

        for table in pieces(expected):
            yield replace(table, whole_column=whole_column) if chunked else table


def _parquet_tables(path: Path, blank: Table, options: ReadingOptions) -> Iterator[Table]:
    start = 0
    for piece in parquet_frames(path, blank.name, _CHUNK_CELLS if blank.is_chunk else None):
        frame = _named(piece, blank.name, options)
        yield replace(
            blank, frame=frame.set_axis(frame.index + start), headers=_headers(piece.columns)
        )
        start += len(frame)


def _text_tables(
    plain: PlainFile, blank: Table, given: ReadingOptions, expected: Expected
) -> Iterator[Table]:
    options = msgspec.structs.replace(given, **plain.settled)
    layout = find_layout(plain.path, blank.name, options, expected, plain.scratch)
    names = column_names(layout.header, blank.name)
    index = NameIndex(names)

    def positions(wanted: Iterable[str]) -> set[int]:
        found = {match for name in wanted for match in index.matches(name)}
        return {position for position, name in enumerate(names) if name in found}

    verbatim = positions([*expected.text, *options.categorical]).union(plain.nominal)
    file = DelimitedFile(layout, verbatim, options.decimal, positions(expected.decimal_commas))
    separator = layout.dialect.separator
    form = Form(tuple(names), separator, given.encoding)
    if layout.is_named:
        form = Form((), given.separator, given.encoding)
    blank = replace(
        blank,
        header_line=layout.header_line,
        headers=_headers(layout.header),
        form=None if form == Form() else form,
        marks=frozenset(file.marks),
        semicolons=separator == ";",
        typed_notation="comma" if file.reads_commas else None,
    )
    levels = {
        match: seen for name, seen in expected.levels.items() for match in index.matches(name)
    }
    non_data = NonDataRows(levels)
    chunk_rows = max(_CHUNK_CELLS // layout.width, ROWS_COMPARED)
    frames = file.chunks(chunk_rows) if blank.is_chunk else [file.read()]
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        frame = frame.iloc[:, : len(names)].set_axis(names, axis=1)
        if plain.nominal:
            frame = frame.astype({names[position]: "category" for position in plain.nominal})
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
                    f"{option('all_rows')} if the value does span lines."
                )
            table = _without(table, non_data.among(frame, at_end=following is None))
        yield table


def _without(table: Table, non_data: list[tuple[int, str]]) -> Table:
    kept = np.ones(len(table), bool)
    reported = set()
    for row, looks in non_data:
        kept[row] = False
        if looks not in reported:
            reported.add(looks)
            notices.warning(
                f"{table.place(row)} looks like {looks} and is left out. {option('all_rows')} "
                "keeps it."
            )
    return table.where(kept)


def _named(frame: pd.DataFrame, name: str, options: ReadingOptions) -> pd.DataFrame:
    if frame.shape[1] > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    labels = options.names if len(options.names) == frame.shape[1] else frame.columns
    # Before pandas 3, set_axis and reset_index copy the values.
    frame = frame.copy(deep=False)
    frame.columns, frame.index = pd.Index(column_names(labels, name)), pd.RangeIndex(len(frame))
    return frame


def column_names(labels: Iterable[Hashable], source: str) -> list[str]:
    parts = (label if isinstance(label, tuple) else [label] for label in labels)
    written = (
        " ".join(" ".join(cell_text(str(level)) for level in part).split()) for part in parts
    )
    names = [name or f"{UNNAMED}{position}" for position, name in enumerate(written)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{source} has more than one column named {repeated[0]!r}. "
            f"Give each its own name. {_no_header()}"
        )
    return names


def _headers(labels: Iterable[Hashable]) -> dict[str, str]:
    written = (cell_text(label).strip() for label in labels if isinstance(label, str))
    return {name: text for text in written if (name := " ".join(text.split())) != text}


def _header_advice(table: Table, wanted: str) -> str:
    if table.form and table.form.names[:1] == ("1",):
        line = option("header_line", (table.header_line or 0) + 1)
        return f" Its columns have no names: give {option('names')}, or {line} for a header."
    if table.header_line is None or not any(map(parse_number, [wanted, *table.frame.columns])):
        return ""
    return f" {_no_header()}"


def _no_header() -> str:
    return f"If the first row is data, give {option('header', False)} or {option('names')}."
