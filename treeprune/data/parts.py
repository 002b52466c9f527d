"""What rows can be to a tree, and how many are held out."""

from enum import StrEnum
from typing import Self

from msgspec import Struct

from treeprune.settings.fields import Whole
from treeprune.settings.options import SamplingOptions

# The share of the training rows that a method holds out when it is given no validation rows.
VALIDATION_SHARE = 0.25


class Part(StrEnum):
    """What some rows are to a tree."""

    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"
    # Each row was scored by another tree, which was made in the same way without it.
    CROSS_VALIDATED = "cross-validated"

    def __repr__(self) -> str:
        return repr(self.value)


class Holdout(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How many rows are held out. With the seed, that settles which."""

    validation: Whole = 0
    test: Whole = 0
    seed: Whole = 0

    @classmethod
    def asked_for(cls, rows: int, options: SamplingOptions) -> Self:
        validation = share_of(rows, options.validation_fraction)
        test = share_of(rows, options.test_fraction)
        return cls(validation, test, options.seed if validation or test else 0)

    def with_validation(self, rows: int, seed: int) -> "Holdout":
        """Hold out the usual share for validation, unless some rows already are."""
        rows -= self.test
        count = self.validation or max(min(share_of(rows, VALIDATION_SHARE), rows - 1), 0)
        return Holdout(count, self.test, seed)

    def counts(self) -> dict[Part, int]:
        """Count the rows of each part that is held out."""
        counts = {Part.VALIDATION: self.validation, Part.TEST: self.test}
        return {part: count for part, count in counts.items() if count}


def share_of(rows: int, fraction: float | None) -> int:
    """Count the rows that a fraction asks for: at least one."""
    return max(int(rows * fraction + 0.5), 1) if fraction else 0
