"""The SQL conditions under which a row takes each way out of a split."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from treeprune.errors import InputError
from treeprune.export.sql.categories import Categories, read_categories
from treeprune.export.sql.ordered import Ordered, read_ordered
from treeprune.export.sql.subqueries import Subqueries, indented
from treeprune.export.sql.syntax import Syntax
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, SHARED
from treeprune.tree.splits import Split

# SQLite compares each constant operand with every earlier one. In a tree of more nodes than this,
# that would take seconds, so thresholds are written as results of a CASE, which it leaves alone.
_MANY_NODES = 5_000


class Conditions:
    """Each condition is true for the rows that go its way, and false or NULL for the rest."""

    def __init__(
        self, tree: Model, splits: dict[int, Split], syntax: Syntax, subqueries: Subqueries
    ) -> None:
        _check_names(tree)
        self._hides_bounds = tree.n_nodes > _MANY_NODES and syntax.dialect.base == "sqlite"
        self._ordered: dict[int, Ordered] = {}
        self._categories: dict[int, Categories] = {}
        by_column = defaultdict(list)
        for split in splits.values():
            by_column[split.column_index].append(split)
        unreadable = []
        for at in tree.used_columns:
            column = tree.schema.columns[at]
            cell = syntax.cell(column.header or column.name)
            if column.kind == "category":
                own = by_column[at]
                self._categories[at] = read_categories(column, cell, own, syntax, subqueries)
                unreadable += self._categories[at].unreadable
            else:
                self._ordered[at] = read_ordered(column, cell, syntax, subqueries)
                unreadable += self._ordered[at].unreadable
        # True for a row with a cell that SQL cannot read. None if there can be no such row.
        self.is_unreadable = None
        if unreadable:
            whens = [*(f"WHEN {test} THEN 1" for test in unreadable), "ELSE 0"]
            lines = ["CASE", *indented(whens), "END"]
            flag = subqueries.add(subqueries.next_level, "is", "unreadable", lines)
            self.is_unreadable = f"{flag} = 1"

    def by_way(self, split: Split, without: int | None = None) -> dict[int, str]:
        """Write a condition for every branch that a row can take, other than `without`."""
        if split.codes:
            ways = self._by_category(split)
            return {way: condition for way, condition in ways.items() if way != without}
        order = dict.fromkeys((split.gap_branch, 0, 1))
        return {way: self._by_threshold(split, way) for way in order if way != without}

    def _by_category(self, split: Split) -> dict[int, str]:
        name, _, labels, gap = self._categories[split.column_index]
        members = {way: [labels[c] for c in codes] for way, codes in split.tested_codes().items()}
        members.get(split.gap_branch, []).append(gap)
        tested = [label for group in members.values() for label in group]
        others = _among(name, tested, "<>", "NOT IN") if tested else "1 = 1"
        listed = {way: _among(name, group, "=", "IN") for way, group in members.items()}
        return {split.default_branch: others} | listed

    def _by_threshold(self, split: Split, branch: int) -> str:
        assert split.threshold is not None
        name, _, write = self._ordered[split.column_index]
        if branch == SHARED:
            return f"{name} IS NULL"
        if split.threshold == ANY_VALUE:
            if branch == split.gap_branch == 1:
                return f"{name} IS NULL"
            test = "1 = 0" if branch else f"{name} IS NOT NULL"
        else:
            bound = write(split.threshold)
            if self._hides_bounds:
                bound = f"CASE WHEN {name} IS NOT NULL THEN {bound} END"
            test = f"{name} {'>' if branch else '<='} {bound}"
        return f"({test} OR {name} IS NULL)" if branch == split.gap_branch else test


def _among(name: str, labels: Iterable[str], one: str, several: str) -> str:
    first, *others = dict.fromkeys(labels)
    if not others:
        return f"{name} {one} {first}"
    return f"{name} {several} ({', '.join([first, *others])})"


def _check_names(tree: Model) -> None:
    names = [column.name for column in tree.schema.columns]
    alike = Counter(name.encode().lower() for name in [*names, tree.schema.target.name])
    for name in (names[at] for at in tree.used_columns):
        if alike[name.encode().lower()] > 1:
            raise InputError(
                f"SQL cannot tell the column {name!r} from one that differs only in case. "
                f"Rename it and grow the tree again, or use {option('to', 'python')}."
            )
