"""The words on a tree's nodes, which every picture and page shares. Lists go by node."""

from collections.abc import Callable

import numpy as np

from treeprune.errors import counted
from treeprune.render.excerpt import Excerpt
from treeprune.render.terminal.style import number, visible
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model


def heading(tree: Model) -> str:
    """The target, and how the tree was made."""
    methods = ", then ".join(step.method for step in tree.steps)
    made = f"{tree.recipe.algorithm} tree" + (f", pruned by {methods}" if methods else "")
    return f"{made}: {leaf_count(tree.n_leaves)}, depth {tree.depth:,}"


def figure_note(tree: Model) -> str:
    """What the figures are, where that is not plain."""
    notes = [] if tree.classifies else ["± is the standard deviation of the training rows."]
    if tree.nodes.estimates is not None:
        figures = "Shares" if tree.classifies else "Values"
        notes.append(f"{figures} are the tree's estimates, not those of the training rows alone.")
    return " ".join(notes)


def leaf_count(count: int) -> str:
    return counted(count, "leaf", "leaves")


def percent(share: float) -> str:
    """Only certainty is 0% or 100%."""
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def is_weighted(tree: Model) -> bool:
    return bool(tree.schema.target.weight or tree.schema.target.class_weights)


def questions(excerpt: Excerpt) -> list[str]:
    """The column that each node asks about. Empty for leaves."""
    names = [*(visible(column.name) for column in excerpt.tree.schema.columns), ""]
    return [names[column] for column in excerpt.tree.nodes.column[excerpt.indices].tolist()]


def answers(excerpt: Excerpt) -> list[str]:
    """What each node predicts."""
    tree = excerpt.tree
    if not tree.classifies:
        return value_texts(tree.outputs[excerpt.indices, 0])
    target = tree.schema.target
    # A bare 0 or 1 says nothing.
    prefix = f"{target.name} = " if all(name.isdigit() for name in target.classes) else ""
    names = [visible(prefix + name) for name in target.classes]
    return [names[label] for label in tree.labels[excerpt.indices].tolist()]


def certainties(excerpt: Excerpt) -> list[str]:
    """The predicted class's probability, or the standard deviation of the training values."""
    tree, at = excerpt.tree, excerpt.indices
    if tree.classifies:
        return each(percent, tree.outputs[at, tree.labels[at]])
    spread = np.sqrt(tree.nodes.stats[at, 1] / np.maximum(tree.nodes.weight[at], 1e-300))
    return each(lambda value: f"± {_figure(value, 3)}" if value else "", spread)


def supports(excerpt: Excerpt) -> list[str]:
    """The training rows behind each node."""
    weighted = is_weighted(excerpt.tree)

    def text(weight: float) -> str:
        shown = number(weight, 2)
        return f"weight {shown}" if weighted else f"{shown} row{'s' * (shown != '1')}"

    return each(text, excerpt.tree.nodes.weight[excerpt.indices])


def box_lines(excerpt: Excerpt) -> tuple[list[str], list[str]]:
    """Each node in two lines, for formats with no bars: its question or answer, and its rows."""
    texts = excerpt.is_open.tolist(), questions(excerpt), answers(excerpt), certainties(excerpt)
    heads = [
        question if is_open else f"{answer} ({certainty})" if certainty else answer
        for is_open, question, answer, certainty in zip(*texts, strict=True)
    ]
    feet = supports(excerpt)
    for at in np.flatnonzero(excerpt.folded).tolist():
        feet[at] += f", {leaf_count(excerpt.folded[at])} folded"
    return heads, feet


def value_texts(values: Floats) -> list[str]:
    """Enough digits to tell the values apart, however far from zero they lie."""
    span, size = float(np.ptp(values)), float(np.max(abs(values)))
    digits = 4 + int(np.log10(max(size / span, 1))) if span else 6
    return each(lambda value: _figure(value, min(digits, 16)), values)


def _figure(value: float, digits: int) -> str:
    text = f"{value + 0.0:,.{digits}g}"
    return f"{value:,.0f}" if "e+" in text and abs(value) < 1e15 else text


def each(text_of: Callable[[float], str], values: Floats) -> list[str]:
    """Most nodes of a large tree repeat a few values, which are written once."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(text_of, distinct.tolist())), object)[places].tolist()
