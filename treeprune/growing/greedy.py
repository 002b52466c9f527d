"""Grows a tree on each of some subsets of the rows, which share one sort."""

from collections.abc import Iterator
from functools import partial

from treeprune.data.dataset import Dataset
from treeprune.growing.engine import grow_trees
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter, splitter_for
from treeprune.support import threads
from treeprune.support.arrays import Ints
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes

# Trees of this many cells each get a thread. Smaller ones are grown in batches, and larger ones
# have enough work in each level to share.
_MIDDLING = range(500_000, 4_000_000)
# A second set of sorted lists with more cells than this costs more in memory than it saves in time.
_MOST_KEPT = 20_000_000


def grow_each(data: Dataset, recipe: Recipe, subsets: list[Ints]) -> Iterator[Model]:
    table = Presorted(data, keeps=len(subsets) > 1 and data.values.size <= _MOST_KEPT)
    new_splitter = partial(splitter_for, table, recipe)
    cells = len(data) * (len(data.values) + data.schema.n_classes)

    def alone(rows: Ints, splitter: Splitter) -> Nodes:
        return next(grow_trees([Sample.of(data, rows)], splitter))

    if len(subsets) == 1 or cells < _MIDDLING.start:
        trees = grow_trees([Sample.of(data, rows) for rows in subsets], new_splitter())
    elif cells in _MIDDLING:
        table.sorted_lists()
        trees = threads.in_waves(lambda rows: alone(rows, new_splitter()), subsets)
    else:
        trees = map(partial(alone, splitter=new_splitter()), subsets)
    return (Model(data.schema, nodes, recipe) for nodes in trees)
