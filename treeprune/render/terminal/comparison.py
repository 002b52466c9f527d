"""A comparison's table, for the terminal, a spreadsheet or a Markdown page."""

import csv
import io
from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.data.resampling import Part
from treeprune.outcomes import OUTCOMES
from treeprune.outcomes.scores import FIGURES
from treeprune.render.terminal.style import plain, section, table
from treeprune.settings.methods import METHODS
from treeprune.support.figures import number, share
from treeprune.support.text import leaf_count
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Procedure

LEGEND = "● best   ○ cannot be told from the best   ★ the smallest of those"


def method_title(procedure: Procedure) -> str:
    titles = {name: method.title for name, method in METHODS.items()}
    title = (titles | {"none": "unpruned", "fit": "distilled"}).get(procedure.name)
    return f"{procedure.name:6} {title}" if title else procedure.name


def comparison_rows(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Make the header and rows of the table. The first two columns are labels."""
    entries = comparison.entries
    several = (
        len({entry.procedure.algorithm.name for entry in entries if entry.procedure.name != "fit"})
        > 1
    )
    test = entries[0].run.after.held_out
    headline = FIGURES[OUTCOMES[comparison.task].figures[0]][0]
    extra = ["cost"] if test and test.cost is not None else ["sse"]
    header = ["", "method", "depth", "leaves", "train", f"test {headline}"]
    header += [*(name.replace("sse", "SSE") for name in extra), "time"]
    rows = []
    for at, entry in enumerate(entries):
        summary, test = entry.run.after, entry.run.after.held_out
        procedure, seconds = entry.procedure, entry.run.seconds
        marks = {comparison.best: "●", comparison.recommended: "★"}
        spread = f" ± {test.spread:.3f}" if test and test.spread is not None else ""
        rows.append([
            marks.get(at, "○" if entry.like_best else ""),
            f"{procedure.algorithm.name} {procedure.name}" if several else method_title(procedure),
            number(summary.depth),
            number(summary.leaves),
            share(summary.scores[Part.TRAIN].headline, places=3),
            share(test.headline if test else None, places=3) + spread,
            *(_brief(getattr(test, name, None)) for name in extra),
            f"{seconds:.2f}s" if seconds < 9.99 else f"{seconds:.0f}s",
        ])  # fmt: skip
    return header, rows


def _brief(total: float | None) -> str:
    """Write a total briefly, as the table only just fits 80 columns."""
    return f"{total:.2e}" if total and total >= 1e6 else number(total, 3)


def comparison_title(comparison: Comparison) -> str:
    tree = comparison.entries[0].run.tree
    test = comparison.entries[0].run.after.held_out
    where = f"{test.rows:,} test rows" if test else "too few rows to test on"
    if comparison.folds:
        repeats = f"{comparison.repeats} × " if comparison.repeats > 1 else ""
        where = f"{repeats}{comparison.folds} folds"
    return f"{tree.task.capitalize()} of {tree.schema.target.name}, compared on {where}"


def comparison_sections(comparison: Comparison) -> Iterator[RenderableType]:
    header, rows = comparison_rows(comparison)
    body = table(header, rows, labels=2, marked=comparison.recommended)
    yield section(comparison_title(comparison), body, note=LEGEND)
    chosen = comparison.entries[comparison.recommended]
    names = {"fit": "fit", "none": f"{chosen.procedure.algorithm.name} unpruned"}
    name = names.get(
        chosen.procedure.name, f"{chosen.procedure.algorithm.name} with {chosen.procedure.name}"
    )
    yield plain(f"Recommended: {name}, {leaf_count(chosen.run.after.leaves)}.")


def comparison_markdown(comparison: Comparison) -> str:
    header, rows = comparison_rows(comparison)
    rule = ["---", "---", *["---:"] * (len(header) - 2)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{LEGEND}\n"


def comparison_csv(comparison: Comparison) -> str:
    records = [r | {"recommended": int(r["recommended"])} for r in comparison.records()]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()
