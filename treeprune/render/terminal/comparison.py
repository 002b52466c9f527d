"""A comparison's table, for the terminal, a spreadsheet or a Markdown page."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.data.parts import Part
from treeprune.outcomes.scores import FIGURES, Score
from treeprune.render.terminal.style import plain, section, table
from treeprune.settings.methods import METHODS
from treeprune.support.figures import number, share
from treeprune.support.text import leaf_count
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Procedure, Run

LEGEND = "● best   ○ cannot be told from the best   ★ the smallest of those"


def _name(procedure: Procedure) -> str:
    titles = {name: method.title for name, method in METHODS.items()}
    title = (titles | {"none": "unpruned", "fit": "distilled"}).get(procedure.name)
    return f"{procedure.name:6} {title}" if title else procedure.name


def comparison_rows(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Make the header and rows of the table. The first two columns are labels."""
    entries, marks = comparison.entries, {comparison.best: "●", comparison.recommended: "★"}
    several = len({e.procedure.algorithm.name for e in entries if e.procedure.name != "fit"}) > 1
    rows = []
    for at, entry in enumerate(entries):
        procedure, seconds = entry.procedure, entry.run.seconds
        rows.append([
            marks.get(at, "○" if entry.like_best else ""),
            f"{procedure.algorithm.name} {procedure.name}" if several else _name(procedure),
            *_figures(entry.run).values(),
            f"{seconds:.2f}s" if seconds < 9.99 else f"{seconds:.0f}s",
        ])  # fmt: skip
    return ["", "method", *_figures(entries[0].run), "time"], rows


def _figures(run: Run) -> dict[str, str]:
    """Word a run's figures, by heading. A risk tree's crowd out its depth and training score."""
    summary, test = run.after, run.after.held_out or Score(0, 0)
    loss = run.tree.outcome.figures[1] if test.cost is None else "cost"
    total = {FIGURES[loss].name: _brief(getattr(test, loss))}
    if run.shows_risk:
        names = "auc", "log_loss", "accuracy"
        shares = {
            FIGURES[name].name: share(getattr(test, name), 4 if name == "log_loss" else 3)
            for name in names
        }
        return {"leaves": number(summary.leaves)} | shares | total
    spread = "" if test.spread is None else f" ± {test.spread:.3f}"
    return {
        "depth": number(summary.depth),
        "leaves": number(summary.leaves),
        "train": share(summary.scores[Part.TRAIN].headline, places=3),
        f"test {FIGURES[run.tree.outcome.figures[0]].name}": share(test.headline, places=3)
        + spread,
    } | total


def _brief(total: float | None) -> str:
    """Write a total briefly, as the table only just fits 80 columns."""
    return f"{total:.2e}" if total and total >= 1e6 else number(total, 3)


def comparison_title(comparison: Comparison) -> str:
    tree = comparison.entries[0].run.tree
    test = comparison.entries[0].run.after.held_out
    where = f"{test.rows:,} test rows" if test else "too few rows to test on"
    if comparison.folds == 1 and test:
        where = f"{test.rows:,} held-out rows"
    elif comparison.folds:
        repeats = f"{comparison.repeats} × " if comparison.repeats > 1 else ""
        where = f"{repeats}{comparison.folds} folds"
    return f"{tree.task.capitalize()} of {tree.schema.target.name}, compared on {where}"


def comparison_sections(comparison: Comparison) -> Iterator[RenderableType]:
    header, rows = comparison_rows(comparison)
    body = table(header, rows, labels=2, marked=comparison.recommended)
    chosen = comparison.entries[comparison.recommended]
    notes = [plain(LEGEND, "dim")]
    if chosen.run.shows_risk and (test := chosen.run.after.held_out):
        ranked = f"Ranked by {chosen.run.tree.outcome.loss_name(chosen.run.loss)} on held-out rows."
        notes.append(plain(f"{ranked} The base rate is {share(test.base_rate, 3)}.", "dim"))
    yield section(comparison_title(comparison), body, *notes)
    algorithm, method = chosen.procedure.algorithm.name, chosen.procedure.name
    name = {"fit": "fit", "none": f"{algorithm} unpruned"}.get(method, f"{algorithm} with {method}")
    yield plain(f"Recommended: {name}, {leaf_count(chosen.run.after.leaves)}.")
