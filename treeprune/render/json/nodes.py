"""A tree as the object that `show --json` prints."""

from math import isnan
from typing import Any

from treeprune.render.edges import conditions
from treeprune.render.excerpt import Excerpt, branch, fold
from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, SHARED


def tree_object(tree: Model, node: int | None, depth: int | None) -> dict[str, Any]:
    """Describe a tree, folded only at a depth that is asked for."""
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
        "reason": [reason or None for reason in nodes.reason_names(at)],
        "condition": conditions(excerpt),
    }


def _splits(excerpt: Excerpt) -> dict[str, list[Any]]:
    records = {
        index: {
            "column": split.column.name,
            "threshold": None if split.threshold == ANY_VALUE else split.threshold,
            "categories": split.categories or None,
            "gaps": "blended" if split.gap_branch == SHARED else split.gap_branch,
        }
        for index, split in excerpt.splits().items()
    }
    fields: dict[str, list[Any]] = {"split": list(map(records.get, excerpt.indices.tolist()))}
    if (p_values := excerpt.tree.nodes.p_values) is not None:
        fields["p_value"] = [None if isnan(p) else p for p in p_values[excerpt.indices].tolist()]
    return fields


def _statistics(excerpt: Excerpt) -> dict[str, list[Any]]:
    outcome, at = excerpt.outcome, excerpt.indices
    common = {
        "weight": outcome.weight[at].tolist(),
        "prediction": outcome.named(outcome.decisions[at]),
    }
    return common | outcome.described(at)
