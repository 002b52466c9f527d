"""What mistakes between classes cost, given class weights, costs or a cut-off."""

import numpy as np

from treeprune.data.schema import Target
from treeprune.support.arrays import Floats

# Classes whose chances or costs differ by less than this share are tied.
TIE = 1e-9


def mistake_costs(target: Target) -> Floats | None:
    """Combine class weights and costs, by actual and then predicted class, if there are any."""
    if not (target.costs or target.class_weights):
        return None
    costs = np.array(target.costs) if target.costs else 1 - np.eye(len(target.classes))
    return costs * np.array(target.class_weights or [1.0])[:, None]


def decision_costs(target: Target) -> Floats | None:
    """Give the costs under which the tree's own decision is the cheapest."""
    if target.cutoff is None or target.positive is None:
        return mistake_costs(target)
    event, costs = target.classes.index(target.positive), np.zeros((2, 2))
    # Lowered past a tie, so that a probability equal to the cut-off is an event.
    cutoff = target.cutoff - 2 * TIE
    costs[event, 1 - event], costs[1 - event, event] = 1 - cutoff, cutoff
    return costs


def cost_weights(target: Target, totals: Floats) -> Floats | None:
    """Weigh each class by what missing it costs, at the same total weight, if that differs."""
    if (costs := mistake_costs(target)) is None:
        return None
    miss_costs = costs.sum(axis=1)
    if not miss_costs @ totals:
        return np.ones(len(totals))
    # A class that costs nothing to miss keeps a trace of weight, so that shares stay defined.
    return np.maximum(miss_costs * totals.sum() / (miss_costs @ totals), 1e-9)
