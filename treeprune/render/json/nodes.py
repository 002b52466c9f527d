"""A tree as the object that `show --json` prints."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import msgspec
import numpy as np

from treeprune.outcomes.base import Outcome
from treeprune.render.edges import conditions
from treeprune.render.excerpt import Excerpt, branch, fold
from treeprune.render.json import Json
from treeprune.support.arrays import Ints
from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, SHARED


def tree_json(tree: Model, node: int | None, depth: int | None) -> Iterator[bytes]:
    """Describe a tree with a line for each node, folded only at a depth that is asked for."""
    excerpt, encoder = fold(tree, node, depth), msgspec.json.Encoder()
    summary = {
        "task": tree.task,
        "target": tree.schema.target.name,
        "classes": tree.schema.target.classes,
        "depth": tree.depth,
        "nodes": tree.n_nodes,
        "leaves": tree.n_leaves,
        "importances": importances(tree, branch(tree, node).indices),
    }
    separator = (
        msgspec.json.format(encoder.encode(summary)).removesuffix(b"\n}") + b',\n  "tree": ['
    )
    for records in _records(excerpt):
        yield separator + b",".join(b"\n    " + encoder.encode(record) for record in records)
        separator = b","
    yield b"\n  ]\n}\n"


def _records(excerpt: Excerpt) -> Iterator[list[Json]]:
    """Yield the nodes depth first, a few at a time, since each lists every class."""
    fields, order = _shape(excerpt) | _splits(excerpt), excerpt.depth_first()
    for places in excerpt.outcome.batches(np.array(order)):
        own = {name: [values[at] for at in places.tolist()] for name, values in fields.items()}
        own |= _statistics(excerpt.outcome, excerpt.indices[places])
        yield [dict(zip(own, row, strict=True)) for row in zip(*own.values(), strict=True)]


def _shape(excerpt: Excerpt) -> dict[str, list[Any]]:
    nodes, at = excerpt.tree.nodes, excerpt.indices
    return {
        "id": excerpt.ids,
        "parent": [None if up < 0 else int(nodes.ids[up]) for up in nodes.parent[at].tolist()],
        "children": [excerpt.ids[family.start : family.stop] for family in excerpt.children()],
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


def _statistics(outcome: Outcome, at: Ints) -> dict[str, list[Any]]:
    common = {
        "weight": outcome.weight[at].tolist(),
        "prediction": outcome.named(outcome.decisions[at]),
    }
    return common | outcome.described(at)
