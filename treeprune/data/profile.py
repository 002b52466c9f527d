"""A summary of each training column, against which later files are checked."""

import numpy as np
from msgspec import Struct

from treeprune.data.dataset import Dataset
from treeprune.data.hashing import random_keys
from treeprune.settings.fields import Share
from treeprune.support.arrays import Ints

# A sample of this many rows gives the shares closely enough.
PROFILE_ROWS = 5_000


class Profile(Struct, frozen=True, array_like=True):
    """A column's share of gaps, and where its values lie. Shares of those are of the known."""

    gaps: Share
    low: float
    high: float
    # The share that new rows can be expected to have beyond those.
    beyond: Share
    median: float
    below_median: Share
    above_median: Share


def profiles(data: Dataset) -> tuple[Profile, ...]:
    rows = sampled_rows(len(data), PROFILE_ROWS)
    sample = np.sort(data.values[:, rows], axis=1)
    known = np.count_nonzero(~np.isnan(sample), axis=1)
    count = np.maximum(known, 1)
    median = np.nan_to_num(sample[np.arange(len(sample)), (count - 1) // 2])
    low, high = (np.nan_to_num(end.reduce(data.values, axis=1)) for end in (np.fmin, np.fmax))
    beyond = 2 / (count + 1)
    for at, column in enumerate(data.schema.columns):
        if column.pooled:  # a column of many rare levels has new ones in every file
            beyond[at] = np.count_nonzero(sample[at] == len(column.levels)) / count[at]
    below, above = (
        side(sample, median[:, None]).sum(axis=1) / count for side in (np.less, np.greater)
    )
    shares = np.round([1 - known / len(rows), beyond, below, above], 4)
    table = shares[0], low, high, shares[1], median, shares[2], shares[3]
    return tuple(map(Profile, *(column.tolist() for column in table)))


def sampled_rows(rows: int, most: int) -> Ints:
    """Pick all the rows or, of more than `most`, that many at random."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(random_keys(most, seed=0) % np.uint64(rows)).astype(np.int64)
