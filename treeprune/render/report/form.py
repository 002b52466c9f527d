"""What a page needs to send the reader's own values down a tree, as `predict` would."""

from typing import Any

import numpy as np

from treeprune.data.schema import Column
from treeprune.outcomes.classes import Classes
from treeprune.reading.levels import UNSEEN
from treeprune.render.excerpt import Excerpt
from treeprune.support.text import counted, visible

_HALF_DAY = 12 * 60 * 60


def fields(excerpt: Excerpt) -> list[dict[str, Any]]:
    """Describe an input for each column that is asked about, from the top of the tree down."""
    tree = excerpt.tree
    asked = tree.nodes.column[excerpt.indices[excerpt.is_open]]
    thresholds = tree.nodes.threshold[excerpt.indices[excerpt.is_open]]
    return [
        {"column": at} | _field(tree.schema.columns[at], thresholds[asked == at].tolist())
        for at in dict.fromkeys(asked.tolist())
    ]


def splits(excerpt: Excerpt) -> list[tuple[Any, ...] | None]:
    """Give each open node's column, threshold, codes by branch, and gap and unseen branches."""
    own = {
        at: (s.column_index, s.threshold, s.codes, s.gap_branch, s.unseen_branch)
        for at, s in excerpt.splits().items()
    }
    return [own.get(at) for at in excerpt.indices.tolist()]


def outputs(excerpt: Excerpt) -> list[list[tuple[int, float]]]:
    """List each node's outputs that are not zero, with their places, if rows can be blended."""
    if not _blends(excerpt):
        return [[]] * len(excerpt)
    return [
        list(zip(np.flatnonzero(own).tolist(), own[own != 0].tolist(), strict=True))
        for batch in excerpt.outcome.batches(excerpt.indices)
        for own in excerpt.outcome.outputs_at(batch)
    ]


def decision_rule(excerpt: Excerpt) -> dict[str, Any]:
    """Say how a blend of outputs becomes a prediction. With no classes, it is one already."""
    classes = excerpt.tree.schema.target.classes if _blends(excerpt) else ()
    if not classes:
        return {"classes": []}
    certain = np.eye(len(classes))
    utilities, tie = excerpt.outcome.utilities(certain)
    return {
        "classes": list(map(visible, classes)),
        "utilities": None if np.array_equal(utilities, certain) else utilities.tolist(),
        "tie": tie,
        "event": excerpt.tree.outcome_as(Classes).event if excerpt.outcome.event_name else None,
    }


def _blends(excerpt: Excerpt) -> bool:
    return excerpt.tree.recipe.missing == "fractional"


def _field(column: Column, thresholds: list[float]) -> dict[str, Any]:
    kind: str = column.kind
    # Halfway between two dates is a noon or a midnight. Any other threshold needs the time of day.
    if kind == "date" and any(threshold % _HALF_DAY for threshold in thresholds):
        kind = "moment"
    return {
        "name": column.name,
        "kind": kind,
        "unit": "0.15 for 15%" if column.percent else column.unit,
        "options": _options(column),
    }


def _options(column: Column) -> list[tuple[int, str]]:
    """List the codes to pick from. Rare levels go unnamed, as they may identify rows."""
    options = list(enumerate(column.levels))
    if column.pooled:
        options.append((len(options), f"(one of {counted(len(column.pooled), 'rare level')})"))
    return [*options, (UNSEEN, "(a value that training never saw)")]
