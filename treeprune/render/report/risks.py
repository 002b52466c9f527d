"""What the report adds for a risk tree: its segments, and how well they gather the events."""

from typing import NamedTuple

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.render.captions import event
from treeprune.render.report.chart import Chart, gains_chart
from treeprune.render.report.findings import opening
from treeprune.render.report.tables import Row, Table
from treeprune.render.terminal.segments import segment_rows
from treeprune.support.figures import rate_text
from treeprune.tree.model import Model
from treeprune.workflows.segments import Segments, segments

MOST_SEGMENTS = 50
# The finding is about the riskiest segments that come nearest to this share of the rows.
_TOP_SHARE = 0.1


class Dot(NamedTuple):
    """A segment's place on the gains chart."""

    node: int
    x: float
    y: float


class RiskSection(NamedTuple):
    finding: str
    table: Table
    plot: Chart
    dots: list[Dot]
    # The rows that the finding, the dots and the table's last columns are about.
    part: Part


def risk_section(tree: Model, held_out: dict[Part, Dataset]) -> RiskSection:
    ranked = segments(tree, held_out)
    part, figures = list(ranked.figures.items())[-1]
    ids = tree.nodes.ids[ranked.leaves[:MOST_SEGMENTS]].tolist()
    shares = zip(ids, figures["cumulative_rows"], figures["cumulative_events"], strict=False)
    dots = [Dot(node, 100 * rows, 100 - 100 * events) for node, rows, events in shares]
    return RiskSection(
        _finding(ranked, part, len(held_out.get(part, ()))),
        _table(ranked, part, ids),
        gains_chart(ranked),
        [dot for dot in dots if np.isfinite(dot.y)],
        part,
    )


def _finding(ranked: Segments, part: Part, count: int) -> str:
    """Say how many of the events lie in the riskiest rows, if any rows are the riskiest."""
    figures = ranked.figures[part]
    rows, events = figures["cumulative_rows"], figures["cumulative_events"]
    proper = np.flatnonzero((rows > 0) & (rows < 1) & np.isfinite(events))
    if not len(proper):
        return ""
    last = proper[np.argmin(abs(np.log(rows[proper] / _TOP_SHARE)))]
    overall = figures["events"].sum() / figures["weight"].sum()
    return (
        f"{opening(part, count)}, the riskiest {rate_text(rows[last])} of rows hold "
        f"{rate_text(events[last])} of the events. Their rate is "
        f"{rate_text(overall * events[last] / rows[last])}, against {rate_text(overall)} overall."
    )


def _table(ranked: Segments, part: Part, ids: list[int]) -> Table:
    header, rows = segment_rows(ranked, MOST_SEGMENTS)
    tree, rules = ranked.tree, ranked.rules(MOST_SEGMENTS)
    notes = [
        f"An event is a row where {event(tree)}. The order is by the tree’s own risks. Lift is "
        "the rate over that of all rows, and cumulative shares count from the top."
    ]
    if part is Part.TRAIN:
        notes.append("These are training rows, which flatter a tree.")
    if len(ids) < tree.n_leaves:
        notes.append(f"These are the {len(ids)} riskiest of {tree.n_leaves:,} leaves.")
    return Table(
        "Segments, riskiest first",
        ["rule", *header[1:]],
        [
            Row(rule, "", cells[1:], node=node)
            for node, rule, cells in zip(ids, rules, rows, strict=True)
        ],
        " ".join(notes),
    )
