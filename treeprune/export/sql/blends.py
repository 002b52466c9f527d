"""The SQL for rows that enter several branches: sums over the leaves, and the best class."""

from typing import NamedTuple

import numpy as np

from treeprune.errors import InputError
from treeprune.export.sql.literals import number_literal
from treeprune.export.sql.predicates import Conditions
from treeprune.export.sql.subqueries import Subqueries, indented, listed
from treeprune.export.sql.syntax import Syntax
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.tree.splits import Split

# Engines limit an expression's depth to 1,000, and a chain of n operators is n deep.
_CHAIN = 32
# The steps of a path that are nested in one another.
_RUN = 8
_MOST_CLASSES = 500
# Older SQLite has a parser stack of 100. The query and its longest condition take the rest.
_MOST_STACK = 52
# Comparing classes repeats each sum. Beyond this many characters, a subquery names the sums.
_MOST_REPEATED = 200_000
_NEXT_WHEN = "\n" + " " * 14


class _Sum(NamedTuple):
    text: str
    # The room that it takes on SQLite's parser stack. 0 if it needs no brackets.
    stack: int

    def times(self, factor: str) -> "_Sum":
        text = f"({self.text})" if self.stack else self.text
        return _Sum(f"{text}\n          * {factor}", self.stack + 1)


class Blends:
    """Sums over the leaves of a value times the share of the row that reaches the leaf.

    `whole` is a column's expression for the rows that reach one leaf, and NULL for the others.
    """

    def __init__(
        self,
        tree: Model,
        splits: dict[int, Split],
        conditions: Conditions,
        syntax: Syntax,
        subqueries: Subqueries,
    ) -> None:
        self._tree, self._syntax, self._subqueries = tree, syntax, subqueries
        self._nodes, self._splits, self._shares = tree.nodes, splits, tree.nodes.branch_shares()
        self._ways = {node: conditions.by_way(split) for node, split in splits.items()}

    def figure(self, whole: list[str], values: Floats) -> list[str]:
        return _otherwise(whole, [self._sum(values)])

    def prediction(self, whole: list[str]) -> list[str]:
        outcome, subqueries = self._tree.outcome, self._subqueries
        utility, tie = outcome.utilities(outcome.outputs)
        if not (classes := outcome.target.classes):
            return self.figure(whole, utility[:, 0])
        if len(classes) > _MOST_CLASSES:
            raise _beyond_sql(f"over {_MOST_CLASSES} classes")
        if len(classes) == 2:  # one sum will do: how far the first class is ahead
            totals = [f"({self._sum(utility[:, 0] - utility[:, 1])})", "0"]
        else:
            totals = [f"({self._sum(column)})" for column in utility.T]
        if len(classes) > 2 and (len(classes) - 1) * sum(map(len, totals)) > _MOST_REPEATED:
            subqueries.is_fenced, level = True, subqueries.next_level
            whole = [subqueries.add(level, "unshared", "class", whole)]
            sums = ([f"CASE WHEN {whole[0]} IS NULL THEN {total} END"] for total in totals)
            totals = [subqueries.add(level + 1, "utility", str(at), s) for at, s in enumerate(sums)]
        return _otherwise(whole, _best_class(list(map(self._syntax.text, classes)), totals, tie))

    def _sum(self, values: Floats) -> str:
        """Write a sum, nested as the tree is, so that each condition appears about once."""
        sizes = self._nodes.sum_leaves(values != 0)
        counts, amounts = sizes.tolist(), values.tolist()
        # Each split's path down through its largest children, from the bottom up: at each step,
        # the sum over the other children and the factor of the step.
        paths: dict[int, list[tuple[_Sum | None, str]]] = {}
        for node in np.flatnonzero((sizes > 0) & ~self._nodes.is_leaf)[::-1].tolist():
            children = [child for child in self._splits[node].children if counts[child]]
            splits = sorted((child for child in children if child in paths), key=counts.__getitem__)
            others = [
                _path_sum(paths.pop(child)).times(self._case(node, {child: 1.0}))
                for child in splits[:-1]
            ]
            if leaves := {child: amounts[child] for child in children if child not in self._splits}:
                others.append(_Sum(self._case(node, leaves), 0))
            paths[node] = paths.pop(splits[-1]) if splits else []
            paths[node].append(
                (_added(others), self._case(node, {splits[-1]: 1.0}) if splits else "1")
            )
        total = _path_sum(paths[0]) if paths else _Sum("0e0", 0)
        if total.stack > _MOST_STACK:
            raise _beyond_sql("so many levels")
        return total.text

    def _case(self, node: int, amounts: dict[int, float]) -> str:
        """Write the amount of the child that a row enters, 0 for any other, or their blend."""
        ways, first = self._ways[node], self._splits[node].children.start
        by_way = {child - first: amount for child, amount in amounts.items()}
        by_way[SHARED] = sum(amount * self._shares[child] for child, amount in amounts.items())
        whens = [
            f"WHEN {ways[way]} THEN {self._syntax.double(amount)}"
            for way, amount in by_way.items()
            if way in ways
        ]
        return _NEXT_WHEN.join(["CASE", *whens]) + " ELSE 0 END" if whens else "0"


def _otherwise(whole: list[str], blended: list[str]) -> list[str]:
    note = "/* A gap or an unseen category: blend the branches. */"
    return ["COALESCE(", *indented(listed([whole, [note, *blended]])), ")"]


def _best_class(classes: list[str], totals: list[str], tie: float) -> list[str]:
    """Choose the first class that no later one beats by more than a tie."""
    whens = []
    for at, name in enumerate(classes[:-1]):
        holds = (f"{totals[at]} >= {rival} - {number_literal(tie)}" for rival in totals[at + 1 :])
        whens.append(f"WHEN {' AND '.join(holds)} THEN {name}")
    return ["CASE", *indented([*whens, f"ELSE {classes[-1]}"]), "END"] if whens else classes


def _path_sum(path: list[tuple[_Sum | None, str]]) -> _Sum:
    """Write the sum at the top of a path, folded in runs to keep the nesting shallow."""
    while True:
        runs = [path[start : start + _RUN] for start in range(0, len(path), _RUN)]
        totals = list(map(_folded, runs))
        if len(runs) == 1:
            assert totals[0] is not None
            return totals[0]
        products = ("(" + "\n          * ".join(factor for _, factor in run) + ")" for run in runs)
        path = list(zip(totals, products, strict=True))


def _folded(run: list[tuple[_Sum | None, str]]) -> _Sum | None:
    total = None
    for others, factor in run:
        total = _added([term for term in (total and total.times(factor), others) if term])
    return total


def _added(terms: list[_Sum]) -> _Sum | None:
    while len(terms) > 1:
        groups = [terms[start : start + _CHAIN] for start in range(0, len(terms), _CHAIN)]
        terms = [
            _Sum(
                "\n        + ".join(term.text for term in group),
                max(term.stack + 2 if at else term.stack for at, term in enumerate(group)),
            )
            for group in groups
        ]
        if len(terms) > 1:
            terms = [_Sum(f"({term.text})", term.stack + 1) for term in terms]
    return terms[0] if terms else None


def _beyond_sql(cause: str) -> InputError:
    return InputError(
        f"SQL engines cannot blend the branches of a tree with {cause}. Prune it, grow it with "
        f"{option('missing', 'direction')}, or use {option('to', 'python')}."
    )
