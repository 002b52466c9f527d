"""The report's tables: a run's scores, a comparison's methods, and the columns that matter."""

from typing import NamedTuple

from treeprune.data.parts import Part
from treeprune.outcomes.measures import Measure
from treeprune.render.report.cards import PART_NAMES
from treeprune.render.report.findings import method_name
from treeprune.render.report.standings import Standing
from treeprune.render.terminal.comparison import comparison_title
from treeprune.support.figures import percent
from treeprune.support.text import counted
from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Run

_MOST_COLUMNS = 8


class Row(NamedTuple):
    label: str
    # In small type, under the label.
    remark: str
    cells: list[str]
    is_marked: bool = False
    # The id of the node that it leads to.
    node: int | None = None


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[Row]
    note: str
    # Whether it has so many rows and columns that the page must make room.
    is_large: bool = False


class ImportanceBar(NamedTuple):
    label: str
    # In per cent of the longest.
    length: float
    text: str


def scores_table(run: Run, standings: list[Standing], lead: Standing) -> Table:
    """Set the run's tree beside the baseline, and beside itself before pruning."""

    def shown(baseline: str, before: str, after: str) -> list[str]:
        return [baseline, before, after] if run.verdicts else [baseline, after]

    rows = [
        Row("leaves", "", shown("1", f"{run.original.n_leaves:,}", f"{run.tree.n_leaves:,}")),
        Row("depth", "", shown("0", f"{run.original.depth:,}", f"{run.tree.depth:,}")),
    ]
    for standing in standings:
        part, count, measure, *figures = standing
        label, cells = f"{PART_NAMES[part]} {measure.name}", shown(*map(measure.text, figures))
        rows.append(Row(label, counted(count, "row"), cells, standing is lead))
    header = ["", *shown("no tree", "before pruning", "this tree")]
    note = "With no tree, every row gets the same answer. Scores on training rows flatter a tree."
    return Table("Size and scores", header, rows, note)


def comparison_table(comparison: Comparison, measures: list[Measure]) -> Table:
    """List the methods, with their held-out scores in each measure."""
    part = Part.CROSS_VALIDATED if comparison.folds else Part.TEST
    header = ["method", "leaves", f"training {measures[0].name}"]
    header += [f"{part} {measure.name}" for measure in measures]
    rows = []
    for at, entry in enumerate(comparison.entries):
        summary = entry.run.after
        cells = [f"{summary.leaves:,}", measures[0].written(summary.scores[Part.TRAIN])]
        cells += [measure.written(summary.held_out) for measure in measures]
        is_chosen = at == comparison.recommended
        rows.append(Row(method_name(comparison, at), _verdict(comparison, at), cells, is_chosen))
    return Table(comparison_title(comparison), header, rows, "", is_large=True)


def importance_bars(tree: Model) -> list[ImportanceBar]:
    """Rank the columns. One bar stands for all the least important."""
    shares = [(own.column, own.importance) for own in importances(tree)]
    if len(rest := shares[_MOST_COLUMNS:]) > 1:
        shares[_MOST_COLUMNS:] = [(f"{len(rest):,} other columns", sum(own for _, own in rest))]
    longest = max((share for _, share in shares), default=0) or 1
    return [ImportanceBar(name, 100 * share / longest, percent(share)) for name, share in shares]


def _verdict(comparison: Comparison, at: int) -> str:
    if at == comparison.recommended:
        return "★ recommended, and the best score" if at == comparison.best else "★ recommended"
    if at == comparison.best:
        return "the best score"
    return "within chance of the best" if comparison.entries[at].like_best else ""
