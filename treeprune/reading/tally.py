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
        self._examples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def add(self, finding: str, column: str, count: int, examples: Iterable[str]) -> None:
        if count:
            self._counts[finding][column] += count
            self._examples[finding, column] |= dict.fromkeys(islice(examples, _EXAMPLES))
            for extra in list(self._examples[finding, column])[_EXAMPLES:]:
                del self._examples[finding, column][extra]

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
