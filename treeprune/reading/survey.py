"""Quick passes over a text file's bytes, for what its first lines cannot show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treeprune.errors import InputError
from treeprune.limits import MAX_LINE_BYTES

_BLOCK_BYTES = 1 << 20


class Survey(NamedTuple):
    lines: int
    # How many more lines are blank than are not.
    excess_blank_lines: int
    has_quotes: bool
    # Whether a line starts with #.
    has_hashes: bool


def survey(path: Path, name: str) -> Survey:
    """Go through the file, and refuse it if a line is too long to hold."""
    lines, excess, unended = 1, 0, 0
    has_quotes = has_hashes = False
    for block in _blocks(path):
        end = b"\n" if b"\n" in block else b"\r"
        unended = len(block) - block.rfind(end) if end in block else unended + len(block)
        if unended > MAX_LINE_BYTES:
            raise InputError(f"{name} has a line over the limit of {MAX_LINE_BYTES:,} bytes.")
        letters = np.frombuffer(block, np.uint8)
        starts = np.flatnonzero(letters[:-1] == ord(end)) + 1
        initials = letters[starts]
        if (initials <= ord(" ")).any():
            excess += 2 * int((np.maximum.reduceat(letters, starts) <= ord(" ")).sum())
        excess -= len(starts)
        lines += int(np.count_nonzero(starts > 1))  # the one before was in the last block too
        has_quotes |= b'"' in block
        has_hashes |= bool((initials == ord("#")).any())
    return Survey(lines, excess, has_quotes, has_hashes)


def has_leading_zeros(path: Path, separator: str) -> bool:
    """Tell whether any field may start with a zero and another digit."""
    for block in _blocks(path):
        letters = np.frombuffer(block, np.uint8)
        is_digit = letters - np.uint8(ord("0")) < 10
        before = letters[:-2][~is_digit[:-2] & (letters[1:-1] == ord("0")) & is_digit[2:]]
        if np.isin(before, list(f"{separator}\r\n\t \"'".encode())).any():
            return True
    return False


def _blocks(path: Path) -> Iterator[bytes]:
    """Read blocks that overlap by two bytes, without the zeros that UTF-16 puts among ASCII."""
    last = b"\n"
    with path.open("rb") as file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            yield last + (block.replace(b"\0", b"") or block)
            last = block[-2:]
