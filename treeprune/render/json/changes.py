"""The differences between two trees, as the object that --json prints."""

import numpy as np

from treeprune.render.json import Json
from treeprune.render.sides import Side
from treeprune.tree.differences import Differences, RowChanges
from treeprune.workflows.diff import Diff


def diff_object(result: Diff) -> Json:
    return {
        "task": result.trees.new.task,
        **differences_object(result.trees),
        "data": result.rows and _rows(result.rows, result.trees),
    }


def differences_object(found: Differences) -> Json:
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


def _leaf(side: Side, index: int) -> Json:
    outcome, at = side.tree.outcome, np.array([index])
    return {
        "node": side.ids[index],
        "rule": side.paths.rule(index),
        "weight": float(outcome.weight[index]),
        "prediction": outcome.named(outcome.decisions[at])[0],
        **{name: float(values[index]) for name, values in side.output_columns.items()},
    }
