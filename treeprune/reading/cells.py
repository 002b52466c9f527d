"""A column as its distinct texts, so that each is worked on once however many rows hold it."""

from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from treeprune.reading.numbers import number_text
from treeprune.support.arrays import Floats, Ints, Mask

# The significant digits that a float32 may need. The fewest that tell it apart are kept.
_FLOAT32_DIGITS = (9, 8, 7, 6)
_POWERS_OF_TEN = np.array([10**power for power in range(23)], np.float64)


@dataclass(frozen=True, eq=False)
class Cells:
    # Stripped and never empty. Two may be equal, if they differed only in their spaces.
    texts: list[str]
    # Each row's index in `texts`, or -1 if it is empty.
    codes: Ints
    # Whether they were typed as numbers, so that how they were once written is lost.
    from_numbers: bool = False
    # The cells that had more around their text than plain spaces, such as a tab.
    padded: frozenset[str] = frozenset()

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        if _holds_float32(column):
            column = pd.Series(float_values(column))
        elif isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "O":
            column = column.astype(object)
        if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
            # As objects, True would equal 1, and lists would have no hash.
            column = column.map(cell_text, na_action="ignore")
        codes, distinct = pd.factorize(column)
        written = distinct.tolist()
        if set(map(type, written)) != {str} or not all(map(str.isascii, written)):
            written = list(map(cell_text, written))
        written = list(map(str.strip, written, repeat(" \0")))
        texts = list(map(str.strip, written))
        padded = frozenset() if texts == written else frozenset(written).difference(texts)
        return cls(texts, codes, holds_numbers(column), padded).without({""})

    def without(self, gaps: AbstractSet[str]) -> "Cells":
        """Empty the cells that hold one of these texts."""
        if gaps.isdisjoint(self.texts):
            return self
        kept = np.array([text not in gaps for text in self.texts] + [False])
        codes = np.where(kept, np.cumsum(kept) - 1, -1)[self.codes]
        return replace(self, texts=self.among(kept), codes=codes)

    @cached_property
    def counts(self) -> Ints:
        """The number of rows that hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, by_text: Floats) -> Floats:
        """Give a value for each row, given one for each text. Empty cells are NaN."""
        return np.append(by_text, np.nan)[self.codes]

    def first(self, chosen: Mask) -> tuple[int, str]:
        """Find the first row that holds one of the chosen texts, and its text."""
        row = int(np.argmax(np.append(chosen, False)[self.codes]))
        return row, self.texts[self.codes[row]]

    def among(self, chosen: Mask) -> list[str]:
        return [self.texts[index] for index in np.flatnonzero(chosen)]


def holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _holds_float32(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) == 4


def float_values(column: pd.Series) -> Floats:
    """Give numbers as float64."""
    if column.dtype == np.float64:
        return column.to_numpy()
    values = column.to_numpy(np.float64, na_value=np.nan)
    return as_shown(values) if _holds_float32(column) else values


def as_shown(values: Floats) -> Floats:
    """Turn widened float32 values into the decimals that they show, as in a CSV file."""
    short, result = values.astype(np.float32), values
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(abs(values))).astype(np.intp)
        for digits in _FLOAT32_DIGITS:
            up = _POWERS_OF_TEN.take(digits - 1 - magnitude, mode="clip")
            down = _POWERS_OF_TEN.take(magnitude + 1 - digits, mode="clip")
            rounded = np.rint(values * up / down) * down / up
            result = np.where(rounded.astype(np.float32) == short, rounded, result)
    return result


def cell_text(value: object) -> str:
    if type(value) is str:
        # Half a surrogate pair could not be saved.
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, float | np.floating):
        return number_text(float(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
