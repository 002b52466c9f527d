"""How a tree came to be: what it needs to regrow, to find its rows, and to account for itself."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from treeprune.data.fingerprint import Fingerprint
from treeprune.data.resampling import Holdout
from treeprune.settings.fields import Amount, Count, CriterionName, Loss, Missing, Whole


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


class Training(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The table that a tree grew from. Paths are absolute in memory, and relative in a file."""

    fingerprint: Fingerprint
    holdout: Holdout
    path: str | None = None
    validation_path: str | None = None
    test_path: str | None = None
    # The reading settings that the table needed, such as its encoding.
    reading: dict[str, str | int | bool] = {}
    # The rows, counted from 0, whose targets were taken for slips and given no weight.
    outliers: tuple[Whole, ...] = ()

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return self.fingerprint.rows - sum(self.holdout.counts().values())

    @property
    def tables(self) -> list[Path]:
        """The files that the tree's rows came from, which no output may replace."""
        return [Path(path) for path in (self.path, self.validation_path, self.test_path) if path]


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One pruning method that was applied, with the settings that it used or chose."""

    method: str
    leaves_before: int
    leaves_after: int
    settings: dict[str, str | int | float | bool | list[int]] = {}
