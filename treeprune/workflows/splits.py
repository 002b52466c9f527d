"""The candidate splits at a node of a saved tree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import InputError
from treeprune.growing.algorithms import recipe_for
from treeprune.growing.candidates import Candidate, candidates
from treeprune.growing.presorted import Sample
from treeprune.pruning.evidence import required_rows
from treeprune.settings.options import GrowthOptions
from treeprune.settings.run import Settings
from treeprune.tree.model import Model, Node
from treeprune.tree.routing import route
from treeprune.workflows.parts import Parts


@dataclass(frozen=True)
class NodeSplits:
    node: Node
    criterion: str
    impurity: float
    candidates: list[Candidate]


def splits(tree: Model, settings: Settings, in_memory: Mapping[Part, Dataset]) -> NodeSplits:
    node = tree.root if settings.node is None else tree.node(settings.node)
    if not node.weight:
        raise InputError(f"No training row reaches node {node.id}, so it has no splits to rate.")
    recipe = tree.recipe
    if criterion := settings.growth.criterion:
        recipe_for(GrowthOptions(algorithm=recipe.algorithm, criterion=criterion), tree.task)
        recipe = structs.replace(recipe, criterion=criterion)
    train = required_rows(
        Parts(tree, settings.tables, settings.reading, in_memory), Part.TRAIN, "splits"
    )
    stopped = tree.collapse(tree.nodes.ids == node.id, "manual")
    weights = np.zeros(len(train))
    for pieces in route(stopped.nodes, train.values):
        here = pieces.leaves == stopped.node(node.id).index
        weights[pieces.rows[here]] = pieces.shares[here] * train.weights[pieces.rows[here]]
    rows = np.flatnonzero(weights)
    sample = Sample(rows, weights[rows], train.targets[rows])
    return NodeSplits(node, recipe.criterion, *candidates(train, recipe, sample))
