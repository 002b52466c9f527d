"""A tree as a Python function that needs only the standard library."""

import itertools
import keyword
import re
from collections.abc import Iterable, Iterator

import numpy as np

from treeprune.data.schema import Column
from treeprune.export.python.bundle import bundled, bundled_names
from treeprune.tree.model import Model, Node
from treeprune.tree.nodes import ANY_VALUE, SHARED
from treeprune.tree.splits import Split

# Nobody reads more ifs than this, and Python is slow to compile them. A table takes their place.
_READABLE_NODES = 1_000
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
        self._tree, self._splits, self._classes = tree, tree.splits(), tree.schema.target.classes
        self._columns = {at: tree.schema.columns[at] for at in tree.used_columns}
        self._variables = dict(zip(self._columns, _variables(self._columns.values()), strict=True))
        self._is_small = tree.n_nodes <= _READABLE_NODES
        self._has_table = not self._is_small or any(f.shares_rows for f in self._splits.values())
        self._utilities, self._tie = tree.outcome.utilities(tree.outcome.outputs)

    def text(self) -> str:
        kinds = [column.kind for column in self._columns.values()]
        imports, definitions = bundled([*kinds, "table"] if self._has_table else kinds)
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
            yield f"{self._variables[at]} = read_{column.kind}(row, {column.name!r}{options})"
        if self._has_table:
            yield f"values = [{', '.join(self._variables.values())}]"

    def _ifs(self) -> Iterator[str]:
        """Write the ifs. The largest branch comes last and unindented, to keep nesting shallow."""
        tree = self._tree
        sizes = tree.nodes.sum_up(tree.nodes.is_leaf)
        waiting: list[str | tuple[int, str]] = [(0, "")]
        while waiting:
            if isinstance(item := waiting.pop(), str):
                yield item
                continue
            node, indent = item
            if (split := self._splits.get(node)) is None:
                yield f"{indent}return {Node(tree, node).prediction!r}"
                continue
            conditions = self._conditions(split)
            if SHARED in conditions:
                yield f"{indent}if {conditions.pop(SHARED)}"
                yield f"{indent}    {self._from_table(node)}"
            children = {split.children.start + way: text for way, text in conditions.items()}
            last = max(reversed(children), key=sizes.__getitem__, default=None)
            if last is not None:
                waiting.append((last, indent))
            for child in reversed(children):
                if child != last:
                    waiting += [(child, indent + "    "), f"{indent}if {children[child]}"]

    def _conditions(self, split: Split) -> dict[int, str]:
        """Write what follows `if`, for every branch that a row can take."""
        column, name = split.column, self._variables[split.column_index]
        if split.threshold is None:
            members = {
                way: [repr(_level(column, code)) for code in codes]
                for way, codes in split.tested_codes().items()
            }
            members.get(split.gap_branch, []).append("None")
            tested = [member for group in members.values() for member in group]
            conditions = {way: _among(name, group, "==", "in") for way, group in members.items()}
            return conditions | {split.default_branch: _among(name, tested, "!=", "not in")}
        if split.threshold == ANY_VALUE and split.gap_branch == 1:
            return {0: f"{name} is not None:", 1: f"{name} is None:"}
        note = f"  # {column.text_of(split.threshold)}" if column.kind == "date" else ""
        conditions = {SHARED: f"{name} is None:"} if split.gap_branch == SHARED else {}
        for way, sign in enumerate(("<=", ">")):
            gaps = f"{name} is None or " if way == split.gap_branch else f"{name} is not None and "
            gaps = "" if split.gap_branch == SHARED else gaps
            conditions[way] = f"{gaps}{name} {sign} {split.threshold!r}:{note}"
        return conditions

    def _from_table(self, node: int) -> str:
        totals = f"blend(NODES, {node}, values)"
        if self._classes:
            return f"return best_class(CLASSES, {totals}, {self._tie!r})"
        return f"return {totals}.get(0, 0.0)"

    def _data(self) -> Iterator[str]:
        if categories := [column for column in self._columns.values() if column.kind == "category"]:
            lines = (f"    {column.name!r}: {_levels(column)!r},\n" for column in categories)
            note = "# Each category's level. Rare ones that were pooled share one.\n"
            yield f"{note}LEVELS = {{\n{''.join(lines)}}}"
        if self._has_table:
            if self._classes:
                yield f"CLASSES = {list(self._classes)!r}"
            yield "\n    ".join(["NODES = [", *self._rows()]) + "\n]"

    def _rows(self) -> Iterator[str]:
        """Write the nodes, in the form that `blend` describes."""
        outputs: list[dict[int, float]] = [{} for _ in range(self._tree.n_nodes)]
        leaves, places = np.nonzero(self._utilities * self._tree.nodes.is_leaf[:, None])
        amounts = self._utilities[leaves, places].tolist()
        for leaf, place, amount in zip(leaves.tolist(), places.tolist(), amounts, strict=True):
            outputs[leaf][place] = amount
        positions = {at: position for position, at in enumerate(self._columns)}
        for node, share in enumerate(self._tree.nodes.branch_shares()):
            if (split := self._splits.get(node)) is None:
                yield f"({share!r}, {outputs[node]!r}),"
                continue
            test: object = split.threshold
            if split.codes:
                test = {
                    _level(split.column, code): at
                    for at, codes in enumerate(split.codes)
                    for code in codes
                }
            yield (
                f"({share!r}, {positions[split.column_index]}, {test!r}, {split.children.start}, "
                f"{len(split.children)}, {split.gap_branch}, {split.unseen_branch}),"
            )


def _variables(columns: Iterable[Column]) -> Iterator[str]:
    """Choose a name for each column's value that hides nothing else in the function."""
    taken = {"row", "values", *keyword.kwlist, *bundled_names()}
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
