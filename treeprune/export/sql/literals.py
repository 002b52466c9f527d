"""Names, text and numbers in SQL, written so that every engine reads the same value."""

from decimal import Decimal
from math import ulp

from treeprune.errors import InputError
from treeprune.support.advice import option

# SQLite misreads smaller numbers whatever their digits, so they are scaled by a power of two.
_TINY, _SCALE = 1e-280, 2.0**200


def identifier(name: str) -> str:
    return '"' + _without_nul(name).replace('"', '""') + '"'


def text_literal(text: str) -> str:
    return "'" + _without_nul(text).replace("'", "''") + "'"


def number_literal(number: float) -> str:
    """Write a number with an exponent. Without one, DuckDB reads a DECIMAL and rounds twice."""
    if 0 < abs(number) < _TINY:
        return f"({number * _SCALE:.16e} * {1 / _SCALE:.16e})"
    text = repr(number).removesuffix(".0")
    # SQLite rounds twice too, which shows if the digits lie almost midway between two floats.
    if abs(float(Decimal(text) - Decimal(number))) > 0.49 * ulp(number):
        return f"{number:.16e}"
    return text if "e" in text else f"{text}e0"


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise InputError(
            f"SQL cannot hold the NUL character in {text!r:.60}. Use {option('to', 'python')}."
        )
    return text
