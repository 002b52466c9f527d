"""Hashes that are the same on every machine and in every release, since tree files hold them."""

import base64
import zlib

import numpy as np

from treeprune.errors import Damaged
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints

# A piece of this many cells stays in the cache.
PIECE_CELLS = 100_000


def random_keys(count: int, seed: int) -> Ints:
    """Draw keys by SplitMix64, which saved trees depend on. numpy's generators may change."""
    steps = np.arange(count, dtype=np.uint64) + np.uint64((seed << 32 | 1) % 2**64)
    return scrambled(steps * np.uint64(0x9E3779B97F4A7C15))


def scrambled(keys: Ints) -> Ints:
    """Mix keys, in place, so that each bit of a result depends on every bit of its key."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(multiplier)
    keys ^= keys >> np.uint64(31)
    return keys


def as_words(values: Floats) -> Ints:
    """Turn values, in place, into their bits, less the last few, which a spreadsheet may round."""
    np.fmax(values, np.finfo(np.float64).min, out=values)  # one pattern for every NaN
    values += 0.0  # and one for both zeros
    bits = values.view(np.uint64)
    bits += np.uint64(1 << 15)
    bits >>= np.uint64(16)
    bits ^= bits >> np.uint64(28)
    return bits


def cell_hashes(values: Floats, columns: Ints) -> Ints:
    """Hash each cell of these columns, so that a row's hashes add up to a hash of the row."""
    keys = random_keys(int(columns.max(initial=0)) + 1, seed=2)[columns] | np.uint64(1)
    words = as_words(values[columns])
    words *= keys[:, None]
    words ^= words >> np.uint64(31)
    return words


def row_hashes(values: Floats, columns: Ints | None = None) -> Ints:
    """Hash each row's values in these columns, or in all."""
    chosen = np.arange(len(values)) if columns is None else columns
    step = max(PIECE_CELLS // max(len(chosen), 1), 1)

    def piece(start: int) -> Ints:
        return scrambled(
            cell_hashes(values[:, start : start + step], chosen).sum(axis=0, dtype=np.uint64)
        )

    return np.concatenate(threads.each(piece, range(0, max(values.shape[1], 1), step)))


def packed(numbers: Ints, width: int) -> str:
    """Write numbers of `width` bytes as compact text."""
    planes = numbers.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :width].T
    return base64.b64encode(zlib.compress(planes.tobytes())).decode()


def unpacked(text: str, width: int, most: int) -> Ints:
    """Read at `most` so many packed numbers."""
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), width * most + 1)
        planes = np.frombuffer(content, np.uint8).reshape(width, -1)
    except (ValueError, zlib.error):
        raise Damaged("its record of the training rows is unreadable") from None
    return (planes.astype(np.int64) << 8 * np.arange(width)[:, None]).sum(axis=0)
