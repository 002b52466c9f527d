"""Numbers as people write them: 1.234,5 and $1,200 and 12% and (300)."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

# A decimal mark, or the order of a date's parts.
Notation = Literal["point", "comma", "dmy", "mdy"]

# What stands for a gap among numbers or dates. Among categories, these are categories.
GAP_WORDS = frozenset(
    spelling
    for word in (
        "na", "n/a", "n.a.", "nan", "NaN", "NaT", "<na>", "null", "none", "nil", "missing", "\\n",
        "?", ".", "..", "-", "--", "–", "—",
        "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
    )
    for spelling in (word, word.upper(), word.title())
)  # fmt: skip

# Kernels want finite values, so infinity is held as this. Every threshold is below it.
INFINITY = sys.float_info.max

LEADING_ZERO = re.compile(r"0\d+")

_CURRENCY = r"(?:US|[ACR]|HK|NT)?\$|[€£¥₹₩₽₺₪฿元円]|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|kr\.?|zł|Kč"
_SIGNS = {
    "USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "kr.": "kr",
    "CNY": "¥", "RMB": "¥", "元": "¥", "JPY": "¥", "円": "¥",
}  # fmt: skip
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?:[eE](?P<exponent>[-+]?\d{1,4}))?"
    rf" ?(?:(?P<percent>%)|(?P<after>{_CURRENCY}))?(?P<last_sign>-?)",
    re.ASCII,
)
_INFINITE = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)
# A unit is one word, unless its first is as short as in sq ft. 12 Main St is an address.
_MEASURE = re.compile(r"(.*\d) ?((?:°|[^\W\d_]{2}\.? |° )?[^\W\d_]+(?:/[^\W\d_]+)?[23.]?|°)")
_LOOKALIKES = str.maketrans("−–’", "--'")


def _digits_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:[{grouping}' ]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}}"
    return re.compile(rf"(?P<whole>\d*|{thousands}|{lakhs})(?:[{mark}](?P<fraction>\d*))?")


_DIGITS = (_digits_pattern(".", ","), _digits_pattern(",", "."))


class Number(NamedTuple):
    """A text's value under each decimal mark, or None where that mark does not fit."""

    point: float | None
    comma: float | None
    # "%", a currency by its sign, a word such as kg, or "".
    unit: str


def parse_number(text: str, unit: str = "") -> Number | None:
    """Read a number. Besides a currency or a percent sign, only `unit` may stand beside it."""
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).strip()
    if infinite := _INFINITE.fullmatch(text):
        return Number(float(f"{infinite[1]}inf"), float(f"{infinite[1]}inf"), "")
    if unit and (measure := _MEASURE.fullmatch(text)) and unit_stem(measure[2]) == unit_stem(unit):
        number = parse_number(measure[1])
        return number._replace(unit=unit) if number and not number.unit else None
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if not (parts := _WRITTEN.fullmatch(text)):
        return None
    sign = parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    exponent = int(parts["exponent"] or 0) - (2 if parts["percent"] else 0)

    def value(pattern: re.Pattern[str]) -> float | None:
        if len(sign) > 1 or not (digits := pattern.fullmatch(parts["digits"])):
            return None
        whole = "".join(filter(str.isdigit, digits["whole"]))
        return float(f"{sign}{whole}.{digits['fraction'] or 0}e{exponent}")

    point, comma = map(value, _DIGITS)
    if point is None and comma is None:
        return None
    unit = parts["percent"] or parts["before"] or parts["after"] or ""
    return Number(point, comma, _SIGNS.get(unit, unit))


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def unit_of(text: str) -> str:
    """Give the word that follows a number, as in 75 kg, or else an empty string."""
    measure = _MEASURE.fullmatch(unicodedata.normalize("NFKC", text))
    return measure[2] if measure and parse_number(measure[1]) and not parse_number(text) else ""


def unit_stem(unit: str) -> str:
    """Make one unit of Years and year, but not of ms and m."""
    unit = unit.lower().removesuffix(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit


def marks_shown(numbers: Iterable[Number | None]) -> set[Notation]:
    """Collect the decimal marks of those numbers that can be read in only one way."""
    return {
        "point" if number.comma is None else "comma"
        for number in numbers
        if number and None in (number.point, number.comma)
    }


def number_text(number: float) -> str:
    """Write the shortest text that reads back as the number: 1, not 1.0."""
    return repr(float(number) + 0.0).removesuffix(".0")
