"""Moves thresholds to numbers that are easier to read."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import ceil, floor, log10

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Column
from treeprune.reading.numbers import INFINITY
from treeprune.support.arrays import Floats, Mask
from treeprune.tree.arrivals import Arrivals
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, Nodes

# Rounding may send the other way this share of the rows in a split's smaller branch.
ROUNDING_SHARE = 0.05
# In seconds: a day, an hour, a quarter of one, a minute and a second.
_CLOCK_STEPS = (86_400, 3_600, 900, 60, 1)


def readable(tree: Model, data: Dataset) -> Model:
    """Give each split the shortest threshold that parts all the rows in the same way.

    A node's own rows leave more room, but moving a cut that far costs accuracy on new rows.
    """
    ordered = {at: np.sort(data.values[at]) for at in tree.used_columns}
    everywhere, columns = np.ones(tree.n_nodes, bool), tree.nodes.column
    return tree.with_nodes(_moved(tree, everywhere, lambda index: ordered[columns[index]], share=0))


def rounded(tree: Model, data: Dataset, chosen: Mask) -> Nodes:
    """Round these nodes' thresholds, although a few rows change sides. The counts go stale."""
    arrivals = Arrivals(tree.nodes, data)

    def values_at(index: int) -> Floats:
        return np.sort(data.values[tree.nodes.column[index], arrivals.at(index)[0]])

    return _moved(tree, chosen, values_at, ROUNDING_SHARE)


def _moved(tree: Model, chosen: Mask, values_at: Callable[[int], Floats], share: float) -> Nodes:
    """Move thresholds past this share of a side's values, which come sorted with gaps last."""
    nodes, thresholds = tree.nodes, tree.nodes.threshold.copy()
    for index in np.flatnonzero(chosen & (thresholds < ANY_VALUE)).tolist():
        column, threshold = tree.schema.columns[nodes.column[index]], float(thresholds[index])
        values = values_at(index)
        left, known = values.searchsorted([threshold, np.inf], "right").tolist()
        if column.cut is None and 0 < left < known:
            spare = int(share * min(left, known - left))
            low, high = values[[left - 1 - spare, left + spare]].tolist()
            thresholds[index] = roundest(threshold, low, high, column)
    return nodes.replace(threshold=thresholds)


def roundest(near: float, low: float, high: float, column: Column) -> float:
    """Find the roundest number from `low` to just below `high`; of equals, the nearest."""
    if max(-low, high) >= INFINITY:
        return near
    for step in _steps(max(abs(low), abs(high)), column):
        multiple = Fraction(near) / step
        either_side = (float(step * whole(multiple)) for whole in (floor, ceil))
        if fitting := [number for number in either_side if low <= number < high]:
            return min(fitting, key=lambda number: abs(number - near))
    return near


def _steps(size: float, column: Column) -> Iterator[Fraction]:
    """Yield the units to round to, from the coarsest on."""
    largest = floor(log10(size)) + 1
    if column.kind != "number":
        yield from map(Fraction, _CLOCK_STEPS)
        largest = min(largest, 0)
    for power in range(largest, largest - 17, -1):
        yield Fraction(10) ** power
        yield Fraction(10) ** power / 2
