"""Nodes as the records of the tree file, and back. Both ways work a field at a time, for speed."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, pairwise, repeat
from operator import attrgetter
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from treeprune.data.schema import Schema
from treeprune.limits import MAX_COUNTS, MAX_NODES
from treeprune.support.arrays import Floats, Ints, Mask, starts_of
from treeprune.tree.checks import Damaged, check_nodes, require
from treeprune.tree.model import Model
from treeprune.tree.nodes import NO_GAPS, REASONS, SHARED, Nodes, blank_splits, class_totals

Index = Annotated[int, Meta(ge=0, lt=2**31)]
Weight = Annotated[float, Meta(ge=0, le=1e300)]
Branch = Index | Literal["shared"]

# With more classes than this, a node lists only those that it has.
_DENSE_CLASSES = 12
_BATCH = 50_000


class NodeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A node. The list is breadth first: the root, its children in order, then treplacements."""

    id: Index
    # Classification: the training weight of each class, or of each of `classes`.
    counts: tuple[Weight, ...] = ()
    classes: tuple[Index, ...] | None = None
    # Regression.
    weight: Weight = 0.0
    mean: float = 0.0
    sse: Annotated[float, Meta(ge=0)] = 0.0
    estimate: tuple[float, ...] = ()
    # A leaf says why it is one. The other fields describe a split.
    leaf: str = ""
    column: str | None = None
    threshold: float | None = None
    levels: tuple[tuple[Index, ...], ...] = ()
    children: tuple[Index, ...] = ()
    gaps: Branch | None = None
    unseen: Branch = 0
    values: Index = 0


def to_records(tree: Model) -> Iterator[list[NodeRecord]]:
    nodes = tree.nodes
    names = np.array([*(column.name for column in tree.schema.columns), None], object)
    for start in range(0, len(nodes), _BATCH):
        indices = np.arange(start, min(start + _BATCH, len(nodes)))
        part = nodes.take(indices)
        first = nodes.first_child[start]
        children = nodes.ids[first : first + part.n_children.sum()]
        fields = {
            "id": part.ids.tolist(),
            **_statistics(part, tree.schema.n_classes),
            "leaf": np.array(REASONS, object)[part.reason].tolist(),
            "column": names[part.column].tolist(),
            "threshold": _replaced(part.threshold, (np.isnan(part.threshold), None)),
            "levels": _levels(part),
            "children": _runs(children, part.n_children),
            "gaps": _replaced(
                part.gap, (part.gap == SHARED, "shared"), (part.gap == NO_GAPS, None)
            ),
            "unseen": _replaced(part.fallback, (part.fallback == SHARED, "shared")),
            "values": part.n_values.tolist(),
        }
        defaults = NodeRecord(0)
        columns = (
            fields.get(f) or repeat(getattr(defaults, f)) for f in NodeRecord.__struct_fields__
        )
        yield list(map(NodeRecord, *columns))


def _statistics(nodes: Nodes, n_classes: int) -> dict[str, list[Any]]:
    fields = {} if nodes.estimates is None else {"estimate": nodes.estimates.tolist()}
    if not n_classes:
        mean, sse = nodes.stats.T.tolist()
        return fields | {"weight": _tidy(nodes.weight).tolist(), "mean": mean, "sse": sse}
    if n_classes <= _DENSE_CLASSES:
        return fields | {"counts": list(zip(*_tidy(nodes.stats).T.tolist(), strict=True))}
    node, label = np.nonzero(nodes.stats)
    lengths = np.bincount(node, minlength=len(nodes))
    counts = _runs(_tidy(nodes.stats[node, label]), lengths)
    return fields | {"counts": counts, "classes": _runs(label, lengths)}


def _tidy(weights: Floats) -> Floats | Ints:
    """Whole weights are written without a point."""
    whole = np.all(weights < 2**53) and not np.any(weights % 1)
    return weights.astype(np.int64) if whole else weights


def _replaced(values: Floats | Ints, *replacements: tuple[Mask, object]) -> list[Any]:
    objects = values.astype(object)
    for where, replacement in replacements:
        objects[where] = replacement
    return list(objects)


def _runs(values: Floats | Ints, lengths: Ints) -> list[tuple[Any, ...]]:
    flat = tuple(values.tolist())
    return [flat[start:stop] for start, stop in pairwise(starts_of(lengths).tolist())]


