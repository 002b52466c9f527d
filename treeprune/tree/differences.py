"""What differs between two trees, found by walking them side by side from their roots."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.tree.splits import Split, paired_branches

# Outputs this close, relative to their size, differ only by rounding.
_ROUNDING = 1e-9


class SplitChange(NamedTuple):
    """A split that one tree lacks, or that cuts the same column elsewhere. Nodes are indices."""

    change: Literal["added", "removed", "moved"]
    old: int | None
    new: int | None


class LeafChange(NamedTuple):
    """A place that is a leaf in both trees, and how far its outputs moved."""

    old: int
    new: int
    shift: float


@dataclass(frozen=True)
class Differences:
    old: Model
    new: Model
    # From the root down.
    splits: list[SplitChange] = field(default_factory=list)
    # Those that moved most come first, each counting by its rows.
    leaves: list[LeafChange] = field(default_factory=list)


def differences(old: Model, new: Model) -> Differences:
    found, leaves = Differences(old, new), []
    old_splits, new_splits = old.splits(), new.splits()
    waiting: deque[tuple[int | None, int | None]] = deque([(0, 0)])
    while waiting:
        was, now = waiting.popleft()
        before = None if was is None else old_splits.get(was)
        after = None if now is None else new_splits.get(now)
        pairs = paired_branches(before, after) if before and after else []
        if before and after and pairs:
            if not _is_same(before, after, pairs):
                found.splits.append(SplitChange("moved", was, now))
            waiting += [(before.children[a], after.children[b]) for a, b in pairs]
        elif not (before or after or was is None or now is None):
            leaves.append((was, now))
        if before:
            if not pairs:
                found.splits.append(SplitChange("removed", was, None))
            waiting += [(child, None) for child in _unpaired(before, {a for a, _ in pairs})]
        if after:
            if not pairs:
                found.splits.append(SplitChange("added", None, now))
            waiting += [(None, child) for child in _unpaired(after, {b for _, b in pairs})]
    found.leaves.extend(_leaf_changes(old, new, *np.array(leaves, np.int64).reshape(-1, 2).T))
    return found


def _unpaired(split: Split, paired: set[int]) -> list[int]:
    return [child for branch, child in enumerate(split.children) if branch not in paired]


def _is_same(old: Split, new: Split, pairs: list[tuple[int, int]]) -> bool:
    """Tell whether two splits of a column send its values, and any gaps, the same way."""
    becomes = dict(pairs) | {SHARED: SHARED}
    if (old.saw_gaps or new.saw_gaps) and becomes.get(old.gap_branch) != new.gap_branch:
        return False
    return old.threshold == new.threshold and (
        {frozenset(names) for names in old.categories if names}
        == {frozenset(names) for names in new.categories if names}
    )


def _leaf_changes(old: Model, new: Model, was: Ints, now: Ints) -> list[LeafChange]:
    pieces = (
        shifts(old, new, old.outcome.outputs_at(was[own]), new.outcome.outputs_at(now[own]))
        for own in new.outcome.batches(np.arange(len(now)))
    )
    shift = np.concatenate(list(pieces))
    decided = are_other(old, new, old.outcome.decisions[was], new.outcome.decisions[now])
    changed = np.flatnonzero((shift > 0) | decided)
    changed = changed[np.argsort(-(shift * new.nodes.weight[now])[changed], kind="stable")]
    return list(map(LeafChange, *(own[changed].tolist() for own in (was, now, shift))))


def shifts(old: Model, new: Model, before: Floats, after: Floats) -> Floats:
    """Measure the largest change in each row of outputs. Classes are matched by name."""
    if old.schema.target.classes != new.schema.target.classes:
        classes = sorted({*old.schema.target.classes, *new.schema.target.classes})
        before, after = _by_class(old, before, classes), _by_class(new, after, classes)
    change = abs(after - before)
    change[change <= _ROUNDING * np.maximum(abs(before), abs(after))] = 0
    return np.asarray(change.max(axis=1, initial=0))


def _by_class(tree: Model, outputs: Floats, classes: list[str]) -> Floats:
    widened = np.zeros((len(outputs), len(classes)))
    widened[:, np.searchsorted(np.array(classes, object), tree.schema.target.classes)] = outputs
    return widened


def are_other(old: Model, new: Model, before: Floats, after: Floats) -> Mask:
    """Mark the decisions that differ: another class, or another number."""
    if not old.schema.n_classes:
        return shifts(old, new, before[:, None], after[:, None]) > 0
    return np.array(old.outcome.named(before), object) != np.array(new.outcome.named(after), object)


@dataclass(frozen=True)
class Segment:
    """The rows that end at one node of the old tree and one of the new, given by index."""

    old: int
    new: int
    rows: int
    # The rows whose prediction changed, and the mean change in outputs over all of them.
    changed: int
    shift: float


@dataclass(frozen=True)
class RowChanges:
    rows: int
    # Those in which anything changed, with the largest total change first.
    segments: list[Segment]

    @property
    def changed(self) -> int:
        return sum(segment.changed for segment in self.segments)

    @property
    def shift(self) -> float:
        return sum(segment.shift * segment.rows for segment in self.segments) / (self.rows or 1)
