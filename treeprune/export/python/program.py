"""A tree as a Python function that needs only the standard library."""

import itertools
import keyword
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from treeprune.data.schema import Column
from treeprune.export.python import runtime
from treeprune.export.python.bundle import standalone
from treeprune.reading.dates import format_value
from treeprune.render.forks import Fork, branch_shares, forks_of
from treeprune.tree.model import Model, utilities
from treeprune.tree.nodes import ANY_VALUE, SHARED
from treeprune.tree.view import Node

# Nobody reads more ifs than this, and Python is slow to compile them. A table takes their place.
_READABLE_NODES = 1_000
_READERS: dict[str, Callable[..., Any]] = {
    "number": runtime.read_number, "date": runtime.read_date, "category": runtime.read_category,
}  # fmt: skip
_OPENING = '''\
"""A decision tree, exported by treeprune. It needs only the standard library."""

from __future__ import annotations
'''
_SIGNATURE = '''\
def predict(row):
    """The prediction for a mapping of column names to values. None, NaN and "" are gaps."""'''


def to_python(tree: Model) -> str:
    return _Program(tree).text()


class _Program:
    def __init__(self, tree: Model) -> None:
        self._tree, self._forks = tree, forks_of(tree)
        self._columns = {at: tree.schema.columns[at] for at in tree.used_columns}
        self._variables = dict(zip(self._columns, _variables(self._columns.values()), strict=True))
        self._is_small = tree.n_nodes <= _READABLE_NODES
        self._has_table = not self._is_small or any(f.shares_rows for f in self._forks.values())
        self._utilities, self._tie = utilities(tree.outputs, tree.schema.target)

    def text(self) -> str:
        functions = list(dict.fromkeys(_READERS[c.kind] for c in self._columns.values()))
        if self._has_table:
            functions += [runtime.blend, *[runtime.best_class] * self._tree.classifies]
        imports, definitions = standalone(functions)
        body = [*self._readings(), *(self._ifs() if self._is_small else [self._from_table(0)])]
        parts = [
            "\n".join([_OPENING, *imports]).rstrip(),
            "\n    ".join([_SIGNATURE, *body]),
            *self._data(),
            *definitions,
        ]
        return "\n\n\n".join(parts) + "\n"

    def _readings(self) -> Iterator[str]:
        for at, column in self._columns.items():
            switches = {
                "comma": column.notation == "comma",
                "month_first": column.notation == "mdy",
                "lenient": column.lenient,
            }
            options = "".join(f", {name}=True" for name, is_on in switches.items() if is_on)
            if column.kind == "category":
                options = f", LEVELS[{column.name!r}]"
            reader = _READERS[column.kind].__name__
            yield f"{self._variables[at]} = {reader}(row, {column.name!r}{options})"
        if self._has_table:
            yield f"values = [{', '.join(self._variables.values())}]"

    def _ifs(self) -> Iterator[str]:
        """The largest branch comes last and is not indented, so nesting stays shallow."""
        tree = self._tree
        sizes = tree.nodes.sum_up(tree.nodes.is_leaf)
        waiting: list[str | tuple[int, str]] = [(0, "")]
        while waiting:
            if isinstance(item := waiting.pop(), str):
                yield item
                continue
            node, indent = item
            if (fork := self._forks.get(node)) is None:
                yield f"{indent}return {Node(tree, node).prediction!r}"
                continue
            conditions = self._conditions(fork)
            if SHARED in conditions:
                yield f"{indent}if {conditions.pop(SHARED)}"
                yield f"{indent}    {self._from_table(node)}"
            children = {fork.first_child + way: text for way, text in conditions.items()}
            last = max(reversed(children), key=sizes.__getitem__, default=None)
            if last is not None:
                waiting.append((last, indent))
            for child in reversed(children):
                if child != last:
                    waiting += [(child, indent + "    "), f"{indent}if {children[child]}"]

    def _conditions(self, fork: Fork) -> dict[int, str]:
        """For every way that a row can take, what follows `if`."""
        column, name = self._columns[fork.column], self._variables[fork.column]
        if fork.codes:
            members = {
                way: [repr(_level(column, code)) for code in codes] + ["None"] * (way == fork.gap)
                for way, codes in fork.codes_by_way().items()
            }
            tested = [member for group in members.values() for member in group]
            conditions = {way: _among(name, group, "==", "in") for way, group in members.items()}
            return conditions | {fork.default: _among(name, tested, "!=", "not in")}
        if fork.threshold == ANY_VALUE and fork.gap == 1:
            return {0: f"{name} is not None:", 1: f"{name} is None:"}
        note = f"  # {format_value(column, fork.threshold)}" * (column.kind == "date")
        conditions = {SHARED: f"{name} is None:"} if fork.gap == SHARED else {}
        for way, sign in enumerate(("<=", ">")):
            gaps = f"{name} is None or " if way == fork.gap else f"{name} is not None and "
            gaps *= fork.gap != SHARED
            conditions[way] = f"{gaps}{name} {sign} {fork.threshold!r}:{note}"
        return conditions

    def _from_table(self, node: int) -> str:
        totals = f"blend(NODES, {node}, values)"
        if self._tree.classifies:
            return f"return best_class(CLASSES, {totals}, {self._tie!r})"
        return f"return {totals}.get(0, 0.0)"

    def _data(self) -> Iterator[str]:
        if categories := [column for column in self._columns.values() if column.kind == "category"]:
            lines = (f"    {column.name!r}: {_levels(column)!r},\n" for column in categories)
            note = "# Each category's level. Rare ones that were pooled share one.\n"
            yield f"{note}LEVELS = {{\n{''.join(lines)}}}"
        if self._has_table:
            if self._tree.classifies:
                yield f"CLASSES = {list(self._tree.schema.target.classes)!r}"
            yield "\n    ".join(["NODES = [", *self._rows()]) + "\n]"

    def _rows(self) -> Iterator[str]:
        """The nodes, in the form that `blend` describes."""
        outputs: list[dict[int, float]] = [{} for _ in range(self._tree.n_nodes)]
        leaves, places = np.nonzero(self._utilities * self._tree.nodes.is_leaf[:, None])
        amounts = self._utilities[leaves, places].tolist()
        for leaf, place, amount in zip(leaves.tolist(), places.tolist(), amounts, strict=True):
            outputs[leaf][place] = amount
        positions = {at: position for position, at in enumerate(self._columns)}
        for node, share in enumerate(branch_shares(self._tree)):
            if (fork := self._forks.get(node)) is None:
                yield f"({share!r}, {outputs[node]!r}),"
                continue
            test: object = fork.threshold
            if fork.codes:
                levels = (_level(self._columns[fork.column], code) for code in fork.codes)
                test = dict(zip(levels, fork.branches, strict=True))
            yield (
                f"({share!r}, {positions[fork.column]}, {test!r}, {fork.first_child}, "
                f"{fork.n_children}, {fork.gap}, {fork.fallback}),"
            )


def _variables(columns: Iterable[Column]) -> Iterator[str]:
    """A name for each column's value that hides nothing else in the function."""
    taken = {"row", "values", *keyword.kwlist, *vars(runtime)}
    for column in columns:
        name = re.sub(r"[^a-z0-9]+", "_", column.name.lower()).strip("_")
        name = stem = name if name[:1].isalpha() else f"column_{name}".rstrip("_")
        for count in itertools.count(2):
            if name not in taken:
                break
            name = f"{stem}_{count}"
        taken.add(name)
        yield name


def _level(column: Column, code: int) -> str:
    # No category begins with a space, so this cannot be taken for one.
    return column.levels[code] if code < len(column.levels) else " rare"


def _levels(column: Column) -> dict[str, str]:
    return {spelling: _level(column, code) for spelling, code in column.codes().items()}


def _among(name: str, members: list[str], one: str, several: str) -> str:
    if len(members) == 1 and members != ["None"]:
        return f"{name} {one} {members[0]}:"
    return f"{name} {several} [{', '.join(members)}]:"
