"""A tree as a Mermaid flowchart."""

import re

from treeprune.render import captions
from treeprune.render.edges import edge_texts
from treeprune.render.excerpt import Room, fold
from treeprune.render.pictures.colours import scheme_for, tint
from treeprune.tree.model import Model

# Mermaid draws at most 500 edges, unless the page that runs it says otherwise.
ROOM = Room(tips=50, levels=20, most_nodes=501)
# Mermaid reads labels as Markdown and as HTML, so of ASCII only the harmless is left as it is.
_SYNTAX = re.compile(r"[^A-Za-z0-9 ,=.%/{}\x80-\U0010ffff-]|[.-](?!\d)|%(?=%)|^ | (?= |$)")


def to_mermaid(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    excerpt = fold(tree, node, depth, ROOM)
    ids = tree.nodes.ids[excerpt.indices].tolist()
    heads, feet = captions.box_lines(excerpt)
    labels, colours = edge_texts(excerpt), scheme_for(excerpt).colours()
    lines, painted = ["flowchart TD"], dict[str, list[str]]()
    for at, name in enumerate(ids):
        text = "<br>".join(map(_escaped, [heads[at], f"{feet[at]} · #{name}"]))
        edge = f'n{ids[excerpt.parent[at]]} -->|"{_escaped(labels[at])}"| ' if at else ""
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
