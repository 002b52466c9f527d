"""A tree in the terminal. It is laid out by hand, as a rich table of many rows takes minutes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size

from treeprune.render import captions
from treeprune.render.edges import conditions, gap_note
from treeprune.render.excerpt import Excerpt, Room, branch, fold
from treeprune.support.figures import p_text
from treeprune.support.text import clipped, counted, visible, wrapped
from treeprune.tree.importance import Importance, importances
from treeprune.tree.model import Model
from treeprune.tree.nodes import NO_GAPS

ROOM = Room(tips=50, levels=12)
_CATEGORIES, _IMPORTANCES = 30, 20
# In cells.
_LEAST_CONDITION, _LEAST_INDENT, _BAR = 16, 10, 24
_GAP_MARK = "*"


@dataclass(frozen=True)
class _Pen:
    width: int
    styled: bool

    def bold(self, text: str) -> str:
        return f"\x1b[1m{text}\x1b[0m" if self.styled else text

    def dim(self, text: str) -> str:
        return f"\x1b[2m{text}\x1b[0m" if self.styled else text

    def note(self, text: str) -> Iterator[str]:
        return map(self.dim, wrapped(text, self.width, cell_len))


def outline(
    tree: Model,
    node: int | None,
    depth: int | None,
    width: int,
    styled: bool = False,
    with_importances: bool = True,
) -> Iterator[str]:
    excerpt, pen = fold(tree, node, depth, ROOM), _Pen(width, styled)
    yield from map(pen.bold, wrapped(captions.title(tree), width, cell_len))
    texts, marked = _marked_conditions(excerpt)
    yield from _table(excerpt, texts, pen)
    gaps = f"{_GAP_MARK} Gaps go here too." if marked else gap_note(excerpt)
    for note in (gaps, tree.outcome.note(), excerpt.fold_note()):
        yield from pen.note(note)
    if with_importances and (columns := importances(tree, branch(tree, node).indices)):
        yield ""
        yield from _importances(columns, pen)


def _marked_conditions(excerpt: Excerpt) -> tuple[list[str], bool]:
    """Word each node's condition, and tell whether any is marked as the way of gaps."""
    tree, parent = excerpt.tree, excerpt.parent[1:]
    texts = conditions(excerpt, _CATEGORIES)
    splits = excerpt.indices[parent]
    taken = tree.nodes.gap_branch[splits] == excerpt.indices[1:] - tree.nodes.first_child[splits]
    marked = np.flatnonzero(taken & (tree.nodes.gap[splits] == NO_GAPS)) + 1
    for at in marked.tolist():
        texts[at] += f" {_GAP_MARK}"
    return texts, len(marked) > 0


def _endings(excerpt: Excerpt) -> list[str]:
    """Say why each leaf is one, or how many leaves a node hides."""
    reasons = excerpt.tree.nodes.reason_names(excerpt.indices)
    return [
        f"+{hidden:,} leaves" if hidden else reason
        for hidden, reason in zip(excerpt.folded.tolist(), reasons, strict=True)
    ]


def _table(excerpt: Excerpt, texts: list[str], pen: _Pen) -> Iterator[str]:
    ids = _aligned(["id", *map(str, excerpt.ids)])
    columns = excerpt.outcome.outline_columns(excerpt.indices)
    if (p_values := excerpt.tree.nodes.p_values) is not None:
        columns.append(["p", *map(p_text, p_values[excerpt.indices].tolist())])
    figures = list(map("  ".join, zip(*map(_aligned, columns), strict=True)))
    endings = ["leaf", *_endings(excerpt)]
    taken = len(ids[0]) + cell_len(figures[0]) + max(map(len, endings)) + 6
    wanted = np.max(2 * excerpt.level + np.fromiter(map(cell_len, texts), int))
    room = int(min(max(pen.width - taken, _LEAST_CONDITION + _LEAST_INDENT), max(wanted, 9)))
    indent = room if room >= wanted else room - _LEAST_CONDITION

    yield f"{ids[0]}  {'condition':{room}}  {figures[0]}  {endings[0]}"
    yield pen.dim("─" * (taken + room))
    for at, guide, carried in _guides(excerpt, indent):
        first, *rest = wrapped(texts[at], room - len(guide), cell_len) or [""]
        first += " " * (room - len(guide) - cell_len(first))
        ending = endings[at + 1]
        right = f"{pen.bold(figures[at + 1])}  {pen.dim(ending)}" if ending else figures[at + 1]
        yield f"{pen.dim(f'{ids[at + 1]}  {guide}')}{first}  {right}"
        for line in rest:
            yield f"{' ' * len(ids[0])}  {pen.dim(carried)}{line}"


def _guides(excerpt: Excerpt, widest: int) -> Iterator[tuple[int, str, str]]:
    """Yield each node in reading order, with the lines that lead to it and those that pass it by.

    Where they would grow too wide, the node's level stands in for the far ones.
    """
    parents, levels = excerpt.parent.tolist(), excerpt.level.tolist()
    passing = [""] * len(excerpt)
    yield 0, "", ""
    for at in excerpt.depth_first()[1:]:
        above = passing[parents[at]]
        is_last = parents[at + 1 : at + 2] != [parents[at]]
        guide = above + ("└ " if is_last else "├ ")
        passing[at] = (above + ("  " if is_last else "│ "))[-widest:]
        if 2 * levels[at] > widest:
            label = f"[{levels[at]}] "
            guide = label + guide[len(label) - widest :]
        yield at, guide, passing[at]


def _importances(columns: list[Importance], pen: _Pen) -> Iterator[str]:
    shown = columns[:_IMPORTANCES]
    names = [visible(entry.column) for entry in shown]
    room = min(max(map(cell_len, names)), max(pen.width - _BAR - 24, _LEAST_CONDITION))
    shares = _aligned([f"{entry.importance:.1%}" for entry in shown])
    yield pen.bold("Importance: each column's share of the fall in training impurity")
    for entry, name, share in zip(shown, names, shares, strict=True):
        bar = "█" * round(_BAR * entry.importance / (shown[0].importance or 1))
        splits = pen.dim(counted(entry.splits, "split"))
        label = set_cell_size(clipped(name, room, cell_len), room)
        yield f"{label}  {share}  {bar:{_BAR}}  {splits}"
    if len(columns) > len(shown):
        yield from pen.note(f"--json gives all {len(columns):,} columns.")


def _aligned(texts: list[str]) -> list[str]:
    """Align texts to the right."""
    widths = {text: len(text) if text.isascii() else cell_len(text) for text in set(texts)}
    widest = max(widths.values())
    return [" " * (widest - widths[text]) + text for text in texts]
