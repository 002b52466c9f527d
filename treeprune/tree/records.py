"""Nodes as the records of the tree file, and back. Both ways work a field at a time, for speed."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from treeprune.data.schema import Schema
from treeprune.errors import Damaged
from treeprune.limits import MAX_COUNTS, MAX_MAGNITUDE, MAX_NODES
from treeprune.outcomes import OUTCOMES
from treeprune.support.arrays import Floats, Ints, Mask, as_runs, from_runs, starts_of
from treeprune.tree.checks import check_nodes
from treeprune.tree.model import Model
from treeprune.tree.nodes import NO_GAPS, SHARED, Nodes, blank_splits, leaf_reasons
from treeprune.tree.splits import branch_codes

Index = Annotated[int, Meta(ge=0, lt=2**31)]
Weight = Annotated[float, Meta(ge=0, le=1e300)]
Branch = Index | Literal["shared"]

_BATCH = 50_000


class NodeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A node. The list is breadth first: the root, its children in order, then theirs."""

    id: Index
    # Classification: the training weight of each class, or of each of `classes`.
    counts: tuple[Weight, ...] = ()
    classes: tuple[Index, ...] | None = None
    # Regression.
    weight: Weight = 0.0
    mean: float = 0.0
    sse: Annotated[float, Meta(ge=0)] = 0.0
    # Quantiles, beside the weight.
    value: float = 0.0
    loss: Weight = 0.0
    # Counts and survival, beside the weight.
    events: Weight = 0.0
    exposure: Weight = 0.0
    deviance: Weight = 0.0
    # A survival leaf's times, and the weight that had its event or was censored at each.
    times: tuple[Weight, ...] = ()
    ended: tuple[Weight, ...] = ()
    censored: tuple[Weight, ...] = ()
    estimate: tuple[float, ...] = ()
    p_value: Annotated[float, Meta(ge=0, le=1)] | None = None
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
            **tree.outcome.fields(slice(start, start + _BATCH)),
            "estimate": [] if part.estimates is None else part.estimates.tolist(),
            "p_value": [] if (p := part.p_values) is None else _replaced(p, (np.isnan(p), None)),
            "leaf": part.reason_names(),
            "column": names[part.column].tolist(),
            "threshold": _replaced(part.threshold, (np.isnan(part.threshold), None)),
            "levels": branch_codes(part),
            "children": as_runs(children, part.n_children),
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


def _replaced(values: Floats | Ints, *replacements: tuple[Mask, object]) -> list[Any]:
    objects = values.astype(object)
    for where, replacement in replacements:
        objects[where] = replacement
    return list(objects)


def from_records(records: list[NodeRecord], schema: Schema) -> Nodes:
    Damaged.unless(0 < len(records) <= MAX_NODES, f"it must have from 1 to {MAX_NODES:,} nodes")
    Damaged.unless(
        len(records) * schema.n_classes <= MAX_COUNTS, f"it has over {MAX_COUNTS:,} class counts"
    )
    n_children, children = from_runs(_field(records, "children"), np.int32)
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
    reasons = {reason: code for code, reason in enumerate(leaf_reasons())}
    kind, field_of = OUTCOMES[schema.task], partial(_field, records)
    weight, stats = kind.from_fields(schema.target, field_of)
    nodes = Nodes(
        **arrays,
        weight=weight,
        stats=stats,
        follow_up=kind.follow_up_from(field_of),
        estimates=_estimates(_field(records, "estimate"), schema.n_classes or 1),
        p_values=_p_values(_field(records, "p_value")),
        ids=np.array(_field(records, "id"), np.int32),
        codes=codes,
        code_branches=code_branches,
        reason=np.array(_looked_up(_field(records, "leaf"), reasons, "leaf reason"), np.uint8),
    )
    check_nodes(nodes, children, schema)
    return nodes


def _estimates(runs: list[Any], width: int) -> Floats | None:
    lengths, flat = from_runs(runs, np.float64)
    if not len(flat):
        return None
    Damaged.unless(np.all(lengths == width), "estimates are incomplete")
    Damaged.unless(np.all(abs(flat) <= 10 * MAX_MAGNITUDE), "an estimate is impossible")
    return flat.reshape(-1, width)


def _p_values(written: list[float | None]) -> Floats | None:
    return None if written.count(None) == len(written) else np.array(written, np.float64)


def _codes(levels: list[Any], n_children: Ints) -> tuple[Ints, Ints, Ints]:
    """Read how many codes each split lists, those codes in rising order, and their branches."""
    n_branches = np.fromiter(map(len, levels), np.int32, len(levels))
    Damaged.unless(
        np.all((n_branches == 0) | (n_branches == n_children)), "levels and children differ"
    )
    lengths, codes = from_runs(list(chain.from_iterable(levels)), np.int32)
    owner = np.repeat(np.arange(len(levels)), n_branches)
    branch = np.repeat(np.arange(len(owner)) - starts_of(n_branches)[owner], lengths)
    owner = np.repeat(owner, lengths)
    order = np.lexsort((codes, owner))
    return np.bincount(owner, minlength=len(levels)), codes[order], branch[order].astype(np.int32)


def _field(records: list[NodeRecord], name: str) -> list[Any]:
    return list(map(attrgetter(name), records))


def _looked_up(names: Iterable[Any], codes: dict[Any, int], what: str) -> list[int]:
    try:
        return list(map(codes.__getitem__, names))
    except KeyError as error:
        raise Damaged(f"unknown {what} {error}") from None
