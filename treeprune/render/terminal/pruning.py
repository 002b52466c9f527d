"""Terminal tables for a tree before and after pruning, and for the decisions between."""

from collections.abc import Iterable, Iterator

import numpy as np
from rich.cells import cell_len
from rich.console import RenderableType
from rich.text import Text

from treeprune.data.parts import Part
from treeprune.outcomes.base import Outcome
from treeprune.outcomes.scores import FIGURES, Score
from treeprune.pruning.verdict import Verdict
from treeprune.render.terminal.style import section, table
from treeprune.settings.methods import METHODS
from treeprune.support.figures import number
from treeprune.support.text import counted
from treeprune.tree.history import Step
from treeprune.tree.path import Path
from treeprune.tree.scores import Summary
from treeprune.workflows.runs import Run

_PATH_ROWS = 15


def pruning_sections(result: Run, explain: bool) -> Iterator[RenderableType]:
    for step, verdict in result.steps:
        if explain:
            yield _decisions(verdict, step)
        if verdict.path is not None and len(verdict.path.leaves) > 1:
            yield _path(verdict.path, step, result.tree.outcome, everything=explain)
    header, rows = _summary_rows(result)
    yield section(_title(result), table(header, rows), note=_estimate_note(result.after))


def figure_texts(score: Score, names: Iterable[str]) -> dict[str, str]:
    """Word these of a score's figures, by heading."""
    return {FIGURES[name].name: FIGURES[name].text(getattr(score, name)) for name in names}


def _title(result: Run) -> str:
    tree = result.tree
    text = f"{tree.recipe.algorithm} {tree.task} tree for {tree.schema.target.name}"
    methods = [str(METHODS[step.method]) for step in tree.steps]
    return f"{text}, pruned by {', then '.join(methods)}" if methods else text


def _summary_rows(result: Run) -> tuple[list[str], list[list[str]]]:
    """Make the header and rows of the before-and-after table."""
    summaries = [summary for summary in (result.before, result.after) if summary]
    rows = [
        [size, *(number(getattr(summary, size)) for summary in summaries)]
        for size in ("depth", "nodes", "leaves")
    ]
    for part, score in result.after.scores.items():
        figures = [_figures(summary.scores[part], result) for summary in summaries]
        for at, name in enumerate(figures[-1]):
            count = f" ({counted(score.rows, 'row')})" if at == 0 else ""
            cells = [shown[name] for shown in figures]
            if at == 0 or set(cells) != {number(None)}:
                rows.append([f"{part} {name}{count}", *cells])
    return ["", *(("before", "after") if result.before else ("tree",))], rows


def _figures(score: Score, run: Run) -> dict[str, str]:
    """Word a score's main figures, by name."""
    headline, loss, *_ = run.tree.outcome.figures
    names = [headline, "base_rate", "auc", "log_loss", loss] if run.shows_risk else [headline, loss]
    if run.tree.schema.target.cutoff is not None:
        names.append("recall")
    if score.cost is not None:
        names.append("cost")
    figures = figure_texts(score, names)
    if score.spread is not None:
        figures[FIGURES[headline].name] += f" ± {score.spread:.3f}"
    return figures


def _estimate_note(summary: Summary) -> str:
    if score := summary.scores.get(Part.CROSS_VALIDATED):
        where = (
            "without the held-out rows" if score.folds == 1 else f"on each of {score.folds} folds"
        )
        return f"Cross-validated: the whole procedure, run afresh {where}."
    return "" if len(summary.scores) > 1 else "Scores on training rows flatter a tree."


def _path(path: Path, step: Step, outcome: Outcome, everything: bool) -> RenderableType:
    last, best = len(path.leaves) - 1, int(np.argmin(path.held_out))
    shown = np.arange(last + 1)
    if last >= _PATH_ROWS and not everything:
        sizes = np.geomspace(1, path.leaves[0], _PATH_ROWS - 5)
        spaced = np.searchsorted(-path.leaves, -sizes - 0.5)
        near = np.arange(path.chosen - 1, path.chosen + 2)
        shown = np.unique(np.clip([*spaced, *near, best], 0, last))
    shown = shown[::-1]
    marks = {best: "least", path.chosen: "◀ chosen"}
    columns = path.leaves, path.strengths, path.training, path.held_out, path.standard_errors
    rows = [[*(_significant(c[at]) for c in columns), marks.get(at, "")] for at in shown.tolist()]
    by_folds = step.settings.get("choose_by") == "folds"
    header = ["leaves", "alpha" if step.method == "ccp" else "critical value", "train"]
    header += ["cross-validated" if by_folds else "validation", "± SE", ""]
    loss = outcome.loss_name(path.loss)
    within = step.settings.get("se")
    rule = f"within {within:g} standard errors of" if within else "with"
    some = f" {len(shown)} of {last + 1:,} sizes shown." if len(shown) <= last else ""
    return section(
        f"Size against {loss}",
        table(header, rows, labels=0, marked=shown.tolist().index(path.chosen)),
        note=f"Chosen: the smallest tree {rule} the least.{some}",
    )


def _significant(value: float) -> str:
    return f"{value:.3g}" if 0 < value < 0.01 else number(value)


def _decisions(verdict: Verdict, step: Step) -> RenderableType:
    """List the decisions by hand, as a rich table of thousands of rows takes minutes."""
    tree = verdict.judged
    rows = [["node", *verdict.figures, "decision"]]
    rows += [
        [str(decision.node), *map(number, decision.figures.values()), decision.action]
        for decision in verdict.decisions()
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    lines.insert(1, "─" * len(lines[0]))
    body = "\n".join(lines) if tree.n_leaves > 1 else "The tree has no splits to judge."
    return section(f"{step.method}: {verdict.rule}", Text(body, no_wrap=True, overflow="ignore"))