def _levels(nodes: Nodes) -> list[tuple[Any, ...]]:
    """The codes of each branch of each categorical split."""
    n_branches = np.where(nodes.n_codes > 0, nodes.n_children, 0)
    if not n_branches.any():
        return []
    branch = np.repeat(starts_of(n_branches)[:-1], nodes.n_codes) + nodes.code_branches
    groups = _runs(
        nodes.codes[np.argsort(branch, kind="stable")],
        np.bincount(branch, minlength=n_branches.sum()),
    )
    return [tuple(groups[start:stop]) for start, stop in pairwise(starts_of(n_branches).tolist())]


def from_records(records: list[NodeRecord], schema: Schema) -> Nodes:
    require(0 < len(records) <= MAX_NODES, f"it must have from 1 to {MAX_NODES:,} nodes")
    require(
        len(records) * schema.n_classes <= MAX_COUNTS, f"it has over {MAX_COUNTS:,} class counts"
    )
    n_children, children = _ragged(_field(records, "children"), np.int32)
    inner = n_children > 0
    splits = list(compress(records, inner.tolist()))
    arrays = blank_splits(len(records))
    arrays["n_children"] = n_children
    by_name = {column.name: at for at, column in enumerate(schema.columns)}
    special = {None: NO_GAPS, "shared": SHARED}
    arrays["column"][inner] = _looked_up(_field(splits, "column"), by_name, "column")
    arrays["threshold"][inner] = np.array(_field(splits, "threshold"), np.float64)
    arrays["n_values"][inner] = _field(splits, "values")
    for name, field in (("gap", "gaps"), ("fallback", "unseen")):
        branches = _field(splits, field)
        arrays[name][inner] = list(map(special.get, branches, branches))
    arrays["n_codes"][inner], codes, code_branches = _codes(
        _field(splits, "levels"), n_children[inner]
    )
    reasons = {reason: code for code, reason in enumerate(REASONS)}
    nodes = Nodes(
        **arrays,
        **_read_statistics(records, schema.n_classes),
        ids=np.array(_field(records, "id"), np.int32),
        codes=codes,
        code_branches=code_branches,
        reason=np.array(_looked_up(_field(records, "leaf"), reasons, "leaf reason"), np.uint8),
    )
    check_nodes(nodes, children, schema)
    return nodes


def _read_statistics(records: list[NodeRecord], n_classes: int) -> dict[str, Any]:
    lengths, flat = _ragged(_field(records, "estimate"), np.float64)
    require(not len(flat) or np.all(lengths == max(n_classes, 1)), "estimates are incomplete")
    estimates = flat.reshape(len(records), -1) if len(flat) else None
    if not n_classes:
        weight, mean, sse = (np.array(_field(records, name)) for name in ("weight", "mean", "sse"))
        return {"weight": weight, "stats": np.column_stack([mean, sse]), "estimates": estimates}
    lengths, counts = _ragged(_field(records, "counts"), np.float64)
    if n_classes <= _DENSE_CLASSES:
        require(np.all(lengths == n_classes), "a node lacks a count for each class")
        stats = counts.reshape(-1, n_classes)
    else:
        listed, labels = _ragged([labels or () for labels in _field(records, "classes")], np.int32)
        require(
            np.all(listed == lengths) and np.all(labels < n_classes), "counts and classes differ"
        )
        stats = np.zeros((len(records), n_classes))
        stats[np.repeat(np.arange(len(records)), lengths), labels] = counts
    return {"weight": class_totals(stats), "stats": stats, "estimates": estimates}


def _codes(levels: list[Any], n_children: Ints) -> tuple[Ints, Ints, Ints]:
    """How many codes each split lists, those codes in rising order, and their branches."""
    n_branches = np.fromiter(map(len, levels), np.int32, len(levels))
    require(np.all((n_branches == 0) | (n_branches == n_children)), "levels and children differ")
    lengths, codes = _ragged(list(chain.from_iterable(levels)), np.int32)
    owner = np.repeat(np.arange(len(levels)), n_branches)
    branch = np.repeat(np.arange(len(owner)) - starts_of(n_branches)[owner], lengths)
    owner = np.repeat(owner, lengths)
    order = np.lexsort((codes, owner))
    return np.bincount(owner, minlength=len(levels)), codes[order], branch[order].astype(np.int32)


def _field(records: list[NodeRecord], name: str) -> list[Any]:
    return list(map(attrgetter(name), records))


def _ragged(runs: list[Any], dtype: type) -> tuple[Ints, Any]:
    lengths = np.fromiter(map(len, runs), np.int32, len(runs))
    return lengths, np.fromiter(chain.from_iterable(runs), dtype, lengths.sum())


def _looked_up(names: Iterable[Any], codes: dict[Any, int], what: str) -> list[int]:
    try:
        return list(map(codes.__getitem__, names))
    except KeyError as error:
        raise Damaged(f"unknown {what} {error}") from None
