"""Changes a tree as a person asks, and counts its training rows again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import InputError, notices, quiet
from treeprune.growing.given_splits import given_split
from treeprune.growing.regrowth import regrown
from treeprune.pruning.chain import apply_chain
from treeprune.pruning.evidence import Evidence, required_rows
from treeprune.settings.config import make_settings
from treeprune.settings.edits import Edit
from treeprune.settings.methods import METHODS
from treeprune.settings.options import PruningOptions
from treeprune.settings.run import Settings
from treeprune.support import text
from treeprune.support.advice import option
from treeprune.support.arrays import Mask
from treeprune.tree.arrivals import Arrivals
from treeprune.tree.builder import counted, with_split, without_idle_splits
from treeprune.tree.history import Step
from treeprune.tree.model import Model
from treeprune.tree.nodes import Nodes
from treeprune.tree.questions import read_question
from treeprune.tree.routing import descend
from treeprune.tree.scores import Summary
from treeprune.tree.splits import paired_branches
from treeprune.tree.thresholds import rounded
from treeprune.workflows.finishing import finished
from treeprune.workflows.parts import Parts
from treeprune.workflows.runs import Run


@dataclass(frozen=True, kw_only=True)
class Edited(Run):
    """A tree before and after some edits."""

    # The training rows, and how many of them now end at another node.
    rows: int
    moved_rows: int

    @cached_property
    def before(self) -> Summary:
        return self.parts.summary(self.original)

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.tree.edits[len(self.original.edits) :]


def edit(original: Model, settings: Settings, in_memory: Mapping[Part, Dataset]) -> Edited:
    edits = _edits(settings)
    parts = Parts(original, settings.tables, settings.reading, in_memory)
    train, tree = required_rows(parts, Part.TRAIN, "edit"), original
    for number, own in enumerate(edits, 1):
        try:
            tree = _applied(tree, own, train, parts)
        except InputError as error:
            if len(edits) == 1:
                raise
            raise InputError(f"Edit {number} of {len(edits)}: {error}") from None
    tree = finished(tree, original)
    before, after = (own.nodes.ids[descend(own.nodes, train.values)] for own in (original, tree))
    moved = int(np.count_nonzero(before != after))
    return Edited(
        original, tree, [], parts.for_tree(tree), tree.recipe.loss,
        rows=len(train), moved_rows=moved,
    )  # fmt: skip


def _edits(settings: Settings) -> list[Edit]:
    """List a config's edits, and then any that the flags give."""
    last = Edit(settings.node, settings.split, settings.regrow, settings.round)
    if not last.does_nothing:
        return [*settings.edits, last]
    if not settings.edits or "node" in settings.explicit:
        raise InputError(
            f"Say what to change: {option('split', 'Age <= 16')}, {option('regrow', True)} or "
            f"{option('round', True)}. To cut a node, prune with {option('nodes')}."
        )
    return list(settings.edits)


def _applied(tree: Model, edit: Edit, train: Dataset, parts: Parts) -> Model:
    node = tree.root if edit.node is None else tree.node(edit.node)
    if not node.weight:
        raise InputError(f"No training row reaches node {node.id}. Edit a node above it.")
    # Nothing above a node changes, so it keeps its index.
    if edit.split is not None:
        tree = _with_split(tree, node.index, edit.split, train, edit.regrow)
    if edit.regrow:
        tree = _regrown(tree, node.index, train, parts)
    if edit.round:
        chosen = _subtree(tree, node.index) & ~np.isin(tree.nodes.ids, tree.fixed)
        tree = _rebuilt(tree, rounded(tree, train, chosen), node.index, train)
    return replace(tree, edits=(*tree.edits, structs.replace(edit, node=node.id)))


def _with_split(tree: Model, index: int, written: str, train: Dataset, regrows: bool) -> Model:
    """Set a node's split. What lies below stays only if the column is the same."""
    node = tree.node(int(tree.nodes.ids[index]))
    question = read_question(written, tree.schema, train.values)
    try:
        split, stump = given_split(tree, question, Arrivals(tree.nodes, train).dataset(index))
    except InputError as error:
        raise InputError(f"Node {node.id}: {error}") from None
    kept = {}
    if (old := node.split) and old.column_index == split.column_index:
        kept = {new: old.children[was] for was, new in paired_branches(old, split)}
    elif old and not regrows and not all(child.is_leaf for child in node.children):
        notices.info(
            f"The splits below node {node.id} went with its old one. {option('regrow', True)} "
            "grows new ones."
        )
    tree = _rebuilt(tree, with_split(tree.nodes, index, stump, kept), index, train)
    return replace(tree, fixed=tuple(sorted({*tree.fixed, node.id})))


def _rebuilt(tree: Model, nodes: Nodes, index: int, train: Dataset) -> Model:
    """Count the rows in splits that were changed from this index down."""
    tree = counted(tree, nodes, train)
    if len(trimmed := without_idle_splits(tree.nodes, index)) < tree.n_nodes:
        tree = counted(tree, trimmed, train)
    splits = tree.nodes.ids[~tree.nodes.is_leaf]
    if lost := np.setdiff1d(nodes.ids[~nodes.is_leaf], splits).tolist():
        notices.warning(
            f"Removed {text.counted(len(lost), 'split')} that no longer parted any rows, at "
            f"node {text.listing(lost)}."
        )
    # The id of a node that has gone may be given out again.
    return replace(tree, fixed=tuple(np.intersect1d(tree.fixed, splits).astype(int).tolist()))


def _regrown(tree: Model, index: int, train: Dataset, parts: Parts) -> Model:
    """Grow and prune again all from this index down, but for the splits that were set by hand."""
    nodes, inside = tree.nodes, _subtree(tree, index)
    kept = (tree.protected | ~inside) & ~nodes.is_leaf
    tips = inside & ~kept
    fixed = tuple(np.intersect1d(tree.fixed, nodes.ids[kept]).astype(int).tolist())
    least_leaves = tree.collapse(~kept, "manual").n_leaves
    # While the new growth is pruned, all that is kept counts as fixed.
    new = replace(regrown(tree, train, kept, tips), fixed=tuple(nodes.ids[kept].tolist()))
    for step in _own_pruning(tree):
        options = _options_of(step, least_leaves)
        with quiet():
            new = apply_chain(new, [step.method], Evidence(options, parts, None, 0))[0]
    if new.n_leaves == least_leaves:
        notices.info(f"The tree's settings and pruning add no split below node {nodes.ids[index]}.")
    return replace(new, fixed=fixed, steps=tree.steps)


def _own_pruning(tree: Model) -> list[Step]:
    """List the steps that sized the tree. Those that named nodes say nothing of new ones."""
    steps = [s for s in tree.steps if s.method != "manual" and not METHODS[s.method].keeps_shape]
    if (most := tree.recipe.max_leaves) is not None:
        steps.insert(0, Step("budget", 0, 0, {"max_leaves": most, "loss": tree.recipe.loss}))
    return steps


def _options_of(step: Step, least_leaves: int) -> PruningOptions:
    """Give the settings that a step used or chose, with room for the leaves that must stay."""
    known = PruningOptions.__struct_fields__
    options = make_settings(**{k: v for k, v in step.settings.items() if k in known}).pruning
    if options.max_leaves is None:
        return options
    return structs.replace(options, max_leaves=max(options.max_leaves, least_leaves))


def _subtree(tree: Model, index: int) -> Mask:
    return tree.nodes.sum_down(np.arange(tree.n_nodes) == index) > 0
