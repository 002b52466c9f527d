"""The differences between two trees, as `diff` prints them."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.render.sides import Side
from treeprune.render.terminal.style import plain, section, table
from treeprune.support.figures import number, percent, weight_text
from treeprune.support.text import counted, leaf_count
from treeprune.tree.differences import Differences, RowChanges
from treeprune.workflows.diff import Diff

_LISTED_SPLITS, _LISTED_LEAVES = 20, 10


def diff_sections(result: Diff) -> Iterator[RenderableType]:
    found = result.trees
    changes = [own.change for own in found.splits]
    tally = ", ".join(f"{changes.count(name):,} {name}" for name in ("added", "removed", "moved"))
    if found.splits or found.leaves:
        yield plain(f"From {found.old.n_leaves:,} to {leaf_count(found.new.n_leaves)}.", "bold")
        yield plain(f"Splits: {tally}. Leaves that predict otherwise: {len(found.leaves):,}.")
    else:
        yield plain("The trees have the same splits and predictions.", "bold")
    yield ""
    yield from split_sections(found)
    yield from leaf_sections(found, "Predictions changed")
    if result.rows is not None:
        yield _rows(result.rows, found)


def split_sections(found: Differences) -> Iterator[RenderableType]:
    if not found.splits:
        return
    sides, rows = (Side(found.old), Side(found.new)), []
    for change, *indices in found.splits[:_LISTED_SPLITS]:
        places = [(side, at) for side, at in zip(sides, indices, strict=True) if at is not None]
        text = " → ".join(side.split_text(at) for side, at in places)
        side, at = places[-1]
        rows.append([change, side.ids[at], text, side.paths.rule(at) if at else "the root"])
    yield section(
        "Splits changed",
        table(["", "node", "split", "where"], rows, labels=4),
        note=_rest(len(found.splits), _LISTED_SPLITS),
    )


def leaf_sections(found: Differences, title: str) -> Iterator[RenderableType]:
    if not found.leaves:
        return
    old, new = Side(found.old), Side(found.new)
    rows = [
        [
            new.ids[now],
            new.paths.rule(now),
            f"{weight_text(found.old.nodes.weight[was])} → "
            f"{weight_text(found.new.nodes.weight[now])}",
            old.answers[was],
            new.answers[now],
        ]
        for was, now, _ in found.leaves[:_LISTED_LEAVES]
    ]
    rest = _rest(len(found.leaves), _LISTED_LEAVES)
    yield section(
        title,
        table(["leaf", "rule", "rows", "before", "after"], rows, labels=2),
        note=f"In order of the change times the rows. {rest}".strip(),
    )


def _rows(changes: RowChanges, trees: Differences) -> RenderableType:
    old, new = Side(trees.old), Side(trees.new)
    share = percent(changes.changed / (changes.rows or 1))
    title = f"{changes.changed:,} of {counted(changes.rows, 'row')} ({share}) change prediction"
    if not changes.segments:
        return section(title)
    rows = [
        [
            f"{old.ids[own.old]} → {new.ids[own.new]}",
            new.paths.joint_rule(own.new, old.paths, own.old),
            number(own.rows),
            number(own.changed),
            old.answers[own.old],
            new.answers[own.new],
        ]
        for own in changes.segments[:_LISTED_LEAVES]
    ]
    what = "probability" if trees.new.schema.n_classes else "prediction"
    rest = _rest(len(changes.segments), _LISTED_LEAVES)
    return section(
        title,
        table(["leaf", "segment", "rows", "changed", "before", "after"], rows, labels=2),
        note=f"A row's {what} moves by {number(changes.shift)} on average. {rest}".strip(),
    )


def _rest(count: int, listed: int) -> str:
    return f"These are {listed} of {count:,}. --json gives all." if count > listed else ""
