"""Numbers written for people to read."""

from collections.abc import Callable

import numpy as np

from treeprune.support.arrays import Floats


def number(value: float | None, digits: int = 4) -> str:
    """Write a figure to about `digits` places, as briefly as keeps it readable."""
    if value is None or value != value or abs(value) == float("inf"):
        return "–"
    if abs(value) >= 1e12 or 0 < abs(value) < 10**-digits:
        return f"{value:.3g}"
    if abs(value - round(value)) <= 1e-12 * abs(value):
        return f"{round(value):,}"
    whole_digits = len(str(int(abs(value))))
    return f"{value:,.{max(digits + 1 - whole_digits, 0)}f}"


def share(value: float | None, places: int = 4) -> str:
    """Write accuracy or its like to fixed places, so that figures line up."""
    if value is None or value != value:
        return "–"
    return f"{value:.{places}f}" if abs(value) < 1e4 else f"{value:.3g}"


def percent(share: float) -> str:
    """Write a share as a percentage, in which only certainty is 0% or 100%."""
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def value_texts(values: Floats) -> list[str]:
    """Write values with enough digits to tell them apart, however far from zero they lie."""
    span, size = float(np.ptp(values)), float(np.max(abs(values)))
    digits = 4 + int(np.log10(max(size / span, 1))) if span else 6
    return texts_of(lambda value: significant(value, min(digits, 16)), values)


def significant(value: float, digits: int) -> str:
    text = f"{value + 0.0:,.{digits}g}"
    return f"{value:,.0f}" if "e+" in text and abs(value) < 1e15 else text


def brief(value: float) -> str:
    """Write a figure to three significant digits, or a dash if there is none."""
    return "–" if value != value else significant(value, 3)


def texts_of(text_of: Callable[[float], str], values: Floats) -> list[str]:
    """Apply `text_of` to each value, once for each distinct one."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(text_of, distinct.tolist())), object)[places].tolist()


def rate_text(rate: float) -> str:
    """Write a rate as a percentage, with a decimal where it is small."""
    if rate != rate:
        return "–"
    if 1e-9 < rate < 0.0005:
        return "<0.1%"
    return f"{rate:.1%}" if 0.0005 <= rate < 0.0995 else percent(rate)


def weight_text(weight: float) -> str:
    return number(weight, 2)


def short_between(low: float, high: float) -> float:
    """Find a number of few digits that is at least `low`, and below `high` if there is room."""
    middle = low / 2 + high / 2
    candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((x for x in candidates if low <= x < high), float(low))


def p_text(p: float | None) -> str:
    if p is None or np.isnan(p):
        return ""
    return "<0.001" if p < 0.001 else f"{p:.3f}"
