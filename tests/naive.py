"""Slow, plain versions of growth and pruning, written from their definitions.

Rows are lists of (record, weight) pairs, where a record maps columns to values and a gap is None.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from math import log2, sqrt
from statistics import NormalDist

from treeprune.tree.nodes import SHARED


def rows_of(frame):
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [(record, float(record.get("w", 1))) for record in records]


def weight(rows):
    return sum(share for _, share in rows)


def tally(rows, column="y"):
    totals = Counter()
    for record, share in rows:
        totals[record[column]] += share
    return totals


def mean(rows, column="y"):
    return sum(record[column] * share for record, share in rows) / weight(rows)


def known(rows, column):
    return [row for row in rows if row[0][column] is not None]


def entropy(amounts):
    return -sum(part * log2(part / sum(amounts)) for part in amounts if part)


def impurity(rows, criterion):
    """Times the rows' weight."""
    if not rows:
        return 0
    if criterion == "sse":
        centre = mean(rows)
        return sum(share * (record["y"] - centre) ** 2 for record, share in rows)
    counts = list(tally(rows).values())
    if criterion == "entropy":
        return entropy(counts)
    return sum(counts) - sum(count**2 for count in counts) / sum(counts)


def gain(branches, criterion):
    together = [row for branch in branches for row in branch]
    return impurity(together, criterion) - sum(impurity(rows, criterion) for rows in branches)


def partitions(rows, column, multiway, share_gaps):
    """Every way to split the rows on a column. Gaps that will be shared are left out."""
    present = known(rows, column)
    gaps = [] if share_gaps else [row for row in rows if row[0][column] is None]
    values = sorted(tally(present, column))
    is_category = any(isinstance(value, str) for value in values)
    if is_category and multiway:
        groupings = [[[value] for value in values]] * (len(values) > 1)
    else:
        sizes = range(1, len(values) + 1)
        lefts = [values[:size] for size in sizes]
        if is_category:
            lefts = [left for size in sizes for left in combinations(values, size)]
        groupings = [[left, set(values) - set(left)] for left in lefts]
    for groups in groupings:
        branches = [[row for row in present if row[0][column] in group] for group in groups]
        for host in range(len(branches) if gaps else 1):
            placed = [rows + gaps * (at == host) for at, rows in enumerate(branches)]
            if all(placed):
                yield placed


def c45_column(rows, columns, n_classes):
    """The column that C4.5 splits on, where none has many levels."""
    gains, ratios = {}, {}
    for column in columns:
        present = known(rows, column)
        options = list(partitions(rows, column, multiway=True, share_gaps=True))
        is_category = any(isinstance(record[column], str) for record, _ in present)
        least = 2 if is_category else max(2, min(0.1 * weight(present) / n_classes, 25))
        options = [o for o in options if sum(weight(branch) > least - 1e-6 for branch in o) >= 2]
        if not options:
            continue
        best = max(options, key=lambda option: round(gain(option, "entropy"), 9))
        corrected = gain(best, "entropy") - log2(len(options))
        if is_category or corrected > 1e-6:
            unknown = max(weight(rows) - weight(present), 0)
            gains[column] = corrected / weight(rows)
            ratios[column] = corrected / entropy([*map(weight, best), unknown])
    bar = sum(gains.values()) / len(gains) - 0.001
    return max((c for c in gains if gains[c] >= bar), key=lambda c: round(ratios[c], 7))


def branch_of(split, record):
    """None if the row is shared among all the branches."""
    value = record[split.column.name]
    if value is None:
        return _whole(split.gap_branch)
    if split.threshold is not None:
        return int(value > split.threshold)
    listed = (at for at, names in enumerate(split.categories) if value in names)
    return next(listed, _whole(split.unseen_branch))


def divide(split, n_branches, rows, sizes=None):
    """Each branch's rows. Shared ones go by the sizes, or else as the other rows went."""
    branches, shared = [[] for _ in range(n_branches)], []
    for row in rows:
        at = branch_of(split, row[0])
        (shared if at is None else branches[at]).append(row)
    sizes = sizes or [weight(branch) for branch in branches]
    return [
        branch + [(record, share * size / sum(sizes)) for record, share in shared if size]
        for branch, size in zip(branches, sizes, strict=True)
    ]


