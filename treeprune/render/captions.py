"""The words on a tree's nodes, which every picture and page shares. Lists go by node."""

import numpy as np

from treeprune.render.excerpt import Excerpt
from treeprune.support.text import leaf_count, visible
from treeprune.tree.model import Model


def heading(tree: Model) -> str:
    """Say how the tree was made, and how large it is."""
    methods = ", then ".join(step.method for step in tree.steps)
    made = f"{tree.recipe.algorithm} tree" + (f", pruned by {methods}" if methods else "")
    made += ", edited" if tree.edits else ""
    return f"{made}: {leaf_count(tree.n_leaves)}, depth {tree.depth:,}"


def questions(excerpt: Excerpt) -> list[str]:
    """Name the column that each node asks about. Empty for leaves."""
    names = [*(visible(column.name) for column in excerpt.tree.schema.columns), ""]
    return [names[column] for column in excerpt.tree.nodes.column[excerpt.indices].tolist()]


def supports(excerpt: Excerpt) -> list[str]:
    return excerpt.outcome.supports(excerpt.indices)


def box_lines(excerpt: Excerpt) -> tuple[list[str], list[str]]:
    """Word each node in two lines, for formats with no bars: question or answer, then rows."""
    texts = (
        excerpt.is_open.tolist(),
        questions(excerpt),
        excerpt.outcome.answers(excerpt.indices),
        excerpt.outcome.certainties(excerpt.indices),
    )
    heads = [
        question if is_open else f"{answer} ({certainty})" if certainty else answer
        for is_open, question, answer, certainty in zip(*texts, strict=True)
    ]
    feet = supports(excerpt)
    for at in np.flatnonzero(excerpt.folded).tolist():
        feet[at] += f", {leaf_count(excerpt.folded[at])} folded"
    return heads, feet
