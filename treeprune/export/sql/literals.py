"""Numbers and moments in SQL, written so that every engine reads the same value."""

from datetime import datetime, timedelta
from decimal import Decimal
from math import floor, ulp

# SQLite misreads smaller numbers whatever their digits, so they are scaled by a power of two.
_TINY, _SCALE = 1e-280, 2.0**200
# A DECIMAL this short is the ratio of two exact floats, so it is rounded only once.
_SHORT = 15
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def number_literal(number: float) -> str:
    """Write a number with an exponent. Without one, DuckDB reads a DECIMAL and rounds twice."""
    if 0 < abs(number) < _TINY:
        return f"({number * _SCALE:.16e} * {1 / _SCALE:.16e})"
    text = repr(number).removesuffix(".0")
    # SQLite rounds twice too, which shows if the digits lie almost midway between two floats.
    if abs(float(Decimal(text) - Decimal(number))) > 0.49 * ulp(number):
        return f"{number:.16e}"
    return text if "e" in text else f"{text}e0"


def bound_literal(number: float) -> str:
    """Write a number that a float is compared with, without an exponent if that is safe."""
    text = number_literal(number)
    return text.removesuffix("e0") if len(text) <= _SHORT else text


def date_literal(seconds: float) -> str:
    """Write the last microsecond at or before the threshold. Its shorter forms sort before it."""
    earliest, latest = ((bound - _EPOCH) // _MICROSECOND for bound in (datetime.min, datetime.max))
    # Far from 1970, several microseconds round to the same number of seconds.
    count = floor(seconds * 1e6) + 100
    while count / 1e6 > seconds and earliest < count < latest + 200:
        count -= 1
    moment = _EPOCH + min(max(count, earliest), latest) * _MICROSECOND
    return f"'{moment.isoformat(' ', 'microseconds')}'"
