"""A comparison's table, for the terminal, a spreadsheet or a Markdown page."""

import csv
import io
from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.render.captions import leaf_count
from treeprune.render.terminal.style import number, plain, section, share, table
from treeprune.settings.run import METHODS
from treeprune.workflows.compare import Comparison, Entry

_TITLES = METHODS | {"none": "unpruned", "fit": "distilled"}
LEGEND = "● best   ○ cannot be told from the best   ★ the smallest of those"


def method_title(entry: Entry) -> str:
    return f"{entry.method:6} {_TITLES[entry.method]}" if entry.method in _TITLES else entry.method


def comparison_rows(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """The header and rows of the table. The first two columns are labels."""
    entries = comparison.entries
    several = len({entry.algorithm for entry in entries if entry.method != "fit"}) > 1
    test = entries[0].summary.scores.get("test")
    headline = "accuracy" if comparison.task == "classification" else "R²"
    extra = ["cost"] if test and test.cost is not None else ["sse"]
    header = ["", "method", "depth", "leaves", "train", f"test {headline}"]
    header += [*(name.replace("sse", "SSE") for name in extra), "time"]
    rows = []
    for at, entry in enumerate(entries):
        summary, test = entry.summary, entry.summary.scores.get("test")
        seconds = entry.product.seconds
        marks = {comparison.best: "●", comparison.recommended: "★"}
        spread = f" ± {test.spread:.3f}" if test and test.spread is not None else ""
        rows.append([
            marks.get(at, "○" if entry.like_best else ""),
            f"{entry.algorithm} {entry.method}" if several else method_title(entry),
            number(summary.depth),
            number(summary.leaves),
            share(summary.scores["train"].headline, places=3),
            share(test.headline if test else None, places=3) + spread,
            *(_brief(getattr(test, name, None)) for name in extra),
            f"{seconds:.2f}s" if seconds < 9.99 else f"{seconds:.0f}s",
        ])  # fmt: skip
    return header, rows


def _brief(total: float | None) -> str:
    """The table only just fits 80 columns."""
    return f"{total:.2e}" if total and total >= 1e6 else number(total, 3)


def comparison_title(comparison: Comparison) -> str:
    tree = comparison.entries[0].product.tree
    test = comparison.entries[0].summary.scores.get("test")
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
    names = {"fit": "fit", "none": f"{chosen.algorithm} unpruned"}
    name = names.get(chosen.method, f"{chosen.algorithm} with {chosen.method}")
    yield plain(f"Recommended: {name}, {leaf_count(chosen.summary.leaves)}.")


def comparison_markdown(comparison: Comparison) -> str:
    header, rows = comparison_rows(comparison)
    rule = ["---", "---", *["---:"] * (len(header) - 2)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{LEGEND}\n"


def comparison_csv(comparison: Comparison) -> str:
    """Every figure at full precision."""
    figures = ["accuracy" if comparison.task == "classification" else "r2", "sse"]
    scores = [(part, name) for part in ("train", "validation", "test") for name in figures]
    scores += [("test", "cost"), ("test", "spread")]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([
        "algorithm", "method", "depth", "nodes", "leaves", *map("_".join, scores), "seconds",
        "p_value", "recommended",
    ])  # fmt: skip
    for at, entry in enumerate(comparison.entries):
        summary = entry.summary
        writer.writerow([
            entry.algorithm, entry.method, summary.depth, summary.nodes, summary.leaves,
            *(getattr(summary.scores.get(part), name, None) for part, name in scores),
            round(entry.product.seconds, 4), entry.p_value, int(at == comparison.recommended),
        ])  # fmt: skip
    return text.getvalue()
