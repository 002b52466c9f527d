"""Reads a split as a person writes it: `Age <= 16`, `Port in C,Q`, or just a column."""

import re
from math import ceil, inf, nextafter
from typing import NamedTuple

import numpy as np
import pandas as pd

from treeprune.data.schema import Column, Schema
from treeprune.errors import InputError, notices
from treeprune.reading.cells import Cells
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.reading.names import NameIndex
from treeprune.reading.values import Parsed
from treeprune.settings.conversion import split_list
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Floats
from treeprune.tree.nodes import ANY_VALUE

_OPERATOR = re.compile(
    r"<=|>=|==|!=|[<>=≤≥≠]|\s(not\s+in|in)(?=[\s{(\[]|$)|\sis\s+(missing|known)$", re.IGNORECASE
)
_SPELLINGS = {"≤": "<=", "≥": ">=", "==": "in", "=": "in", "!=": "not in", "≠": "not in"}
_OR_MISSING = re.compile(r"\s+or\s+missing$", re.IGNORECASE)
_BOUNDS = ("<=", "<", ">", ">=")
_EXAMPLES = {"number": "16", "date": "2024-12-31", "time": "17:30", "duration": "1:30:00"}


class Question(NamedTuple):
    """A column and, unless its best cut is wanted, what takes the first of two branches."""

    column: int
    threshold: float | None = None
    codes: tuple[int, ...] | None = None
    # The branch of gaps, if that was said.
    gap: int | None = None

    @property
    def is_open(self) -> bool:
        return self.threshold is None and self.codes is None


def read_question(text: str, schema: Schema, values: Floats) -> Question:
    """Read a split. `values` are the training rows', columns by rows."""
    at, operator, operand = _parts(text.strip(), schema)
    column = schema.columns[at]
    if not operator:
        return Question(at)
    if operator.startswith("is "):
        if column.kind == "category":
            return Question(at, codes=tuple(range(column.n_codes)), gap=1)
        return Question(at, ANY_VALUE, gap=1)
    operand, names_gaps = _OR_MISSING.subn("", operand)
    gap = int(operator in (">", ">=", "not in")) if names_gaps else None
    if column.kind == "category":
        return Question(at, codes=_codes(column, operator, operand), gap=gap)
    return Question(at, _threshold(column, operator, operand, values[at]), gap=gap)


def _parts(text: str, schema: Schema) -> tuple[int, str, str]:
    """Find the column, the operator and the operand. A name may itself hold an operator."""
    names = [column.name for column in schema.columns]
    index = NameIndex(names)
    readings = [(text[: m.start()], m[0], text[m.end() :]) for m in _OPERATOR.finditer(text)]
    for name, operator, operand in [(text, "", ""), *reversed(readings)]:
        if len(found := index.matches(name.strip()) or index.matches(_unquoted(name))) == 1:
            operator = " ".join(operator.lower().split())
            return names.index(found[0]), _SPELLINGS.get(operator, operator), operand.strip()
    name = _unquoted(readings[0][0] if readings else text)
    if NameIndex([schema.target.name]).matches(name):
        raise InputError(f"{name!r} is the target, so the tree cannot split on it.")
    raise InputError(f"The tree has no column {name!r}. {suggestion(name, names)}")


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _threshold(column: Column, operator: str, operand: str, values: Floats) -> float:
    example = option("split", f"{column.name} <= {_EXAMPLES[column.kind]}")
    if operator not in _BOUNDS:
        raise InputError(f"{column.name} holds {column.kind}s. Give a bound, as in {example}.")
    bound = _value(column, _unquoted(operand))
    if bound is None:
        raise InputError(f"{operand!r} is not plainly one {column.kind}. Write it as in {example}.")
    if operator in ("<=", ">"):
        return bound
    # A split asks "at most", so "below" needs the last value that is.
    if np.any(values[~np.isnan(values)] % 1):
        return nextafter(bound, -inf)
    below = float(ceil(bound) - 1)
    notices.info(
        f"{column.name} has no values between {column.text_of(below)} and "
        f"{column.text_of(below + 1)}, so the split is at ≤ {column.text_of(below)}."
    )
    return below


def _value(column: Column, text: str) -> float | None:
    """Read a value as the column's cells are read, unless that leaves it in doubt."""
    assert column.kind != "category"
    if not text:
        return None
    cells = Cells.of(pd.Series([text], dtype=object))
    parsed = Parsed.of(cells, column.kind, column.unit, column.first_year)
    readings = [float(own[0]) for own in (parsed.first, parsed.second) if np.isfinite(own).any()]
    if len(set(readings)) < 2:
        return readings[0] if readings else None
    if column.kind == "number":  # trees print their numbers with a point, whatever the table has
        return None if "," in text and column.notation == "comma" else readings[0]
    return None if column.notation is None else readings[column.notation == "mdy"]


def _codes(column: Column, operator: str, operand: str) -> tuple[int, ...]:
    codebook = Codebook(column.codes())

    def code_of(level: str) -> int:
        if (code := codebook.code(level)) == UNSEEN:
            advice = suggestion(level, column.levels)
            raise InputError(f"{column.name} has no level {level!r}. {advice}")
        if code == len(column.levels):
            raise InputError(
                f"{level!r} is pooled with the other rare levels of {column.name}. To split on "
                f"it, grow the tree with {option('min_level', 0)}."
            )
        return code

    example = option("split", f"{column.name} in {','.join(column.levels[:2])}")
    if operator in _BOUNDS:
        if not column.ordered:
            raise InputError(f"{column.name} holds categories. Name some, as in {example}.")
        return tuple(range(code_of(_unquoted(operand)) + (operator in ("<=", ">"))))
    if codebook.code(operand) != UNSEEN:
        return (code_of(operand),)
    is_bracketed = operand[:1] + operand[-1:] in ("{}", "()", "[]")
    if not (levels := split_list(operand[1:-1] if is_bracketed else operand)):
        raise InputError(f"Name some levels of {column.name}, as in {example}.")
    return tuple(sorted(set(map(code_of, levels))))
