"""A column as its distinct texts, so that each is worked on once however many rows hold it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from treeprune.reading.numbers import number_text
from treeprune.support.arrays import Floats, Ints, Mask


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
        if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
            # As objects, True would equal 1, and lists would have no hash.
            column = column.map(cell_text, na_action="ignore")
        codes, distinct = pd.factorize(column)
        written = [cell_text(value).strip(" \0") for value in distinct.tolist()]
        texts = list(map(str.strip, written))
        padded = frozenset() if texts == written else frozenset(written).difference(texts)
        if not all(texts):
            filled = np.array([bool(text) for text in texts] + [False])
            codes = np.where(filled, np.cumsum(filled) - 1, -1)[codes]
        return cls(list(filter(None, texts)), codes, holds_numbers(column), padded)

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


def cell_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return number_text(float(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
