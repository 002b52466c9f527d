"""A tree as a Python function that needs only the standard library."""

import itertools
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from treeprune.data.schema import Column
from treeprune.export.outputs import LEAF, PREDICTION, all_columns, chosen_columns
from treeprune.export.python.bundle import bundled, bundled_names, reader_options
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model, Node
from treeprune.tree.nodes import ANY_VALUE, SHARED
from treeprune.tree.splits import Split

# Nobody reads more ifs than this, and Python is slow to compile them. A table takes their place.
_READABLE_NODES = 1_000
# Nor more values in all the leaves than this.
_READABLE_VALUES = 20_000
_OPENING = '''\
"""A decision tree, exported by treeprune. It needs only the standard library."""

from __future__ import annotations
'''
_SIGNATURE = '''\
def predict(row):
    """The prediction for a mapping of column names to values. None, NaN and "" are gaps."""
    return predict_columns(row)["prediction"]


def predict_columns(row):
    """The columns that `treeprune predict` writes for such a row, by name."""'''
_TIMES_EXPOSURE = '''
    columns, exposure = per_unit(row), read_number(row, {name!r})
    columns["prediction"] = None if exposure is None else columns["prediction"] * exposure
    return columns


def per_unit(row):
    """The same columns, for one unit of exposure."""'''


def to_python(tree: Model, columns: Sequence[str]) -> str:
    names = chosen_columns(tree, [PREDICTION, *columns]) if columns else all_columns(tree)
    return _Program(tree, names).text()


class _Program:
    def __init__(self, tree: Model, names: list[str]) -> None:
        self._tree, self._splits, self._classes = tree, tree.splits(), tree.schema.target.classes
        self._columns = {at: tree.schema.columns[at] for at in tree.used_columns}
        self._variables = dict(zip(self._columns, _variables(self._columns.values()), strict=True))
        self._names, figures = names, tree.outcome.output_columns()
        self._figures = {name: each for name, each in figures.items() if name in names}
        self._is_small = (
            tree.n_nodes <= _READABLE_NODES and tree.n_leaves * len(names) <= _READABLE_VALUES
        )
        self._has_table = not self._is_small or any(s.shares_rows for s in self._splits.values())

    def text(self) -> str:
        needs: list[str] = [column.kind for column in self._columns.values()]
        signature = _SIGNATURE
        if (exposure := self._tree.schema.target.exposure) is not None:
            signature += _TIMES_EXPOSURE.format(name=exposure)
            needs.append("number")
        if self._has_table:
            needs.append("table")
        if self._is_small:
            body = list(self._ifs())
        else:
            body = ["return _from_table(descend(NODES, values), values)"]
            needs.append("descent")
        imports, definitions = bundled(needs)
        parts = [
            "\n".join([_OPENING, *imports]).rstrip(),
            "\n    ".join([signature, *self._readings(), *body]),
            *self._levels(),
            *(self._table() if self._has_table else ()),
            *definitions,
        ]
        return "\n\n\n".join(parts) + "\n"

    def _readings(self) -> Iterator[str]:
        for at, column in self._columns.items():
            levels = [f"LEVELS[{column.name!r}]"] if column.kind == "category" else []
            options = (f"{name}={value!r}" for name, value in reader_options(column).items())
            arguments = ", ".join(["row", repr(column.name), *levels, *options])
            yield f"{self._variables[at]} = read_{column.kind}({arguments})"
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
                yield f"{indent}return {self._answer(Node(tree, node))!r}"
                continue
            conditions = self._conditions(split)
            if SHARED in conditions:
                yield f"{indent}if {conditions.pop(SHARED)}"
                yield f"{indent}    return _from_table({node}, values)"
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
        note = f"  # {column.text_of(split.threshold)}" if column.kind != "number" else ""
        conditions = {SHARED: f"{name} is None:"} if split.gap_branch == SHARED else {}
        for way, sign in enumerate(("<=", ">")):
            gaps = f"{name} is None or " if way == split.gap_branch else f"{name} is not None and "
            gaps = "" if split.gap_branch == SHARED else gaps
            conditions[way] = f"{gaps}{name} {sign} {split.threshold!r}:{note}"
        return conditions

    def _answer(self, leaf: Node) -> dict[str, object]:
        found: dict[str, object] = {PREDICTION: leaf.prediction, LEAF: leaf.id}
        found |= {name: float(each[leaf.index]) for name, each in self._figures.items()}
        return {name: _or_none(found[name]) for name in self._names}

    def _levels(self) -> Iterator[str]:
        if categories := [column for column in self._columns.values() if column.kind == "category"]:
            lines = (f"    {column.name!r}: {_levels(column)!r},\n" for column in categories)
            note = "# Each category's level. Rare ones that were pooled share one.\n"
            yield f"{note}LEVELS = {{\n{''.join(lines)}}}"

    def _table(self) -> Iterator[str]:
        """Write the table of nodes, and the function that answers from it."""
        outcome = self._tree.outcome
        utilities, tie = outcome.utilities(outcome.outputs)
        amounts = list(utilities.T)
        decision = f"best_class(CLASSES, totals, {tie!r})"
        found = {PREDICTION: decision if self._classes else "totals.get(0, 0.0)", LEAF: "IDS[node]"}
        for at, (name, each) in enumerate(self._figures.items()):
            if name in outcome.unblended:
                found[name] = f"{name.upper()}[node]"
                by_leaf = np.where(self._tree.nodes.is_leaf, each, np.nan).tolist()
                yield f"{name.upper()} = {list(map(_or_none, by_leaf))!r}"
                continue
            # Without costs, the probabilities are the utilities.
            is_held = at < len(amounts) and np.array_equal(each, amounts[at])
            found[name] = f"totals.get({at if is_held else len(amounts)}, 0.0)"
            if not is_held:
                amounts.append(each)
        yield "\n    ".join(
            [
                "def _from_table(node, values):",
                "totals = blend(NODES, node, values)",
                "return {",
                *(f"    {name!r}: {found[name]}," for name in self._names),
                "}",
            ]
        )
        if self._classes:
            yield f"CLASSES = {list(self._classes)!r}"
        yield f"IDS = {self._tree.nodes.ids.tolist()!r}"
        yield "\n    ".join(["NODES = [", *self._rows(np.column_stack(amounts))]) + "\n]"

    def _rows(self, by_node: Floats) -> Iterator[str]:
        """Write the nodes, in the form that `blend` describes."""
        outputs: list[dict[int, float]] = [{} for _ in range(self._tree.n_nodes)]
        leaves, places = np.nonzero(by_node * self._tree.nodes.is_leaf[:, None])
        amounts = by_node[leaves, places].tolist()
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


def _or_none(value: object) -> object:
    return value if value == value else None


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
