"""A run's scores beside the baseline's, which the report's words, table and chart all share."""

from typing import NamedTuple

import numpy as np

from treeprune.data.resampling import Part
from treeprune.errors import quiet
from treeprune.outcomes.measures import Measure
from treeprune.workflows.curve import Curve
from treeprune.workflows.runs import Run


class Standing(NamedTuple):
    """One measure on one part of the rows."""

    part: Part
    rows: int
    measure: Measure
    # Of the root alone, of the tree before any pruning, and of the run's tree.
    baseline: float | None
    before: float | None
    after: float


def standings(run: Run, path: Curve) -> list[Standing]:
    """Score the run on each part. The path stands in for any cross-validation that it lacks."""
    tree, before = run.tree, run.before.scores if run.before else {}
    with quiet():  # the run has said all there is to say
        root = run.parts.summary(tree.collapse(np.ones(tree.n_nodes, bool), "ccp")).scores
    found = {}
    for part, score in run.after.scores.items():
        # The root learns next to nothing from its rows, so its score on them is a fair one.
        baseline = root.get(part, root[Part.TRAIN])
        for measure in tree.outcome.measures(path.loss):
            if (after := measure.of_score(score)) is not None:
                earlier = measure.of_score(before[part]) if part in before else None
                figures = measure.of_score(baseline), earlier, after
                found[part, measure] = Standing(part, score.rows, measure, *figures)
    if (losses := path.errors.get(Part.CROSS_VALIDATED)) is not None:
        measure = run.original.outcome.measure(path.loss)
        root_alone, own, grown = map(measure.of_loss, losses[[0, path.nearest, -1]].tolist())
        key = Part.CROSS_VALIDATED, measure
        if key in found:
            found[key] = found[key]._replace(baseline=root_alone, before=grown)
        elif path.has_own:
            rows = run.after.scores[Part.TRAIN].rows
            found[key] = Standing(Part.CROSS_VALIDATED, rows, measure, root_alone, grown, own)
    return list(found.values())
