"""What a row must satisfy to reach a node: one merged condition for each column on the way."""

import json
import re
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from treeprune.data.schema import Column
from treeprune.reading.dates import format_value
from treeprune.render.forks import Fork, forks_of
from treeprune.render.terminal.style import visible
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE

# Bare, such text could be taken for a part of the rule around it.
_CONFUSING = re.compile(r'[,{}()"=≠≤<>]|\b(and|or)\b|^(missing|unseen)$')


class _Allowed(NamedTuple):
    """The values of one column that reach a node."""

    low: float = -inf
    high: float = ANY_VALUE
    # A bit for each category code. Negative if unseen categories pass, as all higher bits are set.
    codes: int = -1
    gap: bool = True


_ANYTHING = _Allowed()
# By column: what reaches a node, and that in words.
_Path = tuple[dict[int, _Allowed], dict[int, str]]


class Paths:
    """Each node's conditions, worked out when they are first asked for."""

    def __init__(self, tree: Model) -> None:
        self._columns = tree.schema.columns
        self._names = [as_word(column.name) for column in self._columns]
        self._forks = forks_of(tree)
        self._parent: list[int] = tree.nodes.parent.tolist()
        self._known: dict[int, _Path] = {0: ({}, {})}

    def rule(self, node: int) -> str:
        return " and ".join(self.conditions(node)) or "always"

    def conditions(self, node: int) -> list[str]:
        """In the order in which the columns are first tested."""
        steps = []
        while node not in self._known:
            steps.append(node)
            node = self._parent[node]
        path = self._known[node]
        for child in reversed(steps):
            path = self._extended(path, self._forks[self._parent[child]], child)
            if child in self._forks:
                self._known[child] = path
        return list(path[1].values())

    def of_every_leaf(self) -> Iterator[tuple[int, Iterable[str]]]:
        """Depth first, which is much quicker than leaf by leaf, as no path need be kept."""
        waiting = [(0, self._known[0])]
        while waiting:
            node, path = waiting.pop()
            if (fork := self._forks.get(node)) is None:
                yield node, path[1].values()
            else:
                waiting += [(child, self._extended(path, fork, child)) for child in fork.children]

    def _extended(self, path: _Path, fork: Fork, child: int) -> _Path:
        (allowed, texts), at = path, fork.column
        narrowed = _narrowed(allowed.get(at, _ANYTHING), fork, child - fork.first_child)
        text = _condition(self._columns[at], self._names[at], narrowed)
        return allowed | {at: narrowed}, texts | {at: text}


def as_word(text: str) -> str:
    """A name or a category, quoted where it needs to be."""
    return visible(json.dumps(text, ensure_ascii=False) if _CONFUSING.search(text) else text)


def _narrowed(allowed: _Allowed, fork: Fork, branch: int) -> _Allowed:
    low, high, codes, gap = allowed
    if fork.codes:
        is_fallback = branch == fork.fallback
        listed = zip(fork.codes, fork.branches, strict=True)
        bits = sum(1 << code for code, way in listed if (way == branch) != is_fallback)
        codes &= ~bits if is_fallback else bits
    elif branch == 0:
        high = min(high, fork.threshold)
    else:
        low = max(low, fork.threshold)
    return _Allowed(low, high, codes, gap and fork.gap == branch)


def _condition(column: Column, name: str, allowed: _Allowed) -> str:
    if not allowed.codes or allowed.low >= allowed.high:
        return f"{name} is missing" if allowed.gap else f"{name} is impossible"
    others = ["missing"] * allowed.gap
    if column.kind != "category":
        test = _range(column, name, allowed.low, allowed.high)
    else:
        every = (1 << column.n_codes) - 1
        passed, barred = allowed.codes & every, ~allowed.codes & every
        if allowed.codes < 0 and not 0 < passed.bit_count() <= barred.bit_count():
            test = _among(column, name, barred, "≠", "not in") if barred else f"{name} is known"
        else:
            test = _among(column, name, passed, "=", "in")
            others += ["unseen"] * (allowed.codes < 0)
    return f"({' or '.join([test, *others])})" if others else test


def _range(column: Column, name: str, low: float, high: float) -> str:
    if high == ANY_VALUE:
        return f"{name} is known" if low == -inf else f"{name} > {format_value(column, low)}"
    at_most = f"{name} ≤ {format_value(column, high)}"
    return at_most if low == -inf else f"{format_value(column, low)} < {at_most}"


def _among(column: Column, name: str, bits: int, one: str, several: str) -> str:
    levels = column.levels
    codes = [code for code, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]
    names = [as_word(levels[code]) for code in codes if code < len(levels)]
    if len(names) < len(codes):
        names.append(f"({len(column.pooled):,} rare levels)")
    elif len(names) == 1:
        return f"{name} {one} {names[0]}"
    return f"{name} {several} {{{', '.join(names)}}}"
