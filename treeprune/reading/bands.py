"""Categories that are bands of a quantity, such as under 18, 18-24 and 65+, and their order."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from treeprune.reading.numbers import parse_number

_NUMBER = re.compile(r"((?<![\w\s.,%])-|(?<=, )-)?(\d+(?:[.,]\d{3})*(?:\.\d+)?|inf\b) ?(k\b)?")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|up to|younger|lt)\b|以下|未满")
_ABOVE = re.compile(r"[>≥]|\+|\b(over|above|more|plus|older|greater|and up|ge)\b|以上")
_TO = re.compile(r"[-–—~,<≤至]|\b(to|through|thru|bis|and)\b")
_LEAST_BANDS = 3
# Answers such as "unknown", which follow the bands.
_MOST_OTHERS = 2


def in_band_order(levels: Sequence[str]) -> list[str] | None:
    """Sort levels that are bands with no overlap, or give None if they are not."""
    bounds = {level: found for level in levels if (found := _bounds(level.lower()))}
    others = [level for level in levels if level not in bounds]
    if len(bounds) < _LEAST_BANDS or len(others) > _MOST_OTHERS:
        return None
    if all(low == high for low, high in bounds.values()):
        return None
    bands = sorted(bounds, key=bounds.__getitem__)
    is_apart = all(bounds[one][1] <= bounds[other][0] for one, other in pairwise(bands))
    return bands + others if is_apart else None


def _bounds(text: str) -> tuple[float, float] | None:
    matches = list(_NUMBER.finditer(text))
    match [_value(found) for found in matches]:
        case [only] if _BELOW.search(text):
            return -inf, only
        case [only]:
            return only, inf if _ABOVE.search(text) else only
        case [low, high] if _TO.search(text, matches[0].end(), matches[1].start()):
            if matches[1][3] and not matches[0][3] and low * 1000 < high:  # 10-20k
                low *= 1000
            return (low, high) if low < high else None
    return None


def _value(found: re.Match[str]) -> float:
    sign, digits, thousands = found.groups("")
    number = parse_number(sign + digits)
    value = (number.point or number.comma or 0.0) if number else 0.0
    return value * 1000 if thousands else value
