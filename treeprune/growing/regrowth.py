"""Grows a tree below splits that are given."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.growing.algorithms import grow
from treeprune.reading.levels import UNSEEN
from treeprune.support.arrays import Mask
from treeprune.tree.arrivals import Arrivals
from treeprune.tree.builder import counted, grafted
from treeprune.tree.model import Model


def regrown(tree: Model, data: Dataset, kept: Mask, tips: Mask | None = None) -> Model:
    """Keep these splits, and grow by the tree's recipe from the nodes that they lead to.

    The ancestors of a kept split must be kept too. Given `tips`, only those nodes grow.
    """
    chosen = tree.nodes.ids if tips is None else tree.nodes.ids[tips]
    tree = counted(tree, tree.nodes.collapse(~kept, "manual"), data)
    nodes, recipe, arrivals = tree.nodes, tree.recipe, Arrivals(tree.nodes, data)
    if recipe.max_leaves is not None:
        recipe = structs.replace(recipe, max_leaves=max(recipe.max_leaves - tree.n_leaves + 1, 1))
    subtrees, grows = {}, nodes.is_leaf & (nodes.weight > 0) & np.isin(nodes.ids, chosen)
    for index in np.flatnonzero(grows).tolist():
        own = recipe
        if recipe.max_depth is not None:
            room = max(recipe.max_depth - int(nodes.depth[index]), 0)
            own = structs.replace(recipe, max_depth=room)
        subtrees[index] = grow(unseen_as_gaps(arrivals.dataset(index)), own).nodes
    return counted(tree, grafted(nodes, subtrees), data)


def unseen_as_gaps(data: Dataset) -> Dataset:
    """Blank the categories that the schema lacks, which a refit brings and growth cannot rate."""
    values = data.values
    for at, column in enumerate(data.schema.columns):
        if column.kind == "category" and (is_unseen := values[at] == UNSEEN).any():
            values = values.copy() if values is data.values else values
            values[at, is_unseen] = np.nan
    return data if values is data.values else replace(data, values=values)
