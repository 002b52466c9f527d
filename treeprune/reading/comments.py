"""Lines that start with # and cannot be rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from treeprune.errors import notices
from treeprune.reading.dialect import SPACES, Dialect, Row
from treeprune.reading.expected import Expected
from treeprune.reading.header import filled, first_row
from treeprune.reading.names import folded
from treeprune.reading.numbers import GAP_WORDS, parse_number
from treeprune.support.text import counted


@dataclass(frozen=True)
class Comments:
    dialect: Dialect
    # The fields in a row, and whether the first of them is a number.
    width: int
    starts_with_number: bool
    # Folded names, any of which shows a header.
    names: frozenset[str]

    @classmethod
    def among(cls, lines: list[str], dialect: Dialect, expected: Expected) -> "Comments | None":
        """Learn what a row is like, unless # may well start one, as it does a colour."""
        rows = [row for row in dialect.rows(x for x in lines if x[:1] != "#") if filled(row)]
        rows = rows[first_row(rows) :]
        if len(rows) < 2 or len(rows[-1]) < 2:
            return None
        firsts = {row[0].strip() for row in rows[1:]} - GAP_WORDS - {""}
        names = frozenset(map(folded, [expected.target or "", *expected.levels])) - {""}
        return cls(dialect, len(rows[1]), bool(firsts) and all(map(parse_number, firsts)), names)

    def blanked(self, lines: Iterable[str], name: str, has_rows: bool) -> Iterator[str]:
        """Put a blank line in the place of each comment, so that lines keep their numbers."""
        is_in_value, skipped = False, []
        # Comments above the table, of which one may be its header.
        opening: list[str] = []
        for line in lines:
            if line.startswith("#") and not has_rows:
                opening.append(line)
            elif line.startswith("#") and not is_in_value and not self._may_be_row(line):
                skipped.append(line)
                yield "\n"
            elif not has_rows and not line.strip():
                opening.append(line)
            else:
                yield from self._opening(opening, line)
                opening, has_rows = [], True
                is_in_value = self._ends_in_value(line, is_in_value)
                yield line
        if skipped:
            count, first = counted(len(skipped), "comment line"), skipped[0].strip()
            notices.warning(f"{name}: left out {count} among the rows ({first!r:.40}).")

    def _opening(self, comments: list[str], following: str) -> Iterator[str]:
        """Keep a comment that is the header, as numpy writes it, unless a header follows."""
        needs_header = not self._is_header(following)
        for line in comments:
            if not line.startswith("# ") and len(self._fields(line)) == self.width:
                yield line
            elif needs_header and self._is_header(bare := line.removeprefix("# ")):
                yield bare if self.dialect.separator == SPACES else line
            else:
                yield "\n"

    def _is_header(self, line: str) -> bool:
        names = [folded(field) for field in self._fields(line) if not parse_number(field)]
        return len(names) == self.width and not self.names.isdisjoint(names)

    def _may_be_row(self, line: str) -> bool:
        fields = self._fields(line)
        if len(fields) != self.width:
            return False
        if self.dialect.separator == SPACES and fields[0] == "#":
            return False
        return fields[0] in GAP_WORDS or not self.starts_with_number

    def _fields(self, line: str) -> Row:
        return next(self.dialect.rows([line]), [])

    def _ends_in_value(self, line: str, starts_in_value: bool) -> bool:
        if self.dialect.quote not in line:
            return starts_in_value
        opened = self.dialect.quote + line if starts_in_value else line
        return self._fields(opened)[-1].endswith(("\n", "\r"))
