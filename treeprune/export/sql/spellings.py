"""The texts that `predict` takes for each category, listed for SQL, which matches text exactly."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from math import isfinite

from treeprune.data.schema import Column
from treeprune.reading.levels import UNSEEN, Codebook, canonical, is_decimal, looser_forms

# The characters that the query turns into spaces.
BLANKS = "\t\xa0"
# The blocks of code points that hold most other forms of letters, spaces and punctuation.
VARIANT_BLOCKS = ((1, 31), (688, 879), (7468, 7615), (8192, 12288), (12593, 13311))
FIRST_OF_LAST_BLOCK = 0xD800

_FULL_WIDTH = {point: point + 0xFEE0 for point in range(0x21, 0x7F)} | {0x20: 0x3000}
# What the words of a column become where a loader takes them for booleans.
_BOOLEANS = ({"yes": "true", "no": "false"}, {"t": "true", "f": "false"})
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?", re.ASCII)
_SPACES = re.compile(f"[ {BLANKS}]+")


class Spellings:
    """Each attribute that maps to codes agrees with the codebook of `predict`."""

    def __init__(self, column: Column) -> None:
        codes = column.codes()
        codebook = Codebook(codes)
        usual = [text for level in codes for text in _usual_forms(level)]
        texts = [*codes, *usual, *column.spellings, *_unicode_forms(usual)]
        cleaned = dict.fromkeys(_SPACES.sub(" ", text).strip(" ") for text in texts)
        found = ((text, codebook.code(text.strip())) for text in cleaned if text.strip())
        self.texts = {text: code for text, code in found if code != UNSEEN}
        by_value = defaultdict(set)
        for level in filter(is_decimal, codes):
            by_value[float(level)].add(codes[level])
        values = [n for n in map(float, filter(is_decimal, self.texts)) if isfinite(n)]
        # For a cell that has a decimal point, or a numeric type.
        self.numbers = {n: min(by_value[n]) for n in values if len(by_value[n]) == 1}
        # Values whose category depends on how they are written, as with 01 and 1.
        self.doubtful_numbers = sorted(set(values) - self.numbers.keys())
        # For a cell that a loader has made a boolean or a time.
        typed = _as_typed(list(codes))
        claims = Counter(typed.values())
        self.typed = {text: codes[level] for level, text in typed.items() if claims[text] == 1}
        letters = {letter for text in usual for letter in canonical(text)}
        parts = [unicodedata.normalize("NFD", letter) for letter in letters]
        letters |= {part[0] for part in parts}
        # The characters that the categories are made of, once they are normalised.
        self.alphabet = "".join(sorted(filter(_is_ordinary, letters | {" ", "."})))
        # The code points outside the blocks that may be other forms of those characters.
        folded = set(self.alphabet.casefold())
        others = {mark for part in parts for mark in part[1:]}
        others |= {letter for letter, form in _normal_forms().items() if set(form) <= folded}
        self.variants = sorted(ord(c) for c in others - letters if _is_ordinary(c))


def _usual_forms(level: str) -> Iterator[str]:
    """Spell a level in each letter case, and with and without a final period."""
    forms = dict.fromkeys([level, *(form(level) for form in looser_forms(level, False))])
    if {"true", "false"} & forms.keys():
        forms["1" if "true" in forms else "0"] = None
    for form in forms:
        if form.isdigit():
            yield f"{form}.0"
        for text in (form, form.lower(), form.capitalize(), form.title(), form.upper()):
            yield from (text, f"{text}.")


def _unicode_forms(texts: list[str]) -> Iterator[str]:
    for text in dict.fromkeys(texts):
        yield unicodedata.normalize("NFD", text)
        if not text.endswith("."):
            yield text.translate(_FULL_WIDTH)


def _as_typed(levels: list[str]) -> dict[str, str]:
    """Spell the levels as they read once a loader takes them for booleans or times."""
    for words in _BOOLEANS:
        if all(level.lower() in words for level in levels):
            return {level: words[level.lower()] for level in levels}
    if all(map(_CLOCK.fullmatch, levels)):
        return {level: "{:0>2}:{}:{}".format(*level.split(":"), "00") for level in levels}
    return {}


def _is_ordinary(letter: str) -> bool:
    point = ord(letter)
    is_in_block = any(first <= point <= last for first, last in VARIANT_BLOCKS)
    return not is_in_block and point < FIRST_OF_LAST_BLOCK


@cache
def _normal_forms() -> dict[str, str]:
    """Map the ordinary characters that matching would change, other than by case, to the result."""
    # From the last block up to the surrogates, ideographs and syllables stay as they are.
    letters = filter(_is_ordinary, map(chr, range(128, VARIANT_BLOCKS[-1][0])))
    forms = ((letter, canonical(letter).casefold()) for letter in letters if letter not in BLANKS)
    return {letter: form for letter, form in forms if form not in (letter, letter.lower())}
