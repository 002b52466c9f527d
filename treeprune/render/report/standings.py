"""A run's scores beside the baseline's, which the report's words, table and chart all share."""

from typing import NamedTuple

import numpy as np

from treeprune.data.parts import Part
from treeprune.data.preprocessing import recode
from treeprune.errors import quiet
from treeprune.outcomes.measures import Measure
from treeprune.outcomes.scores import Score
from treeprune.tree import scores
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
    baselines, found = _baselines(run), {}
    for part, score in run.after.scores.items():
        for measure in tree.outcome.measures(path.loss):
            if (after := measure.of_score(score)) is not None:
                earlier = measure.of_score(before[part]) if part in before else None
                figures = measure.of_score(baselines[part]), earlier, after
                found[part, measure] = Standing(part, score.rows, measure, *figures)
    if (losses := path.errors.get(Part.CROSS_VALIDATED)) is not None:
        measure = run.original.outcome.measure(path.loss)
        root_alone, own, grown = map(measure.of_loss, losses[[0, path.nearest, -1]].tolist())
        key = Part.CROSS_VALIDATED, measure
        if key in found:
            found[key] = found[key]._replace(baseline=root_alone, before=grown)
        elif path.has_own:
            rows = path.cross_validated_rows
            found[key] = Standing(Part.CROSS_VALIDATED, rows, measure, root_alone, grown, own)
    return list(found.values())


def _baselines(run: Run) -> dict[Part, Score]:
    """Score the root alone on each part, and on all the rows that any folds covered."""
    root = run.tree.collapse(np.ones(run.tree.n_nodes, bool), "ccp")
    with quiet():  # the run has said all there is to say
        found = run.parts.summary(root).scores
    if run.scored_rows is None:
        return found
    # One answer for all rows learns next to nothing from them, so it needs no folds.
    rows = recode(run.scored_rows, root.schema)
    return found | {Part.CROSS_VALIDATED: scores.score(root, rows)}
