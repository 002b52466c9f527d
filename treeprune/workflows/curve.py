"""Size against error along a grown tree's cost-complexity path, for the report."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import quiet
from treeprune.pruning import ccp
from treeprune.pruning.evidence import Evidence
from treeprune.settings.fields import Loss
from treeprune.settings.run import Settings
from treeprune.support.arrays import Floats, Ints
from treeprune.support.figures import short_between
from treeprune.tree.model import Model
from treeprune.tree.path import Path
from treeprune.tree.routing import descend
from treeprune.tree.scores import losses_on, row_losses
from treeprune.tree.subtrees import ROUNDING, breakpoints, link_strengths, path_sums
from treeprune.workflows.runs import Run

MOST_SIZES = 200
# In place of an alpha, as even 0 cuts the splits that save nothing.
UNPRUNED = -np.inf


@dataclass(frozen=True)
class Curve:
    """Some trees of the path, from the root to the grown tree. Errors are per unit of weight."""

    # What the path minimises, and what the errors measure.
    loss: Loss
    # The alpha at which each node of the grown tree is cut.
    strength: Floats
    # A short number that gives each tree, or UNPRUNED.
    alphas: list[float]
    leaves: Ints
    errors: dict[Part, Floats]
    # Those of the tree that the run made, which need not be on the path.
    own_errors: dict[Part, float]
    # The place of the size nearest to that of the run's tree, and whether it is that very tree.
    nearest: int
    has_own: bool
    # The rows that any folds held out.
    cross_validated_rows: int

    def first_sizes(self) -> Ints:
        """Find, for each node, the first of these trees in which it is split."""
        return np.searchsorted(-np.array(self.alphas) * ROUNDING, -self.strength, "right")


def curve(run: Run, settings: Settings) -> Curve:
    tree, loss = run.original, run.loss
    strength = link_strengths(tree, loss)
    steps = breakpoints(strength)
    has_idle_splits = bool(np.any(strength[~tree.nodes.is_leaf] <= 0))
    if has_idle_splits:
        steps = np.append(UNPRUNED, steps)
    leaves = path_sums(tree.nodes, strength, np.ones(tree.n_nodes), steps).astype(np.int64)
    shown = _spaced(leaves, run.tree.n_leaves)
    errors, own = {}, {}
    with quiet():  # the run has said all there is to say
        for name, data in _rows(run):
            errors[name] = _errors(tree, strength, steps[shown], data, loss)
            own[name] = _error(run.tree, data, loss)
        if path := _cross_validated(run, settings, wanted=len(errors) == 1):
            # The grown tree takes the figure of alpha 0, since only idle splits tell them apart.
            errors[Part.CROSS_VALIDATED] = path.held_out[np.maximum(shown - has_idle_splits, 0)]
    # An alpha stays clear of the next step, and near its own.
    ends = np.minimum(np.append(steps[1:], np.inf) / ROUNDING**2, 2 * steps)
    sizes = leaves[shown][::-1]
    alphas = [short_between(steps[at], ends[at]) for at in shown[:0:-1]] + [UNPRUNED]
    nearest = int(np.argmin(abs(sizes - run.tree.n_leaves)))
    return Curve(
        loss,
        strength,
        alphas,
        leaves=sizes,
        errors={name: values[::-1] for name, values in errors.items()},
        own_errors=own,
        nearest=nearest,
        has_own=_are_alike(_pruned(tree, strength, alphas[nearest]), run.tree),
        cross_validated_rows=path.rows if path else 0,
    )


def _pruned(tree: Model, strength: Floats, alpha: float) -> Model:
    return tree.collapse(strength <= alpha * ROUNDING, "ccp")


def _are_alike(one: Model, other: Model) -> bool:
    """Compare the predictions too, which raising, shrinking and a new cut-off change."""
    return (
        one.schema.target == other.schema.target
        and np.array_equal(one.nodes.ids, other.nodes.ids)
        and np.allclose(one.outcome.outputs, other.outcome.outputs, rtol=1e-12, atol=0)
    )


def _spaced(leaves: Ints, own: int) -> Ints:
    """Pick steps to show: all the small trees, ever fewer large ones, and the run's own size."""
    if len(leaves) <= MOST_SIZES:
        return np.arange(len(leaves))
    sizes = np.append(np.geomspace(1, leaves[0], MOST_SIZES - 1), own)
    return np.unique(np.searchsorted(-leaves, -sizes - 0.5))


def _rows(run: Run) -> Iterator[tuple[Part, Dataset | None]]:
    """Yield each part's rows. None stands for the nodes' own statistics, where they do."""
    shares_rows = run.original.recipe.missing == "fractional"
    yield Part.TRAIN, run.parts.find(Part.TRAIN) if shares_rows else None
    for part in (Part.VALIDATION, Part.TEST):
        if (data := run.parts.find(part)) is not None and data.weights.any():
            yield part, data


def _errors(
    tree: Model, strength: Floats, alphas: Floats, data: Dataset | None, loss: Loss
) -> Floats:
    nodes = tree.nodes
    if data is None:
        return path_sums(nodes, strength, _node_losses(tree, loss), alphas) / nodes.weight[0]
    # A row that is shared among branches gets a blend, whose loss is no sum over leaves.
    is_whole = nodes.is_leaf[descend(nodes, data.values)]
    whole, shared = data.take(np.flatnonzero(is_whole)), data.take(np.flatnonzero(~is_whole))
    totals = path_sums(nodes, strength, losses_on(tree, whole, loss).loss, alphas)
    if len(shared):
        prunings = (_pruned(tree, strength, alpha) for alpha in alphas)
        totals += [row_losses(pruned, shared, loss).sum() for pruned in prunings]
    return totals / data.weights.sum()


def _error(tree: Model, data: Dataset | None, loss: Loss) -> float:
    if data is None:
        return float(_node_losses(tree, loss)[tree.nodes.is_leaf].sum() / tree.nodes.weight[0])
    return float(row_losses(tree, data, loss).sum() / data.weights.sum())


def _node_losses(tree: Model, loss: Loss) -> Floats:
    """Total the training losses. Errors stand in for impurity, as on held-out rows."""
    return tree.outcome.training_losses("errors" if loss == "impurity" else loss)


def _cross_validated(run: Run, settings: Settings, wanted: bool) -> Path | None:
    """Find the path that ccp cross-validated or, with no rows held out, would have."""
    tree = run.original
    if tree.steps or tree.n_leaves == 1:  # fresh trees on folds would not be pruned like this one
        return None
    first = run.tree.steps[0] if run.verdicts else None
    if first and first.method == "ccp" and first.settings.get("choose_by") == "folds":
        return run.verdicts[0].path
    if not wanted or run.parts.find(Part.TRAIN) is None:
        return None
    options = structs.replace(settings.pruning, alpha=None, loss=run.loss, choose_by="folds")
    sampling = settings.sampling
    return ccp.judge(tree, Evidence(options, run.parts, sampling.folds, sampling.seed)).path
