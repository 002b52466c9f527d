"""Words for people: plurals, lists, safe text and line breaks."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import inf

# Control characters, and those that reorder a line, could forge or hide output. XML also
# forbids the surrogates and the last two.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*", re.ASCII | re.IGNORECASE)


def visible(text: str) -> str:
    """Escape the characters that a terminal would obey rather than show."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """Write a number with its noun: '1 row', '1,200 rows'."""
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"


def leaf_count(count: int) -> str:
    return counted(count, "leaf", "leaves")


def wrapped(
    text: str, room: float, width_of: Callable[[str], float] = len, most_lines: float = inf
) -> list[str]:
    """Break text into lines no wider than `room`: at spaces or, failing that, anywhere."""
    lines: list[str] = []
    while len(lines) + 1 < most_lines and (end := _fitting_length(text, room, width_of)) < len(
        text
    ):
        space = text.rfind(" ", 1, end + 1)
        end = max(end, 1) if space < 0 else space + 1
        lines.append(text[:end].rstrip(" "))
        text = text[end:]
    return [*lines, clipped(text, room, width_of)] if text else lines


def clipped(text: str, room: float, width_of: Callable[[str], float] = len) -> str:
    """Cut text to `room`, ending in an ellipsis if any is lost."""
    if _fitting_length(text, room, width_of) == len(text):
        return text
    return text[: _fitting_length(text, room - width_of("…"), width_of)].rstrip() + "…"


def _fitting_length(text: str, room: float, width_of: Callable[[str], float]) -> int:
    """Count the leading characters that fit in `room`."""
    if len(text) <= 2 * room and width_of(text) <= room:  # most text fits, and this is quicker
        return len(text)
    for count, letter in enumerate(text):
        room -= width_of(letter)
        if room < 0:
            return count
    return len(text)


def either(names: Sequence[str]) -> str:
    """Join alternatives: 'a, b or c'."""
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
