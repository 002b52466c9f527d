"""What a page knows of each node: its card, its rule, and its figures on each part of the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.limits import MAX_LEVELS
from treeprune.outcomes.base import Outcome
from treeprune.outcomes.measures import MEASURES
from treeprune.render.edges import MOST_LEVELS, LevelWeights, conditions
from treeprune.render.excerpt import Excerpt
from treeprune.render.pictures.colours import scheme_for
from treeprune.render.pictures.curves import curve_paths
from treeprune.render.report import form
from treeprune.settings.methods import METHODS
from treeprune.support.figures import texts_of, weight_text
from treeprune.tree.paths import Paths
from treeprune.tree.scores import node_figures

PART_NAMES = {part: str(part) for part in Part} | {Part.TRAIN: "training"}
# Finds the training rows, if they are to be had. That may mean reading a file.
FindTraining = Callable[[], Dataset | None]
_STOPS = {
    "pure": "its training rows all have the same target",
    "empty": "no training row reaches it, so it answers as its parent does",
    "too small": "it has too few training rows to split",
    "max depth": "it is at the depth limit",
    "no split": "no column divides its training rows within the limits",
    "no gain": "no split gains enough on its training rows",
    "not significant": "no column is significantly related to the target in its training rows",
    "fit": "no further split earned its place in the fitted tree",
}


def cards(
    excerpt: Excerpt,
    training: FindTraining,
    held_out: dict[Part, Dataset],
    beside: Excerpt | None = None,
) -> dict[str, list[Any]]:
    """Make a list, by node, for each thing that the page's script needs."""
    nodes, scheme = excerpt.tree.nodes, scheme_for(excerpt, beside)
    labels = conditions(excerpt, MOST_LEVELS, _level_weights(excerpt, training))
    whole = zip(conditions(excerpt, MAX_LEVELS), labels, strict=True)
    by_part = [_figures(excerpt, data) for data in (None, *held_out.values())]
    return {
        "id": excerpt.ids,
        "parent": excerpt.parent.tolist(),
        "weight": nodes.weight[excerpt.indices].tolist(),
        "leaves": excerpt.leaves.tolist(),
        "reason": nodes.reason_names(excerpt.indices),
        "condition": labels,
        "wholeCondition": ["" if text == label else text for text, label in whole],
        "clauses": _clauses(excerpt),
        "answer": excerpt.outcome.answers(excerpt.indices),
        "certainty": excerpt.outcome.certainties(excerpt.indices),
        "support": excerpt.outcome.supports(excerpt.indices),
        "figures": list(zip(*by_part, strict=True)),
        "colour": scheme.colours(),
        "bar": scheme.bars(),
        "curve": curve_paths(excerpt.outcome, excerpt.indices),
        "split": form.splits(excerpt),
        "outputs": form.outputs(excerpt),
    }


def leaf_sentences() -> dict[str, str]:
    """Word each reason that a tree can record for a leaf."""
    stops = {name: f"Growth stopped here: {why}." for name, why in _STOPS.items()}
    return stops | {name: f"It was cut earlier, by {method}." for name, method in METHODS.items()}


def figure_headings(excerpt: Excerpt, held_out: dict[Part, Dataset]) -> dict[str, list[str]]:
    """Name the rows and the columns of a node's figures."""
    return {
        "parts": [PART_NAMES[part] for part in (Part.TRAIN, *held_out)],
        "names": [heading for heading, _ in _shown_figures(excerpt.outcome).values()],
    }


def _shown_figures(outcome: Outcome) -> dict[str, tuple[str, Callable[[float], str]]]:
    """Choose among a node's figures, and give each its heading and its wording."""
    [amount] = outcome.weight_column(np.empty(0, int))
    if outcome.event_name or "exposure" in outcome.node_figures():
        events = outcome.event_name or "events", weight_text
        return {
            "weight": (amount, weight_text),
            "events": events,
            "rate": ("rate", outcome.rate_text),
        }
    measure = MEASURES[outcome.leaf_figure]
    return {"weight": (amount, weight_text), outcome.leaf_figure: (measure.name, measure.text)}


def _figures(excerpt: Excerpt, data: Dataset | None) -> list[tuple[str, ...]]:
    """Rate each node, as a leaf, on these rows or on its training rows."""
    tree, at = excerpt.tree, excerpt.indices
    figures = tree.outcome.node_figures() if data is None else node_figures(tree, data)
    shown = _shown_figures(tree.outcome).items()
    columns = [texts_of(text_of, figures[name][at]) for name, (_, text_of) in shown]
    return list(zip(*columns, strict=True))


def _clauses(excerpt: Excerpt) -> list[list[tuple[int, str]]]:
    """List the clauses by which each node's rule differs from its parent's, with their columns.

    Whole rules would take room in proportion to the square of a tree's depth.
    """
    paths, nodes = Paths(excerpt.tree, excerpt.indices), excerpt.tree.nodes
    top, *below = excerpt.indices.tolist()
    asked = zip(below, nodes.column[nodes.parent[below]].tolist(), strict=True)
    changes = [{column: paths.by_column(node)[column]} for node, column in asked]
    return [
        [(column, _unbracketed(clause)) for column, clause in own.items()]
        for own in (paths.by_column(top), *changes)
    ]


def _unbracketed(clause: str) -> str:
    """Drop the brackets that a clause does not need on a line of its own."""
    return clause[1:-1] if clause.startswith("(") else clause


def _level_weights(excerpt: Excerpt, training: FindTraining) -> LevelWeights:
    """Weigh the levels of the columns that have more than a card names, if the rows are there."""
    tree, columns = excerpt.tree, excerpt.tree.schema.columns
    wide = [
        at
        for at in tree.used_columns
        if columns[at].n_codes > MOST_LEVELS and not columns[at].ordered
    ]
    if not wide or (train := training()) is None:
        return {}
    weights = {}
    for at in wide:
        known = train.values[at] >= 0
        codes = train.values[at][known].astype(np.intp)
        weights[at] = np.bincount(codes, train.weights[known], columns[at].n_codes).tolist()
    return weights
