"""The chart of size against error, as coordinates for the report's template."""

from dataclasses import dataclass
from math import ceil, floor, log, log10

import numpy as np

from treeprune.data.resampling import Part
from treeprune.workflows.curve import Curve

WIDTH, HEIGHT = 700, 260
LEFT, RIGHT, TOP, BOTTOM = 54, WIDTH - 16, 22, HEIGHT - 38
# Dashes as well as colours tell the lines apart.
_STROKES = {
    Part.TRAIN: ("#5b6675", "none"), Part.VALIDATION: ("#009e73", "6 3"),
    Part.TEST: ("#d55e00", "none"), Part.CROSS_VALIDATED: ("#8e4a9e", "2 3"),
}  # fmt: skip


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    dashes: str
    heights: list[float]
    # That of the run's own tree, if it was scored on these rows.
    own_height: float | None


@dataclass(frozen=True)
class Chart:
    # Of each size.
    places: list[float]
    own_place: float
    lines: list[Line]
    size_ticks: list[tuple[float, str]]
    error_ticks: list[tuple[float, str]]


def chart(curve: Curve, own_leaves: int) -> Chart:
    """Lay out the chart. Sizes are on a log scale, as the small trees matter most."""
    largest = max(int(curve.leaves[-1]), own_leaves, 2)
    worst = max(
        *(float(np.max(line)) for line in curve.errors.values()), *curve.own_errors.values()
    )
    levels = _round_levels(worst or 1)

    def x(leaves: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * log(leaves) / log(largest), 1)

    def y(error: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * error / levels[-1], 1)

    own = {name: y(error) for name, error in curve.own_errors.items()}
    multiples = (1, 2, 5) if largest <= 2000 else (1,)
    sizes = [multiple * 10**power for power in range(9) for multiple in multiples]
    return Chart(
        places=list(map(x, curve.leaves.tolist())),
        own_place=x(own_leaves),
        lines=[
            Line(
                "training" if name is Part.TRAIN else name,
                *_STROKES[name],
                list(map(y, errors.tolist())),
                own.get(name),
            )
            for name, errors in curve.errors.items()
        ],
        size_ticks=[(x(size), f"{size:,}") for size in sizes if size <= largest],
        error_ticks=[(y(level), _tick(level)) for level in levels],
    )


def _round_levels(top: float) -> list[float]:
    """Step from zero to at least `top`, in at most five round steps."""
    unit = 10.0 ** floor(log10(top / 5))
    step = next(unit * multiple for multiple in (1, 2, 5, 10, 20) if unit * multiple * 5 >= top)
    return [step * count for count in range(ceil(top / step) + 1)]


def _tick(level: float) -> str:
    return f"{level:.2g}" if level >= 1e6 else f"{level:,g}"
