"""Making new rows, each a mix of a real row and a neighbour.

Neighbours lie close in a random tree's order of leaves. That needs no distances, so it suits
any mix of columns and any size of table. Every value is copied from a real row.
"""

from collections.abc import Iterable

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.nodes import Nodes
from treeprune.tree.routing import descend

# A neighbour is at most this many places away.
_REACH = 6


def mixed_rows(
    data: Dataset, trees: Iterable[Nodes], count: int, swap_chance: float,
    random: np.random.Generator,
) -> Floats:  # fmt: skip
    """Mix `count` rows, as columns by rows. Real rows take part in proportion to their weight."""
    order = np.concatenate([_in_leaf_order(nodes, data.values, random) for nodes in trees])
    place = by_weight(data.weights[order], count, random)
    distance = random.integers(min(_REACH, len(data) // 2), size=count) + 1
    offset = distance * random.choice((-1, 1), count)
    outside = (place + offset) // len(data) != place // len(data)
    rows, neighbours = order[place], order[place + np.where(outside, -offset, offset)]
    mixed = np.empty((len(data.values), count))
    streams = random.spawn(len(mixed))

    def mix(first: int, stop: int) -> None:
        for column in range(first, stop):
            swapped = streams[column].random(count, np.float32) < swap_chance
            mixed[column] = data.values[column][rows + swapped * (neighbours - rows)]

    threads.in_blocks(mix, len(mixed), mixed.size)
    return mixed


def by_weight(weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """Draw so many places, one from each equal share of the weight."""
    reached = np.cumsum(weights)
    marks = (np.arange(count) + random.random(count)) * (reached[-1] / count)
    return np.searchsorted(reached[:-1], marks)


def _in_leaf_order(nodes: Nodes, values: Floats, random: np.random.Generator) -> Ints:
    passed = np.zeros(len(nodes))
    passed[2::2] = nodes.sum_up(nodes.is_leaf)[1::2]  # a right child follows its sibling's leaves
    position = nodes.sum_down(passed)[descend(nodes, values)]
    return np.argsort(position + random.random(len(position)))
