"""A tree as one SQL query."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from treeprune.data.schema import MANY_LEVELS, Column
from treeprune.export.outputs import LEAF, PREDICTION, chosen_columns, renamed
from treeprune.export.sql.blends import Blends
from treeprune.export.sql.cases import Cases
from treeprune.export.sql.dialects import BY_BASE, SQLITE_AND_DUCKDB
from treeprune.export.sql.ordered import read_ordered
from treeprune.export.sql.predicates import Conditions
from treeprune.export.sql.subqueries import Subqueries, indented, listed
from treeprune.export.sql.syntax import Syntax
from treeprune.settings.formats import DIALECTS
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model

# An engine that merges the subqueries repeats a column's reading at every split on it. Up to this
# many nodes that is cheap, and lets a WHERE around the query use the table's indexes.
_FEW_NODES = 100


def to_sql(
    tree: Model,
    table: str,
    dialect: str | None,
    columns: Sequence[str],
    keep: Sequence[str],
    unquoted: bool,
) -> str:
    syntax = Syntax(BY_BASE[DIALECTS[dialect]] if dialect else SQLITE_AND_DUCKDB, unquoted)
    names = chosen_columns(tree, columns or [PREDICTION])
    known = [tree.schema.target.name, *(column.name for column in tree.schema.columns)]
    kept = list(dict.fromkeys(keep))
    subqueries = Subqueries(syntax, _table(table, syntax), [*known, *kept])
    subqueries.is_fenced = tree.n_nodes > _FEW_NODES or any(
        tree.schema.columns[at].n_codes > MANY_LEVELS for at in tree.used_columns
    )
    items = [
        [_kept(name, new, syntax)] for name, new in zip(kept, renamed(kept, names), strict=True)
    ]
    outputs = _Outputs(tree, syntax, subqueries, PREDICTION in names)
    for name in names:
        *lines, last = outputs.expression(name)
        items.append([*lines, f"{last} AS {_alias(name, syntax)}"])
    return "\n".join(["SELECT", *indented(listed(items)), *subqueries.source(), ""])


def _table(table: str, syntax: Syntax) -> str:
    """Quote a table's name, in which sales.orders is a table in a schema."""
    if table == "data":
        return table
    parts = table.split(".")
    parts = parts if all(map(str.isidentifier, parts)) else [table]
    return f"{'.'.join(map(syntax.stored_name, parts))} AS data"


def _kept(name: str, new_name: str, syntax: Syntax) -> str:
    cell = syntax.cell(name)
    return cell if new_name == name else f"{cell} AS {syntax.identifier(new_name)}"


def _alias(name: str, syntax: Syntax) -> str:
    is_plain = name in (PREDICTION, LEAF) and syntax.dialect.base != "snowflake"  # it would be LEAF
    return name if is_plain else syntax.identifier(name)


class _Outputs:
    """The expression of each column that the query gives."""

    def __init__(
        self, tree: Model, syntax: Syntax, subqueries: Subqueries, with_prediction: bool
    ) -> None:
        self._tree, self._syntax = tree, syntax
        self._leaves = np.flatnonzero(tree.nodes.is_leaf)
        splits, self._exposure = tree.splits(), None
        if (name := tree.schema.target.exposure) is not None and with_prediction:
            cell = syntax.cell(name)
            self._exposure = read_ordered(Column(name, "number"), cell, syntax, subqueries)
        conditions = Conditions(tree, splits, syntax, subqueries)
        self._cases = Cases(tree, splits, conditions, syntax.dialect.nesting)
        unreadable = conditions.is_unreadable
        self._guard = [f"  WHEN {unreadable} THEN NULL"] if unreadable else []
        self._blends = None
        if any(split.shares_rows for split in splits.values()):
            self._blends = Blends(tree, splits, conditions, syntax, subqueries)

    @cached_property
    def _figures(self) -> dict[str, Floats]:
        return self._tree.outcome.output_columns()

    def expression(self, name: str) -> list[str]:
        *lines, last = self._of_leaves(name)
        if name == PREDICTION and self._exposure:
            last += f" * {self._exposure.name}"
        return [*lines, last]

    def _of_leaves(self, name: str) -> list[str]:
        values = self._values(name)
        if self._tree.n_nodes == 1:
            return [values[0]]
        whens = self._cases.whens(values)
        if self._blends is None or name in (LEAF, *self._tree.outcome.unblended):
            return ["CASE", *self._guard, *whens, "END"]
        whole = ["CASE", *whens, "END"]
        if name == PREDICTION:
            lines = self._blends.prediction(whole)
        else:
            lines = self._blends.figure(whole, self._figures[name])
        return ["CASE", *self._guard, "  ELSE", *indented(lines), "END"] if self._guard else lines

    def _values(self, name: str) -> dict[int, str]:
        """Write the column's value at each node that has one of its own."""
        tree, syntax = self._tree, self._syntax
        if name == LEAF:
            return dict(enumerate(map(str, tree.nodes.ids.tolist())))
        if name == PREDICTION:
            values = tree.outcome.named(tree.outcome.decisions[self._leaves])
        else:
            values = self._figures[name][self._leaves].tolist()
        literals = {
            value: syntax.text(value) if isinstance(value, str) else syntax.double(value)
            for value in set(values)
            if value == value
        }
        texts = (literals.get(value, "NULL") for value in values)
        return dict(zip(self._leaves.tolist(), texts, strict=True))
