"""Moves thresholds to numbers that are easier to read."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import ceil, floor, log10

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Column
from treeprune.reading.numbers import INFINITY
from treeprune.support.arrays import Floats, Ints, Mask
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
    everywhere = np.ones(tree.n_nodes, bool)
    return tree.with_nodes(_moved(tree, data, everywhere, lambda _: slice(None), share=0))


def rounded(tree: Model, data: Dataset, chosen: Mask) -> Nodes:
    """Round these nodes' thresholds, although a few rows change sides. The counts go stale."""
    arrivals = Arrivals(tree.nodes, data)
    return _moved(tree, data, chosen, lambda index: arrivals.at(index)[0], ROUNDING_SHARE)


def _moved(
    tree: Model, data: Dataset, chosen: Mask, rows_at: Callable[[int], Ints | slice], share: float
) -> Nodes:
    nodes, thresholds = tree.nodes, tree.nodes.threshold.copy()
    for index in np.flatnonzero(chosen & (thresholds < ANY_VALUE)).tolist():
        at, threshold = nodes.column[index], float(thresholds[index])
        column, values = tree.schema.columns[at], data.values[at, rows_at(index)]
        left, right = values[values <= threshold], values[values > threshold]
        if column.cut is None and len(left) and len(right):
            spare = int(share * min(len(left), len(right)))
            low, high = -_ranked(-left, spare), _ranked(right, spare)
            thresholds[index] = roundest(threshold, low, high, column)
    return nodes.replace(threshold=thresholds)


def _ranked(values: Floats, rank: int) -> float:
    return float(np.partition(values, rank)[rank])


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