def reaching(node, rows):
    """The rows at this node and at each one below it."""
    found = {node: rows}
    if not node.is_leaf:
        sizes = [child.weight for child in node.children]
        parts = divide(node.split, len(sizes), rows, sizes)
        for child, part in zip(node.children, parts, strict=True):
            found |= reaching(child, part)
    return found


def losses(tree, frame):
    """The errors, or SSE, of each node as a leaf on the rows that reach it."""

    def loss(actual, guess):
        return actual != guess if tree.schema.n_classes else (actual - guess) ** 2

    return {
        node: sum(share * loss(record["y"], node.prediction) for record, share in rows)
        for node, rows in reaching(tree.root, rows_of(frame)).items()
    }


def prunings(node):
    """The leaves of every tree that pruning could leave."""
    yield [node]
    if not node.is_leaf:
        for parts in product(*map(prunings, node.children)):
            yield [leaf for part in parts for leaf in part]


def best_first(tree, loss, ties):
    """The leaves left by cutting the most useful subtree, again and again."""
    cut = set()

    def frontier(node):
        if node.is_leaf or node in cut:
            return [node]
        return [leaf for child in node.children for leaf in frontier(child)]

    while True:
        ends = frontier(tree.root)
        inner = [n for n in tree.walk() if not n.is_leaf and n not in cut]
        inner = [n for n in inner if set(frontier(n)) <= set(ends)]
        saving = {n: round(sum(loss[leaf] for leaf in frontier(n)) - loss[n], 9) for n in inner}
        useful = [n for n in inner if saving[n] > 0 or (saving[n] == 0 and ties == "prune")]
        if not useful:
            return ends
        cut.add(max(useful, key=lambda n: (saving[n], n.depth * (1 if ties == "keep" else -1))))


def pessimistic(node):
    """The leaves left by Quinlan's top-down rule."""

    def corrected(node):
        return node.weight - max(node.counts.values()) + 0.5

    subtree = sum(corrected(leaf) for leaf in node.walk() if leaf.is_leaf and leaf.weight)
    spread = sqrt(max(subtree * (node.weight - subtree), 0) / (node.weight or 1))
    if node.is_leaf or corrected(node) <= subtree + spread + 1e-9:
        return [node]
    return [leaf for child in node.children for leaf in pessimistic(child)]


def added_errors(n, e, confidence):
    if e == 0:
        return n * (1 - confidence ** (1 / n))
    if e < 1:
        return (1 - e) * added_errors(n, 0, confidence) + e * added_errors(n, 1, confidence)
    if e + 0.5 >= n:
        return max(n - e, 0)
    z, h = NormalDist().inv_cdf(1 - confidence), e + 0.5
    return n * (h + z * z / 2 + z * sqrt(h * (1 - h / n) + z * z / 4)) / (n + z * z) - e


@dataclass
class Bough:
    """A node that error-based pruning may rebuild."""

    split: object
    children: list
    rows: list = field(default_factory=list)

    @classmethod
    def of(cls, node):
        return cls(node.split, [cls.of(child) for child in node.children])

    def walk(self):
        return [self, *(below for child in self.children for below in child.walk())]

    def sent(self, rows):
        return zip(self.children, divide(self.split, len(self.children), rows), strict=True)

    def estimate(self, rows, confidence):
        if not rows:
            return 0
        if self.children:
            return sum(child.estimate(part, confidence) for child, part in self.sent(rows))
        errors = weight(rows) - max(tally(rows).values())
        return errors + added_errors(weight(rows), max(errors, 0), confidence)

    def pruned(self, rows, confidence, raising):
        leaf = Bough(None, [], rows)
        if not self.children:
            return leaf
        children = [child.pruned(part, confidence, raising) for child, part in self.sent(rows)]
        kept = Bough(self.split, children, rows)
        heaviest = max(reversed(children), key=lambda child: round(weight(child.rows), 6))
        as_leaf, as_tree = leaf.estimate(rows, confidence), kept.estimate(rows, confidence)
        as_branch = heaviest.estimate(rows, confidence) if raising else float("inf")
        if as_leaf <= min(as_tree, as_branch) + 0.1:
            return leaf
        return heaviest.pruned(rows, confidence, raising) if as_branch <= as_tree + 0.1 else kept


def midpoints(rows, column):
    return [(low + high) / 2 for low, high in pairwise(sorted(tally(known(rows, column), column)))]


def _whole(branch):
    return None if branch == SHARED else branch
