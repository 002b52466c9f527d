"""The sentences that open a report: how well the tree predicts, and why this one."""

from collections.abc import Iterator

import numpy as np

from treeprune.data.parts import Part
from treeprune.outcomes.measures import Measure
from treeprune.render.report.standings import Standing
from treeprune.settings.methods import METHODS
from treeprune.support.text import counted, leaf_count
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Run

# From the fairest guide to new rows to the least fair.
_OPENINGS = {
    Part.TEST: "On {} that it was not grown on",
    Part.CROSS_VALIDATED: "On new rows, as cross-validation estimates",
    Part.VALIDATION: "On {} that it was not grown on",
    Part.TRAIN: "On its own training rows, which flatter it",
}


def fairest(standings: list[Standing]) -> Standing:
    """Pick the plainest measure on the part that best stands for new rows."""
    return min(standings, key=lambda standing: list(_OPENINGS).index(standing.part))


def opening(part: Part, rows: int) -> str:
    """Start a sentence by saying which rows its figures come from."""
    return _OPENINGS[part].format(counted(rows, f"{part} row"))


def performance(run: Run, standing: Standing) -> str:
    """Say how well the tree does, against the baseline."""
    measure, outcome = standing.measure, run.tree.outcome
    claim = measure.claim.format(measure.text(standing.after))
    baseline = "With no tree, the figure is"
    if measure == outcome.measure():
        baseline = f"For always answering “{outcome.answers(np.array([0]))[0]}”, the figure is"
    subject = "it"
    if standing.part is Part.CROSS_VALIDATED:
        subject = "a tree made this way" if run.cross_validated else "a tree of this size"
    return (
        f"{opening(standing.part, standing.rows)}, {subject} {claim}. "
        f"{baseline} {measure.text(standing.baseline)}."
    )


def caveats(run: Run, part: Part) -> Iterator[str]:
    """Warn of figures that are no plain guide to new rows."""
    if run.tree.schema.target.weight:
        yield "Rows count by their weights."
    is_fresh = part is Part.TEST or run.cross_validated is not None
    if part is Part.TRAIN:
        yield "No rows were held out to score this tree, so how it does on new rows is not known."
    elif run.tree.steps and not is_fresh:
        yield "The same rows may have steered its pruning, so expect a little worse."


def recommendation(comparison: Comparison, measure: Measure, most_leaves: int | None) -> str:
    """Say which method is recommended, and why, with the best one's score in this measure."""
    chosen, best = comparison.recommended, comparison.best
    limit = f" and within the limit of {leaf_count(most_leaves)}" if most_leaves else ""
    start = f"Of {counted(len(comparison.entries), 'method')}{limit}, the one recommended is"
    name, top = method_name(comparison, chosen), comparison.entries[best].run
    if top.after.held_out is None:
        return f"{start} {name}, as its tree is the smallest and there were too few rows to test."
    if chosen == best:
        return f"{start} {name}: it scored best, and no smaller tree came within chance of it."
    figure = f"{measure.name} {measure.written(top.after.held_out)}"
    return (
        f"{start} {name}: its tree is the smallest whose score is within chance of the best. "
        f"That was {method_name(comparison, best)}, with {leaf_count(top.tree.n_leaves)} and "
        f"{figure}."
    )


def method_name(comparison: Comparison, at: int) -> str:
    """Name an entry's methods, and its algorithm if the entries have several."""
    procedure = comparison.entries[at].procedure
    algorithm = procedure.algorithm
    if algorithm.pruned_as and not procedure.chain:
        return f"{algorithm.pruned_as} ({algorithm.name} tree)"
    methods = ", then ".join(str(METHODS[name]) for name in procedure.chain) or "no pruning"
    growers = (entry.procedure.algorithm for entry in comparison.entries)
    is_alone = all(other is algorithm or other.pruned_as for other in growers)
    return methods if is_alone else f"{algorithm.name} with {methods}"
