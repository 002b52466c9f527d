"""Many texts as numbers at once, and the unit that they share.

Texts that differ only in their digits have one *shape*, which is parsed once: $1,234.56 and
$9,870.00 are both $1,111.11.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import mode

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprune.reading.levels import is_decimal
from treeprune.reading.numbers import GAP_WORDS, parse_number, unit_of, unit_stem
from treeprune.support.arrays import Floats, Ints

# Floats hold whole numbers of this many digits exactly, so one division rounds them correctly.
_EXACT_DIGITS = 15
_NOT_DIGITS = bytes(set(range(256)).difference(b"0123456789\0"))
_UNIT_TEXTS = 500


def parse_numbers(texts: Sequence[str], unit: str) -> tuple[Floats, Floats, NDArray[np.str_]]:
    """Give each text's value with a decimal point and with a comma, or NaN, and its unit."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "?") for text in texts)
    data = joined.encode()
    codes, shapes = _shapes(data)
    codes = codes[: len(texts)]
    numbers = [parse_number(shape, unit) for shape in shapes]
    readings = np.array([number[:2] if number else (None, None) for number in numbers], np.float64)
    values = readings[codes]

    digits = np.array([_scalable_digits(shape) for shape in shapes])
    is_readable = ~np.isnan(readings).all(axis=1)
    if (scaled := (is_readable & (digits > 0))[codes]).any():
        # Each shape's value is its digits over a power of ten, and so is each text's.
        with np.errstate(all="ignore"):
            divisors = np.round(digits[:, None] / readings)
        wholes = np.array(data.translate(None, _NOT_DIGITS).split(b"\0"), object)[scaled]
        values[scaled] = wholes.astype(np.float64)[:, None] / divisors[codes[scaled]]
    # A plain number with an exponent, or with so many digits, has no second reading.
    is_plain = np.array([is_decimal(shape) and shape[-4:-3] != "." for shape in shapes])
    if (plain := (is_plain & (digits == 0))[codes]).any():
        exact = np.array(texts, object)[plain].astype(np.float64)
        has_point = np.array(["." in shape for shape in shapes])[codes[plain]]
        values[plain] = np.column_stack([exact, np.where(has_point, np.nan, exact)])
    for index in np.flatnonzero((is_readable & (digits == 0) & ~is_plain)[codes]).tolist():
        number = parse_number(texts[index], unit)
        values[index] = np.array(number[:2] if number else None, np.float64)
    units = np.array([number.unit if number else "" for number in numbers])
    return values[:, 0], values[:, 1], units[codes]


def common_unit(texts: Sequence[str]) -> str:
    """Find the unit, such as kg, that follows most of the texts, or give an empty string."""
    spread = [text for text in texts[:: len(texts) // _UNIT_TEXTS + 1] if text not in GAP_WORDS]
    units = sorted(filter(None, map(unit_of, spread)))
    for stem, count in Counter(map(unit_stem, units)).most_common(1):
        if count > max(len(spread) / 2, 1):
            return mode(unit for unit in units if unit_stem(unit) == stem)
    return ""


def _shapes(data: bytes) -> tuple[Ints, list[str]]:
    """Turn digits into ones, but for a leading zero: 0,123 cannot have a thousands mark."""
    letters = np.frombuffer(data, np.uint8).copy()
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    leads = np.append(True, ~is_digit[:-1])[: len(letters)]
    letters[is_digit & ~(leads & (letters == ord("0")))] = ord("1")
    codes, shapes = pd.factorize(np.array(letters.tobytes().split(b"\0"), object))
    return codes, [shape.decode() for shape in shapes]


def _scalable_digits(shape: str) -> float:
    """Read a shape's digits as one whole number, or 0 if its texts must be parsed one by one."""
    digits = "".join(filter(str.isdigit, shape))
    has_exponent = any(f"{digit}e" in shape.lower() for digit in "01.")
    is_exact = digits.isascii() and 0 < len(digits) <= _EXACT_DIGITS and not has_exponent
    return float(digits) if is_exact else 0.0
