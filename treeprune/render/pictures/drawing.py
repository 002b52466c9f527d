"""A tree as shapes, in pixels: a card for each node, and a labelled edge into it."""

import re
from dataclasses import dataclass
from math import sqrt

import numpy as np

from treeprune.render import captions
from treeprune.render.edges import edge_texts
from treeprune.render.excerpt import Excerpt
from treeprune.render.pictures import placement
from treeprune.render.pictures.colours import Bar, ByClass, ByValue, tint
from treeprune.render.pictures.curves import curve_paths
from treeprune.render.pictures.fonts import measure, width
from treeprune.support.text import clipped, leaf_count, wrapped

TITLE, LABEL, SMALL = 13, 12, 10.5
CARD_HEIGHT, PADDING, LINE = 58, 10, 15
CURVE_HEIGHT = 46
_NARROWEST, _TITLE_ROOM, _LABEL_ROOM, _LABEL_LINES = 92, 190, 132, 4
_GAP, _FOLD_TAG = 14, 30
_STEP = re.compile(r"([HV])([\d.]+)")
_GAP_CLAUSE = re.compile(r" (?=or (?:\S+ of )?missing$)")


@dataclass
class Card:
    """Its place is that of its top centre."""

    id: int
    title: str
    # Beside the title.
    figure: str
    support: str
    # The lines on the edge above it.
    label: list[str]
    # Everything, cut short nowhere.
    tooltip: str
    # How many leaves are folded into it.
    hidden: str
    is_open: bool
    colour: str
    bar: Bar
    # The path of any survival curve.
    curve: str
    x: float = 0.0
    y: float = 0.0

    @property
    def width(self) -> float:
        top = width(self.title, TITLE, bold=True) + width(self.figure, LABEL) + 8
        bottom = width(f"{self.support}  #{self.id}", SMALL)
        return float(round(max(top, bottom, _NARROWEST - 2 * PADDING) + 2 * PADDING))

    @property
    def footprint(self) -> float:
        texts = [*(width(line, LABEL) for line in self.label), width(self.hidden, SMALL)]
        return max(self.width, *texts)

    def curve_in(self, length: float) -> str:
        """Scale the curve's path to its frame, since a transform would stretch its stroke too."""
        scales = {"H": length / 100, "V": CURVE_HEIGHT / 100}
        return _STEP.sub(lambda s: f"{s[1]}{float(s[2]) * scales[s[1]]:.1f}", self.curve)

    @property
    def words(self) -> str:
        return "".join([self.title, *self.label])

    @property
    def fill(self) -> str:
        return "#ffffff" if self.is_open else tint(self.colour)


@dataclass(frozen=True)
class Edge:
    """From the foot of a card to the top of a child's label, as thick as its rows are many."""

    x1: float
    y1: float
    x2: float
    y2: float
    # Where the curve has turned straight down.
    bend: float
    thickness: float


@dataclass(frozen=True)
class Drawing:
    cards: list[Card]
    edges: list[Edge]
    card_height: float
    width: float
    height: float


def draw(excerpt: Excerpt, scheme: ByClass | ByValue) -> Drawing:
    cards = _cards(excerpt, scheme)
    tall = CARD_HEIGHT + (CURVE_HEIGHT + PADDING if cards[0].curve else 0)
    footprints = [card.footprint for card in cards]
    x = np.array(placement.centres(excerpt.children(), footprints, _GAP))
    level, parent = excerpt.level, excerpt.parent

    # Each level has a band for edges, taller where they reach far, and then one for labels.
    labels = np.array([len(card.label) * LINE + 8 for card in cards])
    label_band, reach = np.zeros((2, level[-1] + 1))
    np.maximum.at(label_band, level[1:], labels[1:])
    np.maximum.at(reach, level[1:], abs(x - x[parent])[1:])
    edge_band = np.minimum(26 + reach / 9, 110).round()
    tops = np.append(0, np.cumsum((tall + edge_band + label_band)[1:]))
    for card, centre, top in zip(cards, x.tolist(), tops[level].tolist(), strict=True):
        card.x, card.y = centre, top

    weight = excerpt.tree.nodes.weight[excerpt.indices]
    edges = [
        Edge(
            x1=cards[parent[at]].x,
            y1=cards[parent[at]].y + tall,
            x2=card.x,
            y2=float(card.y - labels[at]),
            bend=float(card.y - label_band[level[at]]),
            thickness=1 + 6 * sqrt(weight[at] / (weight[0] or 1)),
        )
        for at, card in enumerate(cards[1:], 1)
    ]
    right = float(np.max(x + np.array(footprints) / 2))
    foot = _FOLD_TAG if excerpt.folded.any() else 0
    return Drawing(cards, edges, tall, right, cards[-1].y + tall + foot)


def _cards(excerpt: Excerpt, scheme: ByClass | ByValue) -> list[Card]:
    outcome, shown, parents = excerpt.outcome, excerpt.indices, excerpt.parent.tolist()
    questions, answers = captions.questions(excerpt), outcome.answers(shown)
    certainties, supports = outcome.certainties(shown), outcome.supports(shown)
    labels, colours, bars = edge_texts(excerpt), scheme.colours(), scheme.bars()
    curves, cards = curve_paths(outcome, shown), []
    for at, (is_open, hidden) in enumerate(zip(excerpt.is_open, excerpt.folded, strict=True)):
        title, figure = (questions[at], "") if is_open else (answers[at], certainties[at])
        condition = f"{questions[parents[at]]} {labels[at]}: " if at else ""
        cards.append(
            Card(
                excerpt.ids[at],
                clipped(title, _TITLE_ROOM, measure(TITLE, bold=True)),
                figure,
                supports[at],
                label=_label_lines(labels[at]),
                tooltip=f"{condition}{answers[at]} {certainties[at]}, {supports[at]}",
                hidden=f"{leaf_count(hidden)} folded" if hidden else "",
                is_open=bool(is_open),
                colour=colours[at],
                bar=bars[at],
                curve=curves[at],
            )
        )
    return cards


def _label_lines(text: str) -> list[str]:
    """Break a label into lines. In a long one, what it says of gaps has its own."""
    clauses = [text] if width(text, LABEL) <= _LABEL_ROOM else _GAP_CLAUSE.split(text)
    return [
        line
        for clause in clauses
        for line in wrapped(clause, _LABEL_ROOM, measure(LABEL), _LABEL_LINES)
    ]
