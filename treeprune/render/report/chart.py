"""The report's charts, in per cent of their frames, so that they stretch but text does not."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, floor, log, log10

import numpy as np

from treeprune.data.parts import Part
from treeprune.outcomes.measures import Measure
from treeprune.render.report.cards import PART_NAMES
from treeprune.support.figures import significant
from treeprune.workflows.curve import Curve
from treeprune.workflows.segments import Segments

Point = tuple[float, float]
Tick = tuple[float, str]

_SHARES_ACROSS: list[Tick] = [(share, f"{share}%") for share in range(0, 101, 25)]
_SHARES_UP = [(100 - place, text) for place, text in _SHARES_ACROSS]


@dataclass(frozen=True)
class Line:
    # The part of the rows, which also picks its colour and dashes.
    name: str
    points: list[Point]
    # That of the run's own tree, if it was scored on these rows.
    own: Point | None = None


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    x_title: str


def size_chart(curve: Curve, measure: Measure, own_leaves: int, own: Mapping[Part, float]) -> Chart:
    """Lay out size against score. Sizes are on a log scale, as the small trees matter most."""
    largest = max(int(curve.leaves[-1]), 2)
    lines = {part: list(map(measure.of_loss, line.tolist())) for part, line in curve.errors.items()}
    values = [*own.values(), *(value for line in lines.values() for value in line)]
    levels = _round_levels(min(values), max(values))

    def x(leaves: float) -> float:
        return round(100 * log(leaves) / log(largest), 1)

    def y(value: float) -> float:
        return round(100 * (levels[-1] - value) / (levels[-1] - levels[0]), 1)

    places = list(map(x, curve.leaves.tolist()))
    multiples = (1, 2, 5) if largest < 200 else (1,)
    sizes = [multiple * 10**power for power in range(9) for multiple in multiples]
    return Chart(
        lines=[
            Line(
                PART_NAMES[part],
                list(zip(places, map(y, lines.get(part, [])), strict=False)),
                (x(own_leaves), y(own[part])) if part in own else None,
            )
            for part in dict.fromkeys([*lines, *own])
        ],
        x_ticks=[(x(size), f"{size:,}") for size in sizes if size <= largest],
        y_ticks=[(y(level), _tick(level, measure)) for level in levels],
        x_title="leaves",
    )


def gains_chart(segments: Segments) -> Chart:
    """Lay out the share of events against that of rows, from the riskiest segment on."""
    lines = []
    for part, figures in segments.figures.items():
        rows, events = figures["cumulative_rows"], figures["cumulative_events"]
        if np.isfinite(events).all():  # a part may have no events
            points = zip(
                (100 * rows).round(1).tolist(), (100 - 100 * events).round(1).tolist(), strict=True
            )
            lines.append(Line(PART_NAMES[part], list(dict.fromkeys([(0.0, 100.0), *points]))))
    return Chart(lines, _SHARES_ACROSS, _SHARES_UP, "rows, from the riskiest")


def time_chart(last: float, title: str) -> Chart:
    """Lay out the axes of survival curves."""
    times = [time for time in _round_levels(0, last) if time <= last]
    ticks = [(round(100 * time / last, 1), significant(time, 10)) for time in times]
    return Chart([], ticks, _SHARES_UP, title)


def _round_levels(low: float, high: float) -> list[float]:
    """Step from at most `low` to at least `high`, in about five round steps."""
    if high - low <= 1e-9 * abs(high):
        low, high = 0, high or 1
    span = high - low
    unit = 10.0 ** floor(log10(span / 5))
    step = next(unit * multiple for multiple in (1, 2, 5, 10, 20) if unit * multiple * 5 >= span)
    first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
    return [step * count for count in range(first, last + 1)]


def _tick(level: float, measure: Measure) -> str:
    return f"{significant(100 * level, 10)}%" if measure.is_share else significant(level, 10)
