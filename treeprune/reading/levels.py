"""Which texts are the same category, and the order of categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from treeprune.reading.numbers import number_text
from treeprune.support.arrays import Floats

if TYPE_CHECKING:  # a saved tree needs its levels, and no pandas
    from treeprune.reading.cells import Cells

# The code of a category that is not listed.
UNSEEN = -1

_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0+")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_WORD = re.compile(r"[^\W\d_]{3}|^no\b|^ok\b|^ja\b", re.IGNORECASE)


def canonical(text: str) -> str:
    """Put a text in the form that all spellings of one category share."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split())
    if _WHOLE_WITH_POINT.fullmatch(text):
        return text.partition(".")[0]
    return text.lower() if text.lower() in ("true", "false") else text


def _word_form(text: str) -> str:
    """Make one word of Male, MALE and male., but leave codes such as AA, Aa and AaBb alone."""
    text = canonical(text).translate(_TYPOGRAPHY)
    if any(map(str.isalpha, text)):
        text = text.removesuffix(".")
    is_word = _WORD.search(text) and (text.isupper() or text.istitle() or text[1:].islower())
    return text.casefold() if is_word else text


def _number_form(text: str) -> str:
    return number_text(float(text)) if _DECIMAL.fullmatch(text) else text


def _truth_form(text: str) -> str:
    """Read 1 and 0 as true and false, as databases write them."""
    return {"1": "true", "0": "false"}.get(text := canonical(text), text)


def _unquoted_form(text: str) -> str:
    """Drop single quotes, which are part of a cell unless its whole file uses them."""
    return canonical(text).strip("'")


def looser_forms(text: str, was_number: bool) -> list[Callable[[str], str]]:
    """List the forms under which a text may match a level, from the strictest on."""
    # 2.50 is 2.5, but 01 is 1 only if a frame has already made it so.
    if was_number or "." in text:
        return [canonical, _word_form, _number_form, _truth_form, _unquoted_form]
    return [canonical, _word_form, _truth_form, _unquoted_form]


def find_levels(cells: "Cells", exact: bool) -> tuple[list[str], dict[str, str]]:
    """Sort the categories, in their commonest spellings, and map each variant word to one.

    With `exact`, words that differ in letter case or punctuation stay apart.
    """
    rows: Counter[str] = Counter()
    for text, count in zip(cells.texts, cells.counts.tolist(), strict=True):
        rows[text] += count
    key = canonical if exact else _word_form
    levels: dict[str, str] = {}
    variants = {}
    for text in sorted(rows, key=lambda text: (-rows[text], len(text), text)):
        level = levels.setdefault(key(text), text)
        if level != text and canonical(level) != canonical(text):
            variants[text] = level
    return in_order(levels.values()), variants


def is_decimal(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text))


def in_order(levels: Iterable[str]) -> list[str]:
    """Sort by value if all are numbers, or else by code point."""
    ordered = sorted(levels)
    return sorted(ordered, key=float) if all(map(is_decimal, ordered)) else ordered


class Codebook:
    """The code of a text: that of the level spelled the same, or else of the only one like it."""

    def __init__(self, codes: Mapping[str, int]) -> None:
        self._exact = codes
        self._by_form: dict[Callable[[str], str], dict[str, int]] = {}

    def code(self, text: str, was_number: bool = False) -> int:
        if text in self._exact:
            return self._exact[text]
        for form in looser_forms(text, was_number):
            if (code := self._keyed_by(form).get(form(text), UNSEEN)) != UNSEEN:
                return code
        return UNSEEN

    def codes_of(self, cells: "Cells") -> Floats:
        """Find a code for each distinct text."""
        return np.array([self.code(text, cells.from_numbers) for text in cells.texts], np.float64)

    def _keyed_by(self, form: Callable[[str], str]) -> dict[str, int]:
        if form not in self._by_form:
            codes = self._by_form[form] = {}
            for level, code in self._exact.items():
                if codes.setdefault(form(level), code) != code:
                    codes[form(level)] = UNSEEN
        return self._by_form[form]
