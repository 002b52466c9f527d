"""SQL that reads a categorical column as `predict` does: each spelling becomes its category."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from treeprune.data.schema import MANY_LEVELS, Column
from treeprune.export.sql.literals import bound_literal
from treeprune.export.sql.spellings import BLANKS, FIRST_OF_LAST_BLOCK, VARIANT_BLOCKS, Spellings
from treeprune.export.sql.subqueries import Subqueries, indented
from treeprune.export.sql.syntax import DIGITS, Syntax
from treeprune.tree.splits import Split

Key = TypeVar("Key")


class Categories(NamedTuple):
    # The name of a value that holds a label.
    name: str
    # Conditions for the cells whose category SQL cannot tell.
    unreadable: list[str]
    # Literals: the label of each code, and that of a gap.
    labels: list[str]
    gap: str


def read_categories(
    column: Column, cell: str, splits: list[Split], syntax: Syntax, subqueries: Subqueries
) -> Categories:
    spellings = Spellings(column)
    labels = list(map(syntax.text, _labels(column, splits)))
    gap, unseen = (syntax.text(_apart(word, column)) for word in ("missing", "unseen"))

    def add(level: int, role: str, *lines: str) -> str:
        return subqueries.add(level, column.name, role, lines)

    def whens(test: str, codes: Mapping[Key, int], literal: Callable[[Key], str]) -> list[str]:
        groups = defaultdict(list)
        for key, code in codes.items():
            groups[labels[code]].append(literal(key))
        return [f"WHEN {test} IN ({', '.join(keys)}) THEN {to}" for to, keys in groups.items()]

    has_spaces = any(" " in text for text in spellings.texts)
    cleaned = _cleaned(syntax.as_text(cell), has_spaces, syntax)
    text = add(0, "text", cleaned)
    is_typed = syntax.filled(syntax.dialect.is_typed, cell)
    lines = [*whens(text, spellings.texts, syntax.text), f"WHEN {text} = '' THEN {gap}"]
    lines += whens(f"{is_typed} AND {text}", spellings.typed, syntax.text)
    number = None
    if spellings.numbers or spellings.doubtful_numbers:
        number = add(1, "number", *_as_number(text, is_typed, syntax))
        lines += whens(number, spellings.numbers, bound_literal)
        lines.append(f"WHEN {is_typed} AND LOWER({text}) = 'nan' THEN {gap}")
    opening, closing = syntax.exact("CASE\0END").split("\0")
    level = 2 if number else 1
    name = add(level, "value", opening, *indented([*lines, f"ELSE {unseen}"]), closing)
    first = syntax.translated("UNICODE({x})", x=syntax.after(text, spellings.alphabet))
    stray = add(level + 1, "stray", f"CASE WHEN {name} = {unseen} THEN {first} END")
    doubts = _doubts(spellings, text, stray, syntax)
    if spellings.doubtful_numbers:
        doubts.append(f"{number} IN ({_joined(map(bound_literal, spellings.doubtful_numbers))})")
    if has_spaces:
        doubts.append(f"{text} LIKE '%  %'")
    note = "/* perhaps a known category, in a form that SQL cannot normalise */"
    unreadable = f"{name} = {unseen} {note}\n        AND (" + "\n          OR ".join(doubts) + ")"
    return Categories(name, [unreadable], labels, gap)


def _labels(column: Column, splits: list[Split]) -> list[str]:
    """Name each code. Among many, those that always go the same way share one name."""
    names = [*column.levels, _apart("rare", column)][: column.n_codes]
    if column.n_codes <= MANY_LEVELS:
        return names
    ways: list[list[tuple[int, int]]] = [[] for _ in names]
    for at, split in enumerate(splits):
        for way, codes in split.tested_codes().items():
            for code in codes:
                ways[code].append((at, way))
    groups = defaultdict(list)
    for code, taken in enumerate(ways):
        groups[tuple(taken)].append(code)
    for first, *others in groups.values():
        if others:
            label = _apart(f"{names[first]} and {len(others)} more", column)
            for code in (first, *others):
                names[code] = label
    return names


def _apart(words: str, column: Column) -> str:
    """Make a label that is none of the column's categories."""
    label = f"({words})"
    while label in column.levels:
        label = f"({label})"
    return label


def _cleaned(text: str, has_spaces: bool, syntax: Syntax) -> str:
    text = syntax.exact(f"COALESCE({text}, '')")
    for blank in BLANKS:
        text = f"REPLACE({text}, {syntax.text(blank)}, ' ')"
    if has_spaces:
        text = f"REPLACE(REPLACE(REPLACE({text}, '   ', ' '), '  ', ' '), '  ', ' ')"
    return f"TRIM({text})"


def _as_number(text: str, is_typed: str, syntax: Syntax) -> list[str]:
    """Read 2.50 as 2.5, but 01 as 1 only if a loader has already made it so."""
    shape, more = syntax.is_decimal(text)
    return [
        f"CASE WHEN ({text} LIKE '%.%' OR {is_typed})",
        f"    AND {shape}",
        f"    {more}",
        f"  THEN {syntax.translated('CAST({x} AS DOUBLE)', x=text)} END",
    ]


def _doubts(spellings: Spellings, text: str, stray: str, syntax: Syntax) -> list[str]:
    """Write the conditions under which `predict` may know a text that is not listed.

    `stray` is the code point of the text's first character that is in no category. If that is an
    ordinary one, no normalising can make the text a category.
    """
    tests = [f"{stray} BETWEEN {first} AND {last}" for first, last in VARIANT_BLOCKS]
    tests.append(f"{stray} >= {FIRST_OF_LAST_BLOCK}")
    if spellings.variants:
        tests.append(f"{stray} IN ({_joined(spellings.variants)})")
    doubts = [" OR ".join(tests[:3]), " OR ".join(tests[3:])]
    doubts.append(" OR ".join(f"{text} LIKE {syntax.text(quoted)}" for quoted in ("'%", "%'")))
    if truths := [f"'{word}'" for word in ("true", "false") if word in spellings.texts]:
        doubts.append(f"LOWER({text}) IN ({_joined(truths)})")
    if spellings.numbers or spellings.doubtful_numbers:
        exponent = syntax.after(text, "+-." + DIGITS)
        doubts.append(f"LOWER({exponent}) LIKE 'e_%' AND {exponent} <> {text}")
    return doubts


def _joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
