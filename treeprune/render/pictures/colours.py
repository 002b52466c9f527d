"""What colour says about a node, in hues that colour-blind readers can tell apart."""

from functools import cache

import numpy as np

from treeprune.outcomes.base import Outcome
from treeprune.render.excerpt import Excerpt
from treeprune.support.arrays import Floats, Ints

# Okabe and Ito's palette.
HUES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#333333")
_REST = "#c5cbd3"
# Viridis from light to dark, without the yellow that is lost on white.
RAMP = ("#bddf26", "#5ec962", "#21918c", "#3b528b", "#440154")
_SHADES = 64

# Coloured stretches from the left, each with its share of the whole length.
Bar = list[tuple[str, float]]


class ByClass:
    """A hue for each class."""

    is_scale = False

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt
        self._labels = excerpt.outcome.decisions[excerpt.indices]

    def legend(self) -> list[tuple[str, str]]:
        return list(zip(HUES, self._excerpt.tree.schema.target.classes, strict=False))

    def colours(self) -> list[str]:
        return [HUES[label] for label in self._labels.tolist()]

    def bars(self) -> list[Bar]:
        hues = [hue for hue, _ in self.legend()]
        return [
            [part for part in zip(hues, shares, strict=True) if part[1] > 0]
            for shares in self._shares().round(3).tolist()
        ]

    def _shares(self) -> Floats:
        return self._excerpt.outcome.outputs_at(self._excerpt.indices)


class ByRank(ByClass):
    """Nobody can tell dozens of hues apart. So words name the class, and colour says how sure."""

    def legend(self) -> list[tuple[str, str]]:
        return [(HUES[0], "predicted class"), (HUES[1], "next likeliest"), (_REST, "all others")]

    def colours(self) -> list[str]:
        return [HUES[0]] * len(self._excerpt)

    def _shares(self) -> Floats:
        return np.vstack(
            list(map(self._ranked, self._excerpt.outcome.batches(self._excerpt.indices)))
        )

    def _ranked(self, at: Ints) -> Floats:
        outcome = self._excerpt.outcome
        others, predicted = outcome.outputs_at(at), (np.arange(len(at)), outcome.decisions[at])
        own, others[predicted] = others[predicted], 0
        second = others.max(axis=1)
        return np.column_stack([own, second, others.sum(axis=1) - second])


class ByValue:
    """A scale from the least value shown to the greatest."""

    is_scale = True

    def __init__(self, values: Floats, scaled: Floats, outcome: Outcome) -> None:
        low, high = float(scaled.min()), float(scaled.max())
        self._ends = outcome.scale_texts(np.array([low, high]))
        places = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
        self._places = places.clip(0, 1)

    def legend(self) -> list[tuple[str, str]]:
        return list(zip((RAMP[0], RAMP[-1]), self._ends, strict=True))

    def colours(self) -> list[str]:
        shades: Ints = np.rint(self._places * _SHADES).astype(np.int64)
        return list(map(_shade, shades.tolist()))

    def bars(self) -> list[Bar]:
        lengths = (0.04 + 0.96 * self._places).round(3)  # the least value still shows its colour
        return [[part] for part in zip(self.colours(), lengths.tolist(), strict=True)]


def scheme_for(excerpt: Excerpt, beside: Excerpt | None = None) -> ByClass | ByValue:
    """Choose the colours. A tree that is shown beside another takes that one's scale."""
    beside = beside or excerpt
    values, scaled = excerpt.outcome.colour_scale, beside.outcome.colour_scale
    if values is not None and scaled is not None:
        return ByValue(values[excerpt.indices], scaled[beside.indices], excerpt.outcome)
    return (ByClass if excerpt.tree.schema.n_classes <= len(HUES) else ByRank)(excerpt)


@cache
def tint(colour: str) -> str:
    """Pale enough to write on."""
    return _mixed(colour, "#ffffff", 0.87)


@cache
def _shade(step: int) -> str:
    place = step / _SHADES * (len(RAMP) - 1)
    stop = min(int(place), len(RAMP) - 2)
    return _mixed(RAMP[stop], RAMP[stop + 1], place - stop)


def _mixed(one: str, other: str, amount: float) -> str:
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * amount) for a, b in pairs).hex()
