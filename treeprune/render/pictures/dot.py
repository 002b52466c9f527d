"""A tree in Graphviz's DOT language. It is whole unless a part is asked for."""

from treeprune.render import captions
from treeprune.render.edges import edge_texts, shortened
from treeprune.render.excerpt import fold
from treeprune.render.pictures.colours import scheme_for, tint
from treeprune.tree.model import Model

# Graphviz reads no label of over 16,384 bytes, and lays out no edge of over 65,535 points.
_LONGEST = 300
_START = """digraph tree {{
  graph [label="{}", labelloc=t, fontname=Helvetica, ordering=out]
  node [shape=box, style="rounded,filled", fillcolor=white, color="#9aa3af", fontname=Helvetica]
  edge [color="#9aa3af", arrowhead=none, fontname=Helvetica, fontsize=12]
"""


def to_dot(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    excerpt = fold(tree, node, depth)
    ids = list(map(str, excerpt.ids))
    colours = scheme_for(excerpt).colours()
    paints = {hue: f', color="{hue}", fillcolor="{tint(hue)}"' for hue in set(colours)}
    boxes = zip(
        ids, *map(_escaped, captions.box_lines(excerpt)), colours, excerpt.is_open.tolist(),
        strict=True,
    )  # fmt: skip
    edges = zip(excerpt.parent.tolist(), ids, _escaped(edge_texts(excerpt)), strict=True)
    next(edges)  # none leads to the top
    [title] = _escaped([captions.title(tree)])
    lines = [_START.format(title)]
    lines += [
        f'  {name} [label="{head}\\n{foot} · #{name}"{"" if is_open else paints[colour]}]\n'
        for name, head, foot, colour, is_open in boxes
    ]
    lines += [f'  {ids[parent]} -> {name} [label=" {text} "]\n' for parent, name, text in edges]
    return "".join([*lines, "}\n"])


def _escaped(texts: list[str]) -> list[str]:
    """Fit and escape labels, in which Graphviz reads backslashes and entities."""
    joined = "\n".join([shortened(text, _LONGEST) for text in texts])  # none has a line break
    return joined.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").split("\n")
