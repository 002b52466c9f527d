"""Edits, refits and differences between trees, as the objects that --json prints."""

from typing import Any

import numpy as np
from msgspec import structs

from treeprune.render.json.results import Json, pruned_object
from treeprune.render.sides import Side
from treeprune.tree.differences import Differences, differences
from treeprune.workflows.diff import Diff, RowChanges
from treeprune.workflows.edit import Edited
from treeprune.workflows.refit import Refitted


def edited_object(result: Edited) -> Json:
    run = pruned_object(result, explain=False)
    return {
        **{name: run[name] for name in ("task", "before", "after")},
        "edits": list(map(structs.asdict, result.edits)),
        "moved_rows": result.moved_rows,
        **_differences(differences(result.original, result.tree)),
    }


def refitted_object(result: Refitted) -> Json:
    scores = {"before": result.before, "after": result.after}
    return {"task": result.tree.task, **scores, **_differences(result.changes)}


def diff_object(result: Diff) -> Json:
    return {
        "task": result.trees.new.task,
        **_differences(result.trees),
        "data": result.rows and _rows(result.rows, result.trees),
    }


def _differences(found: Differences) -> Json:
    old, new = Side(found.old), Side(found.new)
    splits = [
        {"change": own.change, "old": _split(old, own.old), "new": _split(new, own.new)}
        for own in found.splits
    ]
    leaves = [
        {"old": _leaf(old, own.old), "new": _leaf(new, own.new), "shift": own.shift}
        for own in found.leaves
    ]
    return {"splits": splits, "predictions": leaves}


def _rows(changes: RowChanges, trees: Differences) -> Json:
    old, new = Side(trees.old), Side(trees.new)
    segments = [
        {"rule": new.paths.joint_rule(own.new, old.paths, own.old)}
        | vars(own)
        | {"old": _leaf(old, own.old), "new": _leaf(new, own.new)}
        for own in changes.segments
    ]
    totals = {"rows": changes.rows, "changed": changes.changed, "shift": changes.shift}
    return totals | {"segments": segments}


def _split(side: Side, index: int | None) -> Json | None:
    if index is None:
        return None
    split = side.splits[index]
    return {
        "node": side.ids[index],
        "rule": side.paths.rule(index),
        "split": side.split_text(index),
        "column": split.column.name,
        "threshold": split.threshold,
    }


def _leaf(side: Side, index: int) -> dict[str, Any]:
    outcome, at = side.tree.outcome, np.array([index])
    return {
        "node": side.ids[index],
        "rule": side.paths.rule(index),
        "weight": float(outcome.weight[index]),
        "prediction": outcome.named(outcome.decisions[at])[0],
        **{name: float(values[index]) for name, values in side.output_columns.items()},
    }
