"""A tree as a Mermaid flowchart."""

import re

from treeprune.errors import notices
from treeprune.render import captions
from treeprune.render.edges import edge_texts, shortened
from treeprune.render.excerpt import Excerpt, Room, fold
from treeprune.render.pictures.colours import scheme_for, tint
from treeprune.tree.model import Model

# Mermaid draws at most 500 edges and 50,000 characters, unless its page says otherwise.
ROOM = Room(tips=50, levels=20, most_nodes=501)
MOST_CHARACTERS = 50_000
# The lengths to which labels are cut, in turn, before a level is folded away.
_LABEL_LENGTHS = (300, 100, 40)
# Mermaid reads labels as Markdown and as HTML, so of ASCII only the harmless is left as it is.
_SYNTAX = re.compile(r"[^A-Za-z0-9 ,=.%/{}\x80-\U0010ffff-]|[.-](?!\d)|%(?=%)|^ | (?= |$)")


def to_mermaid(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    wanted = int(fold(tree, node, depth, ROOM).level[-1])
    attempts = (
        (levels, _flowchart(fold(tree, node, levels), longest))
        for levels in range(wanted, -1, -1)
        for longest in _LABEL_LENGTHS
    )
    levels, chart = next(attempt for attempt in attempts if _fits(attempt[1]))
    if levels < wanted:
        notices.warning(
            f"Folded at depth {levels:,}, as Mermaid reads only {MOST_CHARACTERS:,} characters."
        )
    return chart


def _fits(chart: str) -> bool:
    """Count as JavaScript does, to which an emoji is two characters."""
    return len(chart.encode("utf-16-le")) // 2 <= MOST_CHARACTERS


def _flowchart(excerpt: Excerpt, longest: int) -> str:
    heads, feet = captions.box_lines(excerpt)
    heads = [shortened(head, longest) for head in heads]
    labels = [shortened(label, longest) for label in edge_texts(excerpt)]
    colours = scheme_for(excerpt).colours()
    lines, painted = ["flowchart TD"], dict[str, list[str]]()
    for at, name in enumerate(excerpt.ids):
        text = "<br>".join(map(_escaped, [heads[at], f"{feet[at]} · #{name}"]))
        edge = f'n{excerpt.ids[excerpt.parent[at]]} -->|"{_escaped(labels[at])}"| ' if at else ""
        lines.append(f'  {edge}n{name}("{text}")')
        if not excerpt.is_open[at]:
            painted.setdefault(colours[at], []).append(f"n{name}")
    lines.append("  classDef default fill:#ffffff,stroke:#9aa3af,color:#1c2530")
    for at, (colour, names) in enumerate(painted.items()):
        lines.append(f"  classDef c{at} fill:{tint(colour)},stroke:{colour},color:#1c2530")
        lines.append(f"  class {','.join(names)} c{at}")
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", text)
