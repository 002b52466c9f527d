"""A tree as one SQL query, in the SQL that SQLite and DuckDB share."""

from collections.abc import Iterator

import numpy as np

from treeprune.export.sql.blends import blended_prediction
from treeprune.export.sql.literals import identifier, number_literal, text_literal
from treeprune.export.sql.predicates import Conditions
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.tree.splits import Split

# SQLite's parser, before version 3.46, has room for about a dozen CASEs inside one another.
_NESTING = 10


def to_sql(tree: Model, table: str = "data") -> str:
    splits, conditions = tree.splits(), Conditions(tree)
    source = "data" if table == "data" else f"{_table_name(table)} AS data"
    prediction = "\n".join(_Cases(tree, splits, conditions).lines())
    if any(split.shares_rows for split in splits.values()):
        prediction, source = blended_prediction(tree, splits, conditions, prediction, source)
    if unreadable := conditions.unreadable():
        checks = "".join(f"  WHEN {condition} THEN NULL\n" for condition in unreadable)
        prediction = (
            f"CASE /* NULL where a number or a date is held as other text */\n{checks}"
            f"ELSE {prediction} END"
        )
    return f"SELECT {prediction} AS prediction\nFROM {source}\n"


def _table_name(table: str) -> str:
    """Quote a table's name, in which sales.orders is a table in a schema."""
    parts = table.split(".")
    return ".".join(map(identifier, parts if all(map(str.isidentifier, parts)) else [table]))


class _Cases:
    """The prediction for a row that reaches a leaf, and NULL for one that is shared out.

    A split's last way needs no test and no CASE of its own: it continues the list of WHENs.
    In a deep tree that is the way with the most leaves, so each nested CASE holds at most half
    the leaves of the one around it.
    """

    def __init__(self, tree: Model, splits: dict[int, Split], conditions: Conditions) -> None:
        self._splits, self._conditions = splits, conditions
        self._is_deep = tree.depth > _NESTING
        self._leaves: list[float] = tree.nodes.sum_up(tree.nodes.is_leaf).tolist()
        # By leaf. The way that leads to no single node leads to NULL.
        leaves = np.flatnonzero(tree.nodes.is_leaf)
        answers = [
            text_literal(answer) if isinstance(answer, str) else number_literal(answer)
            for answer in tree.outcome.named(tree.outcome.decisions[leaves])
        ]
        self._answers = dict(zip(leaves.tolist(), answers, strict=True)) | {SHARED: "NULL"}

    def lines(self) -> Iterator[str]:
        if not self._splits:
            yield self._answers[0]
            return
        yield "CASE"
        # A finished line, or a node with its indent and the conditions that its WHENs repeat.
        waiting: list[str | tuple[int, str, str]] = ["END", (0, "  ", "")]
        while waiting:
            if isinstance(item := waiting.pop(), str):
                yield item
            else:
                waiting += reversed(self._whens(*item))

    def _whens(self, node: int, indent: str, given: str) -> list[str | tuple[int, str, str]]:
        if node in self._answers:
            opening = f"WHEN {given.removesuffix(' AND ')} THEN" if given else "ELSE"
            return [f"{indent}{opening} {self._answers[node]}"]
        split = self._splits[node]
        last = split.default_branch
        if self._is_deep or last == SHARED:
            last = max(split.children, key=self._leaves.__getitem__) - split.children.start
        items: list[str | tuple[int, str, str]] = []
        for way, condition in self._conditions.by_way(split, without=last).items():
            child = way if way == SHARED else split.children.start + way
            if child in self._answers:
                items.append(f"{indent}WHEN {given}{condition} THEN {self._answers[child]}")
            elif self._is_deep and self._leaves[child] > 2**_NESTING:
                items.append((child, indent, f"{given}{condition} AND "))
            else:
                opening = f"{indent}WHEN {given}{condition} THEN CASE"
                items += [opening, (child, indent + "  ", ""), f"{indent}END"]
        return [*items, (split.children.start + last, indent, given)]
