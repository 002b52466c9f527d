"""How wide text is in a picture, and fitting it to a width, with no font at hand."""

import unicodedata
from functools import cache

# These share Helvetica's widths.
_LATIN = "Helvetica, Arial, 'Liberation Sans'"
_CJK = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', 'Source Han Sans SC'"
# In ems, rounded up.
_WIDTHS = {
    letter: width
    for letters, width in [
        (" .,:;'|!ijlftI/\\[]·", 0.3), ('r(){}-"*', 0.38), ("ABCDEFGHKNOPQRSUVXYZ&w", 0.74),
        ("mMW%@…", 0.96),
    ]
    for letter in letters
}  # fmt: skip
_BOLD = 1.09


def fonts_for(text: str) -> str:
    """resvg takes the first family that is installed, and what that lacks from any font at all."""
    has_cjk = any(_ems(letter) == 1 for letter in set(text))
    families = (_CJK, _LATIN) if has_cjk else (_LATIN, _CJK)
    return ", ".join([*families, "'DejaVu Sans'", "sans-serif"])


def width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_ems, text)) * size * (_BOLD if bold else 1)


def clipped(text: str, room: float, size: float, bold: bool = False) -> str:
    """The text, or as much of it as fits before an ellipsis."""
    if _fitting(text, room, size, bold) == len(text):
        return text
    return text[: _fitting(text, room - size, size, bold)].rstrip() + "…"


def wrapped(text: str, room: float, size: float, most_lines: int) -> list[str]:
    """Lines break after spaces and, failing that, anywhere."""
    lines: list[str] = []
    while len(lines) < most_lines - 1 and (end := _fitting(text, room, size)) < len(text):
        space = text.rfind(" ", 0, end + 1)
        end = space + 1 if space > end // 3 else end
        lines.append(text[:end].rstrip())
        text = text[end:]
    return [*lines, clipped(text, room, size)] if text else lines


def _fitting(text: str, room: float, size: float, bold: bool = False) -> int:
    for count, letter in enumerate(text):
        room -= width(letter, size, bold)
        if room < 0:
            return count
    return len(text)


@cache
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.3 if unicodedata.category(letter) == "So" else 1.0  # emoji are wider still
    return _WIDTHS.get(letter, 0.58 if letter.isascii() else 0.78)
