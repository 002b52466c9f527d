"""The SQL conditions under which a row takes each way out of a split."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from math import floor

from treeprune.data.schema import Column
from treeprune.errors import InputError
from treeprune.export.sql.literals import identifier, number_literal, text_literal
from treeprune.reading.levels import UNSEEN, Codebook, canonical
from treeprune.reading.numbers import number_text
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, SHARED
from treeprune.tree.splits import Split

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
# What the words of a column become where a loader takes them for booleans.
_BOOLEANS = (
    {"true": ("true", "1"), "false": ("false", "0")},
    {"yes": ("true",), "no": ("false",)},
    {"t": ("true",), "f": ("false",)},
)
# SQLite compares each constant operand with every earlier one. In a tree of more nodes than this,
# that would take seconds, so thresholds are written as results of a CASE, which it leaves alone.
_MANY_NODES = 5_000
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?", re.ASCII)


class Conditions:
    """Each condition is true for the rows that go its way, and false or NULL for the rest."""

    def __init__(self, tree: Model) -> None:
        columns = tree.schema.columns
        self._columns = {at: columns[at] for at in tree.used_columns}
        self._is_large = tree.n_nodes > _MANY_NODES
        _check_names(tree)
        # Qualified, since SQLite reads a quoted name that it cannot find as text.
        self._names = {at: f"data.{identifier(c.name)}" for at, c in self._columns.items()}
        self._spellings = {at: _spellings(c) for at, c in self._columns.items() if c.n_codes}

    def by_way(self, split: Split, without: int | None = None) -> dict[int, str]:
        """Write a condition for every branch that a row can take, other than `without`."""
        default = split.default_branch
        if split.codes:
            codes = split.tested_codes()
            ways = {way: self._among(split, codes[way], way == split.gap_branch) for way in codes}
        else:
            ways = {
                way: self._beside(split, way) for way in (0, 1) if way not in (default, without)
            }
        if without == default:
            return ways
        if split.codes:
            listed = [code for group in codes.values() for code in group]
            tested = self._among(split, listed, split.gap_branch != default) if codes else "1 = 0"
        elif default == SHARED:
            tested = self._is_known(split.column_index)
        else:
            tested = self._beside(split, 1 - default)
        ways = {default: f"({tested}) IS NOT TRUE"} | ways
        return {way: condition for way, condition in ways.items() if way != without}

    def unreadable(self) -> list[str]:
        """Write conditions that catch what the others would misread. SQLite compares any text."""
        conditions = []
        for at, column in self._columns.items():
            name = self._names[at]
            if column.kind == "number":
                conditions.append(f"+{name} <> {name} + 0")
            elif column.kind == "date":
                text = _date_text(name)
                conditions.append(f"{text} <> '' AND {text} NOT LIKE '____-__-__%'")
                zone = f"REPLACE(SUBSTR({text}, 11), '-', '+')"
                conditions.append(f"{zone} LIKE '%+%' AND RTRIM({zone}, '0:') NOT LIKE '%+'")
        return conditions

    def _is_known(self, column: int) -> str:
        name = self._names[column]
        if self._columns[column].kind == "date":
            return f"{_date_text(name)} <> ''"
        return f"{name} * 0 = 0"  # not so for NULL, NaN and infinity, which are all gaps

    def _beside(self, split: Split, branch: int) -> str:
        assert split.threshold is not None
        name, known = self._names[split.column_index], self._is_known(split.column_index)
        if split.threshold == ANY_VALUE:
            return "1 = 0" if branch else known
        if split.column.kind == "date":
            name, bound = _date_text(name), _date_literal(split.threshold)
        else:
            bound = number_literal(split.threshold)
            if abs(split.threshold) >= 2**53:  # the tree saw such whole numbers rounded
                name = f"CAST({name} AS DOUBLE PRECISION)"
        bound = f"CASE WHEN {known} THEN {bound} END" if self._is_large else f"{bound} AND {known}"
        return f"{name} {'>' if branch else '<='} {bound}"

    def _among(self, split: Split, codes: Iterable[int], or_gap: bool) -> str:
        text = f"TRIM(CAST({self._names[split.column_index]} AS TEXT))"
        literals = [self._spellings[split.column_index][code] for code in codes]
        if or_gap:
            text, literals = f"COALESCE({text}, '')", [*literals, "''"]
        return f"{text} IN ({', '.join(literals)})"


def _check_names(tree: Model) -> None:
    names = [column.name for column in tree.schema.columns]
    alike = Counter(name.encode().lower() for name in [*names, tree.schema.target.name])
    for name in (names[at] for at in tree.used_columns):
        if alike[name.encode().lower()] > 1:
            raise InputError(
                f"SQL cannot tell the column {name!r} from one that differs only in case. "
                f"Rename it and grow the tree again, or use {option('to', 'python')}."
            )


def _spellings(column: Column) -> list[str]:
    """List, for each code, the literals that stand for it in a table."""
    codes = column.codes()
    codebook, typed = Codebook(codes), _as_typed(list(codes))
    found = dict(codes)
    for level, code in codes.items():
        for form in (level, canonical(level)):
            for text in (form, form.lower(), form.capitalize(), form.title(), form.upper()):
                if codebook.code(text) == code:
                    found[text] = code
    for text in column.spellings:
        if (code := codebook.code(text)) != UNSEEN:
            found[text] = code
    claims = Counter(text for texts in typed.values() for text in set(texts))
    found = {t: codes[level] for level in typed for t in typed[level] if claims[t] == 1} | found
    literals: list[list[str]] = [[] for _ in range(column.n_codes)]
    for text in sorted(found, key=lambda text: (text not in codes, text)):
        literals[found[text]].append(text_literal(text))
    return list(map(", ".join, literals))


def _as_typed(levels: list[str]) -> dict[str, tuple[str, ...]]:
    """Spell the levels as they read once a loader takes them for booleans, times or numbers."""
    for words in _BOOLEANS:
        if all(level.lower() in words for level in levels):
            return {level: words[level.lower()] for level in levels}
    if all(map(_CLOCK.fullmatch, levels)):
        return {level: ("{:0>2}:{}:{}".format(*level.split(":"), "00"),) for level in levels}
    try:
        return {level: (number_text(float(level)), repr(float(level))) for level in levels}
    except ValueError:
        return {}


def _date_text(name: str) -> str:
    """Write a date or time as text that sorts in time order."""
    return f"RTRIM(REPLACE(CAST({name} AS TEXT), 'T', ' '), 'Z ')"


def _date_literal(seconds: float) -> str:
    """Write the last microsecond at or before the threshold. Its shorter forms sort before it."""
    earliest, latest = ((bound - _EPOCH) // _MICROSECOND for bound in (datetime.min, datetime.max))
    # Far from 1970, several microseconds round to the same number of seconds.
    count = floor(seconds * 1e6) + 100
    while count / 1e6 > seconds and earliest < count < latest + 200:
        count -= 1
    moment = _EPOCH + min(max(count, earliest), latest) * _MICROSECOND
    return f"'{moment.isoformat(' ', 'microseconds')}'"
