"""A tree as an SVG picture: a heading, a legend, the drawing, and notes."""

from dataclasses import dataclass
from math import ceil

from treeprune.render import captions
from treeprune.render.edges import gap_note
from treeprune.render.excerpt import Room, fold
from treeprune.render.pictures import drawing
from treeprune.render.pictures.colours import RAMP, scheme_for
from treeprune.render.pictures.curves import curve_note
from treeprune.render.pictures.fonts import fonts_for, measure, width
from treeprune.render.templating import fill
from treeprune.support.text import clipped, visible, wrapped
from treeprune.tree.model import Model

ROOM = Room(tips=50, levels=20, most_nodes=10_000)
_MARGIN, _NARROWEST, _HEADING, _KEY_ROOM, _KEY_LINE = 28, 420, 18, 200, 20


@dataclass(frozen=True)
class Picture:
    svg: str
    width: int
    height: int


@dataclass(frozen=True)
class _Key:
    colour: str
    text: str
    x: float
    y: float


def to_svg(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    return picture(tree, node, depth).svg


def picture(tree: Model, node: int | None, depth: int | None) -> Picture:
    excerpt = fold(tree, node, depth, ROOM)
    scheme = scheme_for(excerpt)
    shapes = drawing.draw(excerpt, scheme)
    subtitle = captions.heading(tree) + (f". From node {node}" if excerpt.indices[0] else "")
    inner = max(shapes.width, _NARROWEST, width(subtitle, drawing.LABEL))
    title = clipped(visible(tree.schema.target.name), inner, measure(_HEADING, bold=True))
    keys = _flowed(scheme.legend(), inner)
    top = _MARGIN + 52 + keys[-1].y + 38
    outcome_notes = tree.outcome.note(), curve_note(tree.outcome)
    notes = [
        line
        for note in (excerpt.fold_note(), *outcome_notes, gap_note(excerpt))
        for line in wrapped(note, inner, measure(drawing.SMALL), most_lines=5)
    ]
    notes_top = top + shapes.height + 30
    bottom = notes_top + (len(notes) - 1) * drawing.LINE
    size = ceil(inner + 2 * _MARGIN), ceil(bottom + _MARGIN - 6)
    svg = fill(
        "tree.svg",
        size=size,
        margin=_MARGIN,
        fonts=fonts_for(
            "".join([title, *(key.text for key in keys), *(c.words for c in shapes.cards)])
        ),
        title=title,
        title_size=_HEADING,
        subtitle=subtitle,
        keys=keys,
        ramp=RAMP if scheme.is_scale else (),
        origin=(_MARGIN + (inner - shapes.width) / 2, top),
        shapes=shapes,
        metrics=drawing,
        notes=notes,
        notes_top=notes_top,
    )
    return Picture(svg, *size)


def _flowed(legend: list[tuple[str, str]], room: float) -> list[_Key]:
    """Lay out the legend's entries, in as many lines as they need."""
    keys, x, y = [], 0.0, 0.0
    for colour, name in legend:
        text = clipped(visible(name), _KEY_ROOM, measure(drawing.LABEL))
        length = 18 + width(text, drawing.LABEL)
        if x + length > room:
            x, y = 0.0, y + _KEY_LINE
        keys.append(_Key(colour, text, x, y))
        x += length + 16
    return keys
