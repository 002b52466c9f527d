"""Compares new rows with training: each column's gaps and range, and the leaves' shares."""

from functools import cached_property
from math import log, sqrt

import numpy as np

from treeprune.data.profile import PROFILE_ROWS, sampled_rows
from treeprune.errors import InputError, notices
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints, Mask
from treeprune.support.figures import percent
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes

# A share has shifted if it has moved this far, and by more than chance, once in e to this power.
_LEAST_MOVE, _MEDIAN_MOVE, _SURPRISE = 0.1, 0.35, log(1e5)
# Analysts read this stability index as a shift.
_LEAF_SHIFT = 0.1
# Leaves are joined into about this many bins, so that small ones do not drown the index in noise.
_BINS = 20
# A column with no value in fewer rows than this may be a few rows' gaps.
_LEAST_EMPTY = 10
# Values this many times the training range beyond it are in another unit, however few.
_FAR = 5
# So many rows of a chunk are compared or, if it is wide, as many as have so many cells.
_SAMPLE_ROWS, _SAMPLE_CELLS, _LEAST_SAMPLE = 20_000, 1_000_000, 2_000


class Monitor:
    """Gathers what a table's rows are like, a chunk at a time."""

    def __init__(self, tree: Model) -> None:
        self._tree, self._columns = tree, tree.used_columns
        known = tree.training.profiles if tree.training else ()
        self._profiles = [known[at] for at in self._columns] if known else []
        self._rows, self._reached = 0, np.zeros(tree.n_nodes)
        self._has_values = np.zeros(len(self._columns), bool)
        # By column: gaps, values beyond the range and far beyond it, and those about the median.
        self._counts = np.zeros((5, len(self._columns)))

    def add(self, values: Floats, places: Ints, reached: Ints, weights: Floats | None) -> None:
        """Count some rows. `places` says where each column that the tree uses lies in `values`."""
        most = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // (len(places) or 1), _LEAST_SAMPLE))
        rows = sampled_rows(len(reached), most)
        sample = values[places[:, None], rows]
        self._rows += len(rows)
        if weights is not None or self._tree.schema.target.weight is None:
            self._reached += np.bincount(
                reached[rows], None if weights is None else weights[rows], len(self._reached)
            )
        gaps = np.isnan(sample).sum(axis=1)
        self._has_values |= gaps < len(rows)
        for at in np.flatnonzero(~self._has_values):
            self._has_values[at] = not np.isnan(values[places[at]]).all()
        if self._profiles:
            median = self._tree.spans[2, :, None]
            marks = *_outside(self._tree, sample), sample < median, sample > median
            self._counts += [gaps, *(mark.sum(axis=1) for mark in marks)]

    def report(self, source: str, strict: bool) -> None:
        """Refuse an empty column, and name any shifts or, if `strict`, refuse those too."""
        if not self._rows:
            return
        shifts = [shift for at in range(len(self._columns)) if (shift := self._shift(at, source))]
        if not shifts and (drift := self.drift()) is not None and drift >= _LEAF_SHIFT:
            shifts = [
                f"the rows fall into other leaves than in training (stability index {drift:.2f})"
            ]
        if shifts and strict:
            raise InputError(
                f"{source}: {'; '.join(shifts)}. Correct that, or leave out "
                f"{option('strict', True)}."
            )
        for shift in shifts:
            notices.warning(f"{source}: {shift}, so predictions may be wrong.")

    def drift(self) -> float | None:
        """Give the leaves' population stability index, less what chance gives once in 1,000."""
        nodes, total = self._tree.nodes, self._reached.sum()
        if not total:
            return None
        # A blended row counts in the leaves below where it stopped, by their shares.
        new = nodes.weight * nodes.sum_down(self._reached / np.where(nodes.weight, nodes.weight, 1))
        bins = _bins(nodes)
        trained, new = (
            np.bincount(bins, own[nodes.is_leaf]).astype(float) for own in (nodes.weight, new)
        )
        trained, new = trained[trained > 0] / nodes.weight[0], new[trained > 0] / total
        new = (new * self._rows + trained) / (self._rows + 1)  # so that no share is zero
        freedom = len(trained) - 1
        if not freedom:
            return 0.0
        # Wilson and Hilferty's approximation to that quantile of χ².
        quantile = freedom * (1 - 2 / (9 * freedom) + 3.09 * sqrt(2 / (9 * freedom))) ** 3
        chance = quantile * (1 / self._rows + 1 / self._trained_rows)
        return max(float((new - trained) @ np.log(new / trained)) - chance, 0.0)

    @cached_property
    def _trained_rows(self) -> float:
        return self._tree.training.rows if self._tree.training else self._tree.root.weight

    def _shift(self, at: int, source: str) -> str | None:
        column, rows = self._tree.schema.columns[self._columns[at]], self._rows
        is_empty = rows >= _LEAST_EMPTY and not self._has_values[at]
        if not self._profiles:  # the tree is too old to have them
            return f"{column.name} is empty" if is_empty else None
        profile, (gaps, beyond, far, below, above) = (
            self._profiles[at],
            self._counts[:, at].tolist(),
        )
        if is_empty and profile.gaps**rows < 1e-6:
            raise InputError(
                f"{source}: the column {column.name!r} is empty, but the tree uses it, and "
                f"training had it in {percent(1 - profile.gaps)} of its rows. Fill it, or grow a "
                "tree without it."
            )
        if self._has_moved(gaps, rows, profile.gaps):
            shares = f"{percent(gaps / rows)} of the rows, against {percent(profile.gaps)}"
            return f"{column.name} is missing in {shares} in training"
        if not (known := rows - gaps):
            return None
        is_beyond = beyond / known > profile.beyond and self._has_moved(
            beyond, known, profile.beyond
        )
        if column.kind == "category":
            return (
                f"{percent(beyond / known)} of {column.name} is new to the tree"
                if is_beyond
                else None
            )
        if is_beyond or (far / known > 0.5 and profile.low < profile.high):
            span = f"{column.text_of(profile.low)} to {column.text_of(profile.high)}"
            return f"{percent(beyond / known)} of {column.name} is beyond training's range, {span}"
        for side, count, share in (
            ("below", below, profile.below_median),
            ("above", above, profile.above_median),
        ):
            if count / known > share and self._has_moved(count, known, share, _MEDIAN_MOVE):
                median = f"training's median, {column.text_of(profile.median)}"
                return f"{percent(count / known)} of {column.name} is {side} {median}"
        return None

    def _has_moved(
        self, count: float, rows: float, share: float, least: float = _LEAST_MOVE
    ) -> bool:
        """Test a share against training's, which is itself an estimate, by the likelihood ratio."""
        if abs(count / max(rows, 1) - share) < least or not rows:
            return False
        trained = min(self._trained_rows, PROFILE_ROWS)
        pooled = (count + share * trained) / (rows + trained)
        cells = (
            (count, rows * pooled), (rows - count, rows * (1 - pooled)),
            (share * trained, trained * pooled), ((1 - share) * trained, trained * (1 - pooled)),
        )  # fmt: skip
        return sum(seen * log(seen / expected) for seen, expected in cells if seen > 0) > _SURPRISE


def may_show_shift(tree: Model, values: Floats, places: Ints) -> bool:
    """Tell whether rows are worth comparing. One can show a shift only by a value far out."""
    if values.shape[1] != 1:
        return True
    return bool(tree.spans.size and _outside(tree, values[places])[1].any())


@np.errstate(over="ignore")
def _outside(tree: Model, used: Floats) -> tuple[Mask, Mask]:
    """Mark the used columns' values that are beyond training's range, and far beyond it."""
    low, high = tree.spans[0, :, None], tree.spans[1, :, None]
    distance = np.maximum(low - used, used - high)
    return distance > 0, distance / _FAR > high - low


def _bins(nodes: Nodes) -> Ints:
    """Give each leaf its own bin or, of many, join neighbours into bins of even weight."""
    if nodes.n_leaves <= _BINS:
        return np.arange(nodes.n_leaves)
    passed = np.cumsum(nodes.weight) - nodes.weight
    elder = passed - passed[nodes.first_child[np.maximum(nodes.parent, 0)]]
    elder[0] = 0
    middles = (nodes.sum_down(elder) + nodes.weight / 2)[nodes.is_leaf]
    return np.minimum(middles / nodes.weight[0] * _BINS, _BINS - 1).astype(np.int64)
