"""A tree as the object that `show --json` prints."""

from typing import Any

import numpy as np

from treeprune.render.edges import conditions
from treeprune.render.excerpt import Excerpt, branch, fold
from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, REASONS, SHARED
from treeprune.tree.view import Node


def tree_object(tree: Model, node: int | None, depth: int | None) -> dict[str, Any]:
    """It folds only at a depth that is asked for."""
    excerpt = fold(tree, node, depth)
    fields = _shape(excerpt) | _splits(excerpt) | _statistics(excerpt)
    records = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    return {
        "task": tree.task,
        "target": tree.schema.target.name,
        "classes": tree.schema.target.classes,
        "depth": tree.depth,
        "nodes": tree.n_nodes,
        "leaves": tree.n_leaves,
        "importances": importances(tree, branch(tree, node).indices),
        "tree": [records[at] for at in excerpt.depth_first()],
    }


def _shape(excerpt: Excerpt) -> dict[str, list[Any]]:
    nodes, at = excerpt.tree.nodes, excerpt.indices
    ids = nodes.ids[at].tolist()
    return {
        "id": ids,
        "parent": [None if up < 0 else int(nodes.ids[up]) for up in nodes.parent[at].tolist()],
        "children": [ids[family.start : family.stop] for family in excerpt.children()],
        "depth": nodes.depth[at].tolist(),
        "leaves": excerpt.leaves.tolist(),
        "folded": (excerpt.folded > 0).tolist(),
        "reason": [REASONS[reason] or None for reason in nodes.reason[at].tolist()],
        "condition": conditions(excerpt),
    }


def _splits(excerpt: Excerpt) -> dict[str, list[Any]]:
    tree, nodes, at = excerpt.tree, excerpt.tree.nodes, excerpt.indices
    splits: list[dict[str, Any] | None] = [None] * len(excerpt)
    opened = np.flatnonzero(excerpt.is_open)
    arrays = (
        opened,
        nodes.column[at[opened]],
        nodes.threshold[at[opened]],
        nodes.gap_branch[at[opened]],
    )
    for place, index, threshold, gaps in zip(*(array.tolist() for array in arrays), strict=True):
        column = tree.schema.columns[index]
        view = Node(tree, int(at[place])).split if column.kind == "category" else None
        splits[place] = {
            "column": column.name,
            "threshold": None if view or threshold == ANY_VALUE else threshold,
            "categories": view and view.categories,
            "gaps": "blended" if gaps == SHARED else gaps,
        }
    return {"split": splits}


def _statistics(excerpt: Excerpt) -> dict[str, list[Any]]:
    tree, at = excerpt.tree, excerpt.indices
    weight, stats = {"weight": tree.nodes.weight[at].tolist()}, tree.nodes.stats[at]
    if not tree.classifies:
        return weight | {"prediction": tree.outputs[at, 0].tolist(), "sse": stats[:, 1].tolist()}
    classes = tree.schema.target.classes
    return weight | {
        "prediction": [classes[label] for label in tree.labels[at].tolist()],
        "probabilities": tree.outputs[at].tolist(),
        "counts": stats.tolist(),
    }
