"""The words for a tree and its nodes, which every picture and page shares. Lists go by node."""

import numpy as np

from treeprune.outcomes.base import Outcome
from treeprune.render.excerpt import Excerpt
from treeprune.support.arrays import Ints
from treeprune.support.text import leaf_count, visible
from treeprune.tree.importance import importances
from treeprune.tree.model import Model

_MAIN_COLUMNS = 3


def heading(tree: Model) -> str:
    """Say how the tree was made, and how large it is."""
    methods = ", then ".join(step.method for step in tree.steps)
    made = f"{tree.recipe.algorithm} tree" + (f", pruned by {methods}" if methods else "")
    made += ", edited" if tree.edits else ""
    return f"{made}: {leaf_count(tree.n_leaves)}, depth {tree.depth:,}"


def title(tree: Model) -> str:
    return f"{visible(tree.schema.target.name)}, {heading(tree)}"


def questions(excerpt: Excerpt) -> list[str]:
    """Name the column that each node asks about. Empty for leaves."""
    names = [*(visible(column.name) for column in excerpt.tree.schema.columns), ""]
    return [names[column] for column in excerpt.tree.nodes.column[excerpt.indices].tolist()]


def answers(outcome: Outcome, at: Ints) -> list[str]:
    """Say what these nodes predict, and how surely."""
    pairs = zip(outcome.answers(at), outcome.certainties(at), strict=True)
    return [f"{answer} ({certainty})" if certainty else answer for answer, certainty in pairs]


def box_lines(excerpt: Excerpt) -> tuple[list[str], list[str]]:
    """Word each node in two lines, for formats with no bars: question or answer, then rows."""
    outcome, shown = excerpt.outcome, excerpt.indices
    texts = zip(excerpt.is_open.tolist(), questions(excerpt), answers(outcome, shown), strict=True)
    heads = [question if is_open else answer for is_open, question, answer in texts]
    feet = outcome.supports(shown)
    for at in np.flatnonzero(excerpt.folded).tolist():
        feet[at] += f", {leaf_count(excerpt.folded[at])} folded"
    return heads, feet


def purpose(tree: Model) -> str:
    """Say what the tree predicts, and from what."""
    target, columns = tree.outcome.predicted_name(), [own.column for own in importances(tree)]
    if not columns:
        return f"This tree has no splits, so it predicts the same {target} for every row."
    *others, last = columns[:_MAIN_COLUMNS]
    names = f"{', '.join(others)} and {last}" if others else last
    mostly = "mostly " if len(columns) > _MAIN_COLUMNS else ""
    if tree.outcome.event_name:
        target = f"the risk that {event(tree)}"
    groups = f"{tree.n_leaves:,} groups (its leaves)"
    return f"This tree predicts {target} by sorting rows into {groups}, {mostly}by {names}."


def event(tree: Model) -> str:
    """Word a risk tree's event as a clause. Its name may be one already."""
    target, name = tree.schema.target.name, tree.outcome.event_name
    return name if name.startswith(f"{target} = ") else f"{target} is {name}"
