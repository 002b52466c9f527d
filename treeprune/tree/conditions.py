"""What a branch asks of a column's value, and that in words."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from treeprune.data.schema import Column
from treeprune.support.text import counted, listing, visible
from treeprune.tree.nodes import ANY_VALUE
from treeprune.tree.splits import Split

# Bare, such text could be taken for a part of the rule around it.
_CONFUSING = re.compile(r'[,{}()"=≠≤<>]|\b(and|or)\b|^(missing|unseen)$')


class Condition(NamedTuple):
    """The values of one column that pass. By default, all do."""

    column: Column
    low: float = -inf
    high: float = ANY_VALUE
    # The category codes that pass or, if `unseen` categories do, those that do not.
    codes: frozenset[int] = frozenset()
    unseen: bool = True
    gap: bool = True

    @classmethod
    def seen_on(cls, split: Split, branch: int) -> "Condition":
        """Describe the values that training sent down a branch."""
        gap = split.saw_gaps and split.gap_branch == branch
        if split.threshold is None:
            return cls(split.column, codes=frozenset(split.codes[branch]), unseen=False, gap=gap)
        bounds = (split.threshold, ANY_VALUE) if branch else (-inf, split.threshold)
        return cls(split.column, *bounds, gap=gap)

    def narrowed(self, split: Split, branch: int) -> "Condition":
        """Keep the values that also take this branch."""
        column, low, high, codes, unseen, gap = self
        if split.threshold is not None:
            low, high = (
                (max(low, split.threshold), high) if branch else (low, min(high, split.threshold))
            )
        elif branch == split.unseen_branch:
            barred = frozenset().union(*split.codes[:branch], *split.codes[branch + 1 :])
            codes = codes | barred if unseen else codes - barred
        else:
            own = frozenset(split.codes[branch])
            codes, unseen = own - codes if unseen else own & codes, False
        return Condition(column, low, high, codes, unseen, gap and split.gap_branch == branch)

    def label(self, most: int = 8, level_weights: Sequence[float] = ()) -> str:
        """Word a condition from `seen_on` for an edge, with at `most` so many levels.

        If some must be left out, and their weights are given, the heaviest come first.
        """
        if self._is_empty:
            return "is missing" if self.gap or self.unseen else ""
        codes = sorted(self.codes)
        if level_weights and len(codes) > most:
            codes.sort(key=level_weights.__getitem__, reverse=True)
        test = self._bound() if self.unseen else visible(self._among(codes, "=", "in", most))
        return f"{test} or missing" if self.gap else test

    def rule(self) -> str:
        """Word the condition exactly, with its column's name."""
        column, name = self.column, as_word(self.column.name)
        if self._is_empty:
            return f"{name} is missing" if self.gap else f"{name} is impossible"
        codes, others = sorted(self.codes), ["missing"] if self.gap else []
        if column.kind != "category":
            is_between = -inf < self.low < self.high < ANY_VALUE
            test = f"{column.text_of(self.low)} < " if is_between else ""
            test += f"{name} {self._bound()}"
        elif not self.unseen:
            test = f"{name} {self._among(codes, '=', 'in')}"
        elif 0 < column.n_codes - len(self.codes) <= len(self.codes):
            passing = [code for code in range(column.n_codes) if code not in self.codes]
            test = f"{name} {self._among(passing, '=', 'in')}"
            others.append("unseen")
        else:
            test = f"{name} {self._among(codes, '≠', 'not in') if codes else 'is known'}"
        return f"({' or '.join([test, *others])})" if others else test

    @property
    def _is_empty(self) -> bool:
        return self.low >= self.high or not (self.codes or self.unseen)

    def _bound(self) -> str:
        if self.high < ANY_VALUE:
            return f"≤ {self.column.text_of(self.high)}"
        return "is known" if self.low == -inf else f"> {self.column.text_of(self.low)}"

    def _among(self, codes: Sequence[int], one: str, several: str, most: int | None = None) -> str:
        """Word a set of levels: whole and quoted for a rule, or at `most` so many for a label."""
        levels = self.column.levels
        names = [levels[code] for code in codes if code < len(levels)]
        rare = counted(len(self.column.pooled), "rare level")
        if most is None:
            names, rare, most = list(map(as_word, names)), f"({rare})", len(codes)
        elif len(codes) > 1:
            names = [f"“{name}”" if "," in name else name for name in names]
        if len(names) < len(codes):
            names.insert(most - 1, rare)
        elif len(names) == 1:
            return f"{one} {names[0]}"
        return f"{several} {{{listing(names, most)}}}"


@lru_cache(maxsize=4096)
def as_word(text: str) -> str:
    """Quote a name or a category where a rule needs it."""
    return visible(json.dumps(text, ensure_ascii=False) if _CONFUSING.search(text) else text)
