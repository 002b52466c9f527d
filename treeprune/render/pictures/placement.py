"""A tidy layout: parents centred over their children, and subtrees packed by their outlines."""

from collections.abc import Sequence

import numpy as np

from treeprune.support.arrays import Floats


def centres(children: Sequence[range], widths: Sequence[float], gap: float) -> list[float]:
    """Place each box's centre, with the drawing's left edge at 0. Parents come first."""
    # A subtree's outline has a row per level: its left and right edge, from its top's centre.
    outlines: dict[int, Floats] = {}
    x = [0.0] * len(widths)
    for node in reversed(range(len(widths))):
        own = np.array([[-widths[node] / 2, widths[node] / 2]])
        if below := [outlines.pop(child) for child in children[node]]:
            offsets = _spread(below, gap)
            x[children[node].start : children[node].stop] = offsets.tolist()
            own = np.vstack([own, _joined(below, offsets)])
        outlines[node] = own
    x[0] = -float(outlines[0].min())
    for node, family in enumerate(children):
        for child in family:
            x[child] += x[node]
    return x


def _spread(outlines: list[Floats], gap: float) -> Floats:
    """Average the packings from either side, so that small subtrees do not huddle on one."""
    mirrored = [-outline[:, ::-1] for outline in reversed(outlines)]
    offsets = (_packed(outlines, gap) - _packed(mirrored, gap)[::-1]) / 2
    return offsets - (offsets[0] + offsets[-1]) / 2


def _packed(outlines: list[Floats], gap: float) -> Floats:
    edge = np.full(max(map(len, outlines)), -np.inf)
    offsets = np.zeros(len(outlines))
    for at, outline in enumerate(outlines):
        levels = len(outline)
        if at:
            offsets[at] = np.max(edge[:levels] - outline[:, 0]) + gap
        edge[:levels] = outline[:, 1] + offsets[at]
    return offsets


def _joined(outlines: list[Floats], offsets: Floats) -> Floats:
    joined = np.full((max(map(len, outlines)), 2), [np.inf, -np.inf])
    for outline, offset in zip(outlines, offsets, strict=True):
        shared = joined[: len(outline)]
        shared[:, 0] = np.minimum(shared[:, 0], outline[:, 0] + offset)
        shared[:, 1] = outline[:, 1] + offset
    return joined
