"""A tree as a web page that folds and zooms.

Every word and colour is decided here. The page's script only puts cards in a grid, which the
browser lays out.
"""

from typing import Any

from treeprune.render import captions
from treeprune.render.edges import conditions, gap_note
from treeprune.render.excerpt import Excerpt, best_first, fold
from treeprune.render.pictures.colours import RAMP, scheme_for, tint
from treeprune.render.templating import fill
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model

# Enough for 6,000 leaves, in a file of under 2 MB.
MOST_NODES = 12_001


def to_html(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    excerpt = held(fold(tree, node, depth), tree.nodes.weight)
    data = {"grown": cards(excerpt), "startsOpen": depth is not None}
    return fill("page.html", **surroundings(excerpt, tree), data=data)


def held(whole: Excerpt, priority: Floats) -> Excerpt:
    """Take what a page has room for."""
    return best_first(whole, priority, MOST_NODES)


def cards(excerpt: Excerpt, beside: Excerpt | None = None) -> dict[str, list[Any]]:
    """Make a list for each part of a node's card."""
    nodes, scheme = excerpt.tree.nodes, scheme_for(excerpt, beside)
    colours = scheme.colours()
    return {
        "id": nodes.ids[excerpt.indices].tolist(),
        "parent": excerpt.parent.tolist(),
        "weight": nodes.weight[excerpt.indices].round(3).tolist(),
        "leaves": excerpt.leaves.tolist(),
        "reason": nodes.reason_names(excerpt.indices),
        "condition": conditions(excerpt),
        "answer": excerpt.outcome.answers(excerpt.indices),
        "certainty": excerpt.outcome.certainties(excerpt.indices),
        "support": captions.supports(excerpt),
        "colour": colours,
        "tint": list(map(tint, colours)),
        "bar": scheme.bars(),
    }


def surroundings(excerpt: Excerpt, subject: Model) -> dict[str, Any]:
    """Give the heading of a page about `subject`, and the excerpt's legend and notes."""
    scheme, notes = scheme_for(excerpt), [subject.outcome.note(), gap_note(excerpt)]
    if excerpt.folded.any():
        notes.append(
            f"This page holds {len(excerpt):,} of {excerpt.tree.n_nodes:,} nodes. For a branch "
            "that does not open, export it with --node ID."
        )
    return {
        "title": subject.schema.target.name,
        "subtitle": captions.heading(subject),
        "legend": scheme.legend(),
        "ramp": RAMP if scheme.is_scale else (),
        "notes": list(filter(None, notes)),
    }
