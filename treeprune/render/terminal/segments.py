"""Terminal tables of a tree's leaves."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType

from treeprune.outcomes.scores import FIGURES
from treeprune.render.terminal.style import section, table
from treeprune.support.arrays import Floats
from treeprune.support.figures import number, rate_text, share, weight_text
from treeprune.workflows.segments import Segments

_LISTED_LEAVES = 100


def segment_sections(segments: Segments) -> Iterator[RenderableType]:
    """Tabulate the leaves, and their rules apart, since both would not fit a terminal."""
    tree, count = segments.tree, min(len(segments.leaves), _LISTED_LEAVES)
    header, rows = segment_rows(segments, count)
    title, first, notes = "By leaf", "largest", []
    if segments.has_events:
        title, first = "Segments, riskiest first", "riskiest"
        notes.append("Lift is the rate over that of all rows.")
    if "A/E" in header:
        notes.append("A/E is the actual events over those that the tree expects.")
    if "cum. rows" in header:
        notes.append("Cumulative shares count from the top.")
    if count < tree.n_leaves:
        notes.append(
            f"These are the {count} {first} of {tree.n_leaves:,} leaves. --results gives all."
        )
    yield section(title, table(header, rows, 1 if segments.has_events else 2), note=" ".join(notes))
    rules = ([row[0], rule] for row, rule in zip(rows, segments.rules(count), strict=True))
    yield section("Rules", table(["leaf", "rule"], rules, labels=2))


def segment_rows(segments: Segments, most: int | None = None) -> tuple[list[str], list[list[str]]]:
    """Make the header and rows of the table of leaves, without their rules."""
    tree, leaves = segments.tree, segments.leaves[:most]
    columns = [["leaf", *map(str, tree.nodes.ids[leaves].tolist())]]

    def column(heading: str, text_of: Callable[..., str], *values: Floats) -> None:
        columns.append([heading, *map(text_of, *(own[:most].tolist() for own in values))])

    def interval(low: float, high: float) -> str:
        return number(None) if low != low else f"{rate(low).removesuffix('%')}–{rate(high)}"

    rate = tree.outcome.rate_text
    if segments.has_events:
        *others, (part, last) = segments.figures.items()
        for other, figures in others[:1]:
            column(f"{other} rows", weight_text, figures["weight"])
            column("rate", rate, figures["rate"])
        column(f"{part} rows", weight_text, last["weight"])
        column("events", weight_text, last["events"])
        column("rate", rate, last["rate"])
        column("95% interval", interval, last["rate_low"], last["rate_high"])
        column("lift", lambda lift: number(None) if lift != lift else f"{lift:.1f}", last["lift"])
        if "exposure" in last:  # rows differ in size, so their share would say little
            column("A/E", lambda ratio: share(ratio, 2), last["actual_to_expected"])
        else:
            column("cum. rows", rate_text, last["cumulative_rows"])
            column("cum. events", rate_text, last["cumulative_events"])
    else:
        answers = tree.outcome.named(tree.outcome.decisions[leaves])
        columns.append(["predicts", *(a if isinstance(a, str) else number(a) for a in answers)])
        for part, figures in segments.figures.items():
            column(f"{part} rows", number, figures["weight"])
            column(*FIGURES[tree.outcome.leaf_figure], figures[tree.outcome.leaf_figure])
    header, *rows = map(list, zip(*columns, strict=True))
    return header, rows
