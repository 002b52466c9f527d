"""The subqueries around the table, each of which adds named values to its rows."""

import re
from collections.abc import Iterable, Sequence

from treeprune.export.sql.syntax import Syntax

# PostgreSQL cuts a name at 63 bytes.
_LONGEST_STEM = 40


class Subqueries:
    def __init__(self, syntax: Syntax, table: str, taken: Iterable[str]) -> None:
        self._syntax, self._table = syntax, table
        self._taken = {name.casefold() for name in taken}
        self._levels: list[list[list[str]]] = []
        # Whether to keep engines from repeating each value's expression wherever it is used.
        self.is_fenced = False

    @property
    def next_level(self) -> int:
        return len(self._levels)

    def add(self, level: int, subject: str, role: str, lines: Sequence[str]) -> str:
        """Add a value and give its name. It may use those of lower levels, of which 0 is first."""
        stem = re.sub(r"[\W_]+", "_", subject.lower()).encode()[:_LONGEST_STEM]
        name = f"{stem.decode(errors='ignore').strip('_')}_{role}".lstrip("_")
        name = f"column_{name}" if name[0].isdigit() else name
        names = (f"{name}_{count}" for count in range(2, len(self._taken) + 3))
        if name.casefold() in self._taken:
            name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        name = name if name.isascii() else self._syntax.identifier(name)
        self._levels += [[] for _ in range(len(self._levels), level + 1)]
        self._levels[level].append([*lines[:-1], f"{lines[-1]} AS {name}"])
        return name

    def source(self) -> list[str]:
        """Write the FROM clause. Every column of the table passes through it."""
        lines = [f"FROM {self._table}"]
        fence = self._syntax.dialect.fence
        for values in self._levels:
            inner = ["SELECT data.*,", *indented(listed(values)), *lines]
            if self.is_fenced and fence:
                inner.append(fence)
            lines = ["FROM (", *indented(inner), ") AS data"]
        if self._levels:
            lines[0] += " /* The columns, as treeprune reads them */"
        return lines


def indented(lines: Iterable[str]) -> list[str]:
    """Indent each line, but not what follows a line break within one: that may be quoted text."""
    return [f"  {line}" for line in lines]


def listed(items: Sequence[list[str]]) -> list[str]:
    """Put commas between items of one or more lines."""
    lines = [line for item in items[:-1] for line in (*item[:-1], f"{item[-1]},")]
    return lines + items[-1]
