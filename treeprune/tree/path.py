"""The nested trees that a rising strength leaves, and the choice of one on held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats, Ints
from treeprune.tree.model import Model
from treeprune.tree.scores import losses_on
from treeprune.tree.subtrees import ROUNDING, breakpoints, path_sums


@dataclass(frozen=True)
class Path:
    """A step for each tree, from the largest to the root alone. Losses are per unit of weight."""

    loss: Loss
    # The least strength that gives each tree.
    strengths: Floats
    leaves: Ints
    training: Floats
    held_out: Floats
    standard_errors: Floats
    chosen: int
    # The held-out rows behind those figures.
    rows: int


def choose(
    tree: Model,
    strength: Floats,
    trials: Iterable[tuple[Model, Floats, Dataset]],
    loss: Loss,
    within: float,
) -> Path:
    """Choose the smallest tree within some standard errors of the least held-out loss.

    A trial is a tree, its nodes' strengths, and rows that it has not seen.
    """
    steps = breakpoints(strength)
    probes = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    total, squares = np.zeros((2, len(steps)))
    weight, rows, unit = 0.0, 0, tree.outcome.loss_unit
    for trial, trial_strength, data in trials:
        losses = losses_on(trial, data, loss, unit)
        total += path_sums(trial.nodes, trial_strength, losses.loss, probes)
        squares += path_sums(trial.nodes, trial_strength, losses.squares, probes)
        weight, rows = weight + losses.weight[0], rows + int(np.count_nonzero(data.weights))
    mean = total / (weight or 1)
    errors = np.sqrt(np.maximum(squares / (weight or 1) - mean**2, 0) / (rows or 1))
    best = np.argmin(mean)
    good = mean <= (mean[best] + within * np.nan_to_num(errors[best])) * ROUNDING + 1e-12 * mean[-1]
    nodes, shown = tree.nodes, "errors" if loss == "impurity" else loss
    return Path(
        loss,
        steps,
        leaves=path_sums(nodes, strength, np.ones(len(nodes)), steps).astype(np.int64),
        training=path_sums(nodes, strength, tree.outcome.training_losses(shown), steps)
        / nodes.weight[0],
        held_out=mean * unit,
        standard_errors=errors * unit,
        chosen=int(np.flatnonzero(good)[-1]),
        rows=rows,
    )
