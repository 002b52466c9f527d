"""How a tree came to be: what it needs to regrow, to find its rows, and to account for itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct

from treeprune.data.copies import Sketch
from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.hashing import packed, unpacked
from treeprune.data.parts import Holdout, Part
from treeprune.data.profile import Profile
from treeprune.data.resampling import Resampler
from treeprune.errors import Damaged
from treeprune.settings.fields import Amount, Count, CriterionName, Fraction, Loss, Missing, Whole
from treeprune.support.arrays import Ints

# In a map of the parts, these are 1, 2 and 3. A row in none is 0.
_MAPPED = (Part.TRAIN, Part.VALIDATION, Part.TEST)


class Recipe(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The settings of growth, with the defaults filled in."""

    algorithm: str
    criterion: CriterionName
    missing: Missing
    max_depth: Whole | None = None
    min_leaf: Amount = 0.0
    min_split: Amount = 0.0
    min_gain: Amount = 0.0
    guard_levels: bool = True
    # These matter to a distilled tree alone.
    loss: Loss = "errors"
    favor: Literal["size", "accuracy"] = "size"
    max_leaves: Count | None = None
    seed: Whole = 0
    # And this to ctree.
    significance: Fraction | None = None


class Training(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The table that a tree grew from. Paths are absolute in memory, and relative in a file."""

    fingerprint: Fingerprint
    holdout: Holdout
    path: str | None = None
    validation_path: str | None = None
    test_path: str | None = None
    # The reading settings that the table needed, such as its encoding.
    reading: dict[str, str | int | bool] = {}
    # Each row's part, where the counts and the seed of `holdout` do not settle that.
    part_map: str | None = None
    # These recognise the training rows, and their groups, in other files.
    sketch: Sketch | None = None
    group_sketch: Sketch | None = None
    profiles: tuple[Profile, ...] = ()
    # The tables that it was fitted on before any refit, whose rows are not new to it either.
    earlier: "tuple[Training, ...]" = ()

    @property
    def rows(self) -> int:
        """The number of training rows."""
        if self.part_map is not None:
            return len(self.mapped_parts()[Part.TRAIN])
        return self.fingerprint.rows - sum(self.holdout.counts().values())

    def parts(self, data: Dataset) -> dict[Part, Ints]:
        """Find the rows of each part in the training table."""
        if self.part_map is None:
            return Resampler(data, by_row=True).parts(self.holdout)
        return self.mapped_parts()

    def mapped_parts(self) -> dict[Part, Ints]:
        codes = unpacked(self.part_map or "", 1, self.fingerprint.rows)
        fits = len(codes) == self.fingerprint.rows and np.any(codes == 1)
        Damaged.unless(fits, "the parts and the rows differ")
        parts = {part: np.flatnonzero(codes == code) for code, part in enumerate(_MAPPED, 1)}
        return {part: rows for part, rows in parts.items() if len(rows)}

    @property
    def tables(self) -> list[Path]:
        """The files that the tree's rows came from, which no output may replace."""
        return [Path(path) for path in (self.path, self.validation_path, self.test_path) if path]


def part_map(parts: Mapping[Part, Ints], rows: int) -> str:
    codes = np.zeros(rows, np.uint8)
    for part, own in parts.items():
        codes[own] = _MAPPED.index(part) + 1
    return packed(codes, 1)


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One pruning method that was applied, with the settings that it used or chose."""

    method: str
    leaves_before: int
    leaves_after: int
    settings: dict[str, str | int | float | bool | list[int]] = {}
