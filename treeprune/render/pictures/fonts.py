"""How wide text is in a picture, with no font at hand, and which fonts to ask for."""

import unicodedata
from collections.abc import Callable
from functools import cache, partial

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
    """Order the font families. resvg takes the first installed, and what it lacks from any."""
    has_cjk = any(_ems(letter) == 1 for letter in set(text))
    families = (_CJK, _LATIN) if has_cjk else (_LATIN, _CJK)
    return ", ".join([*families, "'DejaVu Sans'", "sans-serif"])


def width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_ems, text)) * size * (_BOLD if bold else 1)


def measure(size: float, bold: bool = False) -> Callable[[str], float]:
    """Make a function that gives a text's width in this font."""
    return partial(width, size=size, bold=bold)


@cache
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.3 if unicodedata.category(letter) == "So" else 1.0  # emoji are wider still
    return _WIDTHS.get(letter, 0.58 if letter.isascii() else 0.78)
