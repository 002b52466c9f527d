"""A tree as nested CASEs, which give a value for the node at which a row stops."""

from collections.abc import Iterator, Mapping

from treeprune.export.sql.predicates import Conditions
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.tree.splits import Split

# A line up to its value, and the node that gives the value, if the line has one.
_Line = tuple[str, int | None]
# A node, with its indent and the conditions that its WHENs repeat.
_Branch = tuple[int, str, str]


class Cases:
    """The WHENs of a tree, laid out once for all the columns that are made of them.

    A split's last way needs no test and no CASE of its own: it continues the list of WHENs.
    In a deep tree that is the way with the most leaves, so each nested CASE holds at most half
    the leaves of the one around it. SQL Server allows ten CASEs inside one another, and SQLite's
    parser, before version 3.46, has room for about a dozen.
    """

    def __init__(
        self, tree: Model, splits: dict[int, Split], conditions: Conditions, nesting: int
    ) -> None:
        self._splits, self._conditions, self._nesting = splits, conditions, nesting
        self._is_deep = tree.depth > nesting
        self._leaves: list[float] = tree.nodes.sum_up(tree.nodes.is_leaf).tolist()
        self._lines = list(self._laid_out())

    def whens(self, values: Mapping[int, str]) -> list[str]:
        """Write the inside of the outer CASE. A row that stops at a node with no value is NULL."""
        return [
            text if node is None else text + values.get(node, "NULL") for text, node in self._lines
        ]

    def _laid_out(self) -> Iterator[_Line]:
        waiting: list[_Line | _Branch] = [(0, "  ", "")]
        while waiting:
            item = waiting.pop()
            if len(item) == 2:
                yield item
            else:
                waiting += reversed(self._ways(*item))

    def _ways(self, node: int, indent: str, given: str) -> list[_Line | _Branch]:
        if (split := self._splits.get(node)) is None:
            opening = f"WHEN {given.removesuffix(' AND ')} THEN" if given else "ELSE"
            return [(f"{indent}{opening} ", node)]
        last = split.default_branch
        if self._is_deep or last == SHARED:
            last = max(split.children, key=self._leaves.__getitem__) - split.children.start
        items: list[_Line | _Branch] = []
        for way, condition in self._conditions.by_way(split, without=last).items():
            child = node if way == SHARED else split.children.start + way
            if way == SHARED or child not in self._splits:
                items.append((f"{indent}WHEN {given}{condition} THEN ", child))
            elif self._is_deep and self._leaves[child] > 2**self._nesting:
                items.append((child, indent, f"{given}{condition} AND "))
            else:
                opening = f"{indent}WHEN {given}{condition} THEN CASE"
                items += [(opening, None), (child, indent + "  ", ""), (f"{indent}END", None)]
        return [*items, (split.children.start + last, indent, given)]
