"""Counts of odd values, gathered over columns and chunks so that each kind is reported once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from treeprune.errors import notices
from treeprune.support.text import listing

_EXAMPLES = 3


class Tally:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, finding: str, column: str, count: int, examples: Iterable[str]) -> None:
        if count:
            self._counts[finding][column] += count
            seen = [*self._examples[finding, column], *islice(examples, _EXAMPLES)]
            self._examples[finding, column] = list(dict.fromkeys(seen))[:_EXAMPLES]

    def report(self, source: str) -> None:
        for finding, counts in self._counts.items():
            columns = (
                f"{count:,} in {column} ({self._shown(finding, column)})"
                for column, count in counts.items()
            )
            notices.warning(f"{source}: {finding}: {listing(columns, 5)}.")
        self._counts.clear()
        self._examples.clear()

    def _shown(self, finding: str, column: str) -> str:
        return ", ".join(f"{text:.40}" for text in self._examples[finding, column])
