"""Names, text and functions in one dialect's spelling, by sqlglot.

sqlglot writes each of them once, and never sees the whole query: it recurses, and would take
minutes over a large tree. What joins them, such as CASE and IN, is the same in every dialect.
"""

import re
from functools import cache

import sqlglot
from sqlglot import exp

from treeprune.errors import InputError
from treeprune.export.sql.dialects import Dialect
from treeprune.export.sql.literals import number_literal
from treeprune.support.advice import option

DIGITS = "0123456789"


class Syntax:
    def __init__(self, dialect: Dialect, unquoted: bool) -> None:
        self.dialect, self._unquoted = dialect, unquoted
        self._grammar = sqlglot.Dialect.get_or_raise(dialect.base)
        self._generator = self._grammar.generator()

    def identifier(self, name: str) -> str:
        if self.dialect.base == "spark" and "${" in name:
            raise InputError(
                f"Spark would take part of the name {name!r:.60} for a variable. Rename it, or "
                f"use {option('to', 'python')}."
            )
        return self._written(exp.to_identifier(_without_nul(name), quoted=True))

    def stored_name(self, name: str) -> str:
        """Quote the name of a table or of one of its columns, in the case that the engine has."""
        if self._unquoted and name.isidentifier():
            name = self._grammar.normalize_identifier(exp.to_identifier(name, quoted=False)).name
        return self.identifier(name)

    def cell(self, column: str) -> str:
        # Qualified, since SQLite reads a quoted name that it cannot find as text.
        return f"data.{self.stored_name(column)}"

    def text(self, text: str) -> str:
        written = self._written(exp.Literal.string(_without_nul(text)))
        if self.dialect.base == "spark":  # it would put a variable's value in place of ${name}
            return written.replace("${", r"\u0024{")
        if self.dialect.base == "tsql":  # it would join the lines around a backslash
            return "N" + re.sub(r"\\(?=\r?\n)", r"\\' + N'", written)
        if self.dialect.base == "mysql" and not text.isascii():  # whatever the connection's set
            return f"_utf8mb4{written}"
        return written

    def double(self, number: float) -> str:
        return self.dialect.double.format(x=number_literal(number))

    def as_text(self, value: str) -> str:
        if self.dialect.text:
            return self.dialect.text.format(x=value)
        return self.translated("CAST({x} AS TEXT)", x=value)

    def exact(self, text: str) -> str:
        return self.dialect.exact.format(x=text)

    def after(self, text: str, characters: str) -> str:
        """Write what is left of a text after any of these characters at its start."""
        if self.dialect.base == "mysql":  # its TRIM removes a string, not a set of characters
            pattern = f"^[{re.escape(characters)}]+"
            return f"REGEXP_REPLACE({text}, {self.text(pattern)}, '')"
        return self.translated("LTRIM({x}, {y})", x=text, y=self.text(characters))

    def is_decimal(self, text: str) -> list[str]:
        """Write, in two lines, that a text is digits with at most a sign and a point."""
        unsigned = self.translated("SUBSTR({x}, 2, 999)", x=text)
        return [
            f"{self.after(text, '+-.' + DIGITS)} = '' AND {self.after(text, '+-.')} <> ''",
            f"AND {self.after(unsigned, '.' + DIGITS)} = '' AND {text} NOT LIKE '%.%.%'",
        ]

    def filled(self, template: str, column: str) -> str:
        """Apply one of the dialect's own templates to a column."""
        return template.format(x=column, text=self.as_text(column))

    def translated(self, template: str, **parts: str) -> str:
        """Translate a template from DuckDB's SQL, and put in parts that are already written."""
        return _translated(template, self.dialect.base).format(**parts)

    def _written(self, node: exp.Expression) -> str:
        return self._generator.generate(node, copy=False)


@cache
def _translated(template: str, base: str) -> str:
    if base == "sqlite":  # the templates keep to what it shares with DuckDB
        return template
    [written] = sqlglot.transpile(re.sub(r"{(\w+)}", r"part_\1", template), "duckdb", base)
    return re.sub(r"part_(\w+)", r"{\1}", written)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise InputError(
            f"SQL cannot hold the NUL character in {text!r:.60}. Use {option('to', 'python')}."
        )
    return text
