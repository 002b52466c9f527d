"""Survival curves as the paths of a drawing, in per cent of a frame that they all share."""

from itertools import pairwise

import numpy as np

from treeprune.outcomes.base import Outcome
from treeprune.outcomes.survival import Survival
from treeprune.support.arrays import Floats, Ints
from treeprune.support.figures import significant


def last_time(outcome: Survival) -> float:
    assert outcome.follow_up is not None
    return float(outcome.follow_up.times.max()) or 1.0


def curve_paths(outcome: Outcome, at: Ints, places: int = 0) -> list[str]:
    """Draw each node's Kaplan–Meier steps, to so many decimals. Other outcomes have none."""
    if not isinstance(outcome, Survival):
        return [""] * len(at)
    curves = outcome.curves(at)
    x = np.round(100 * curves.times / last_time(outcome), places)
    y = np.round(100 - 100 * curves.survival, places)
    bounds = np.searchsorted(curves.curve, np.arange(len(at) + 1)).tolist()
    return [_steps(x[start:stop], y[start:stop]) for start, stop in pairwise(bounds)]


def curve_note(outcome: Outcome) -> str:
    if not isinstance(outcome, Survival):
        return ""
    return (
        "Curves show the share of training rows without an event, from 100% down to 0, as "
        f"{outcome.target.name} goes from 0 to {significant(last_time(outcome), 4)}."
    )


def _steps(x: Floats, y: Floats) -> str:
    """Write the falls that show at this precision, and go on to the last time."""
    falls = np.flatnonzero(np.diff(y, prepend=0))
    steps = dict(zip(x[falls].tolist(), y[falls].tolist(), strict=True))
    path = "".join(f"H{across:g}V{down:g}" for across, down in steps.items())
    return f"M0 0{path}H{x.max(initial=0):g}"
