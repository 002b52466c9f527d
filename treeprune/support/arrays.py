"""Short names for array types, working memory, and the index arithmetic of ragged arrays."""

from collections.abc import Hashable, Sequence
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


class Scratch:
    """Working arrays that are used again, since fresh memory is slow to touch."""

    def __init__(self) -> None:
        self._arrays: dict[Hashable, NDArray[Any]] = {}

    def array(self, key: Hashable, length: int, dtype: type) -> NDArray[Any]:
        """Lend an array, whose contents last until the key is next asked for."""
        if key not in self._arrays or len(self._arrays[key]) < length:
            self._arrays[key] = np.empty(length, dtype)
        return self._arrays[key][:length]


def starts_of(lengths: Ints | Mask) -> Ints:
    """Find where each of some consecutive runs starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=starts[1:])
    return starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate range(start, start + length) for each pair."""
    offsets = starts_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def distinct(indices: Ints) -> tuple[Ints, Ints]:
    """List the indices that occur, in order, and find each one's place in that list."""
    occurs = np.bincount(indices) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[indices]


def joined(pieces: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate arrays, with no copy if there is only one."""
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def as_runs(values: Floats | Ints, lengths: Ints) -> list[tuple[Any, ...]]:
    """Cut values into tuples of these lengths."""
    flat = tuple(values.tolist())
    return [flat[start:stop] for start, stop in pairwise(starts_of(lengths).tolist())]


def from_runs(runs: list[Any], dtype: type) -> tuple[Ints, Any]:
    """Flatten runs. Returns their lengths and their values."""
    lengths = np.fromiter(map(len, runs), np.int32, len(runs))
    return lengths, np.fromiter(chain.from_iterable(runs), dtype, lengths.sum())


def whole_if_exact(weights: Floats) -> Floats | Ints:
    """Make whole weights integers, so that they are written without a point."""
    whole = np.all(weights < 2**53) and not np.any(weights % 1)
    return weights.astype(np.int64) if whole else weights
