"""SQL that reads a column of numbers, dates, times or durations as `predict` does."""

from collections.abc import Callable
from typing import NamedTuple

from treeprune.data.schema import Column
from treeprune.export.sql.literals import bound_literal, date_literal
from treeprune.export.sql.subqueries import Subqueries
from treeprune.export.sql.syntax import DIGITS, Syntax

_FROM_MINUTES = "CASE WHEN {x} LIKE '_:%' THEN '0:0' ELSE '0:' END || {x}"


class Ordered(NamedTuple):
    # The name of a value that sorts as the column does, and is NULL for a gap.
    name: str
    # Conditions for the cells that SQL cannot read.
    unreadable: list[str]
    # Writes a threshold in the value's terms.
    bound: Callable[[float], str]


def read_ordered(column: Column, cell: str, syntax: Syntax, subqueries: Subqueries) -> Ordered:
    reader = {"number": _number, "date": _date}.get(column.kind, _clock)
    return reader(column, cell, syntax, subqueries)


def _number(column: Column, cell: str, syntax: Syntax, subqueries: Subqueries) -> Ordered:
    dialect = syntax.dialect
    tests = [dialect.is_not_number] if dialect.is_not_number else []
    if column.notation == "comma":  # as text, 1.234 is over a thousand
        tests.append(f"NOT ({dialect.is_typed}) AND {{text}} LIKE '%.%'")
    plain = syntax.filled(dialect.number, cell)
    unreadable = [syntax.filled(test, cell) for test in tests]
    if not (column.unit or column.percent):
        return Ordered(subqueries.add(0, column.name, "value", [plain]), unreadable, bound_literal)
    digits = _without_unit(column, cell, syntax, subqueries)
    scaled = "CAST({x} || 'e-2' AS DOUBLE)" if column.percent else "CAST({x} AS DOUBLE)"
    shape, more = syntax.is_decimal(digits)
    lines = [
        f"CASE WHEN {digits} IS NULL THEN {plain}",
        f"  WHEN {shape}",
        f"    {more} THEN {syntax.translated(scaled, x=digits)} END",
    ]
    name = subqueries.add(3 if column.notation else 2, column.name, "value", lines)
    unreadable = [f"{digits} IS NULL AND {test}" for test in unreadable]
    return Ordered(name, [*unreadable, f"{digits} IS NOT NULL AND {name} IS NULL"], bound_literal)


def _without_unit(column: Column, cell: str, syntax: Syntax, subqueries: Subqueries) -> str:
    """Name the digits of $1,200 or 7,5 kg, with a decimal point. NULL if there is no unit."""
    unit = syntax.text("%" if column.percent else column.unit)
    text = subqueries.add(0, column.name, "text", [syntax.exact(f"TRIM({syntax.as_text(cell)})")])
    bare = f"REPLACE({text}, {unit}, '')"
    has_unit = syntax.translated("{x} IN ({a} || {b}, {b} || {a})", x=text, a=bare, b=unit)
    written = [f"CASE WHEN {has_unit} THEN TRIM({bare}) END"]
    name = subqueries.add(1, column.name, "amount", written)
    if column.notation is None:
        return name
    mark, grouping = (",", ".") if column.notation == "comma" else (".", ",")
    is_grouped = f"{name} LIKE '%_{grouping}___' OR {name} LIKE '%_{grouping}___{mark}%'"
    lines = [
        f"CASE WHEN {is_grouped} OR {name} NOT LIKE '%{grouping}%'",
        f"  THEN REPLACE(REPLACE({name}, '{grouping}', ''), '{mark}', '.')",
        f"  WHEN {name} IS NOT NULL THEN '?' END",
    ]
    return subqueries.add(2, column.name, "digits", lines)


def _date(column: Column, cell: str, syntax: Syntax, subqueries: Subqueries) -> Ordered:
    """Read dates as ISO text in UTC, which sorts in time order whatever the session's zone."""
    lines = [syntax.filled(line, cell) for line in syntax.dialect.utc_text]
    text = subqueries.add(0, column.name, "text", lines)
    plain = syntax.translated(
        "NULLIF(SUBSTR(REPLACE(REPLACE(TRIM({x}), 'T', ' '), 'Z', ''), 1, 26), '')", x=text
    )
    name = subqueries.add(1, column.name, "value", [syntax.exact(plain)])
    zone = syntax.after(syntax.translated("SUBSTR(TRIM({x}), 11, 99)", x=text), f"T :.{DIGITS}")
    unreadable = [
        f"{name} NOT LIKE '____-__-__' AND {name} NOT LIKE '____-__-__ __:__%'",
        f"{zone} NOT IN ('', 'Z', '+00', '+0000', '+00:00')",
    ]
    return Ordered(name, unreadable, date_literal)


def _clock(column: Column, cell: str, syntax: Syntax, subqueries: Subqueries) -> Ordered:
    """Read 2 days 01:30:00, or its days or its clock alone, as seconds."""

    def add(level: int, role: str, *lines: str) -> str:
        return subqueries.add(level, column.name, role, lines)

    def number(template: str, text: str) -> str:
        return syntax.translated(f"CAST({template} AS DOUBLE)", x=text)

    written = syntax.filled(syntax.dialect.interval_text, cell)
    text = add(0, "text", syntax.exact(f"NULLIF(TRIM({written}), '')"))
    after_days = syntax.after(syntax.after(text, DIGITS), " days,")
    has_days = f"{syntax.after(text, DIGITS)} LIKE ' day%'"
    days = number("SUBSTR({x}, 1, INSTR({x}, ' '))", text)
    days = add(1, "days", f"CASE WHEN {has_days} THEN {days} ELSE 0 END")
    # Of two parts, a time of day has hours and minutes, and a duration minutes and seconds.
    padded = "{x} || ':00'" if column.kind == "time" else _FROM_MINUTES
    clock = add(
        1, "clock",
        f"CASE WHEN {has_days} THEN COALESCE(NULLIF({after_days}, ''), '0:00:00')",
        f"  WHEN {text} LIKE '%:%:%' THEN {text} ELSE {syntax.translated(padded, x=text)} END",
    )  # fmt: skip
    rest = add(2, "rest", syntax.after(clock, DIGITS))
    # What follows the hours is :MM:SS, with or without a fraction.
    digits = syntax.translated("REPLACE(SUBSTR({x}, 2, 5), ':', '') || SUBSTR({x}, 8, 99)", x=rest)
    hours = number("SUBSTR({x}, 1, INSTR({x}, ':') - 1)", clock)
    minutes, seconds = number("SUBSTR({x}, 2, 2)", rest), number("SUBSTR({x}, 5, 99)", rest)
    name = add(
        3, "value",
        f"CASE WHEN ({rest} LIKE ':__:__' OR {rest} LIKE ':__:__._%') AND {rest} <> {clock}",
        f"    AND {syntax.after(digits, DIGITS)} = ''",
        f"  THEN (({days} * 24 + {hours}) * 60",
        f"    + {minutes}) * 60 + {seconds} END",
    )  # fmt: skip
    return Ordered(
        name,
        [f"{name} IS NULL AND {text} IS NOT NULL"],
        lambda seconds: f"{bound_literal(seconds)} /* {column.text_of(seconds)} */",
    )
