"""The candidate splits at a node of a saved tree."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import InputError
from treeprune.growing.algorithms import recipe_for
from treeprune.growing.candidates import Candidate, candidates
from treeprune.growing.presorted import Sample
from treeprune.growing.regrowth import unseen_as_gaps
from treeprune.pruning.evidence import required_rows
from treeprune.settings.options import GrowthOptions
from treeprune.settings.run import Settings
from treeprune.tree.arrivals import Arrivals
from treeprune.tree.model import Model, Node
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
    rows, shares = Arrivals(tree.nodes, train).at(node.index)
    sample = Sample(rows, shares * train.weights[rows], train.targets[rows])
    return NodeSplits(node, recipe.criterion, *candidates(unseen_as_gaps(train), recipe, sample))
