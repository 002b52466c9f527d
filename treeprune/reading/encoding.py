"""A text file's encoding, and the warning that a guess deserves."""

import re
from pathlib import Path

from treeprune.errors import InputError, notices
from treeprune.support.advice import option
from treeprune.support.decoding import detect_encoding

_BLOCK_BYTES = 1 << 20
_FOREIGN_WORD = re.compile(r"\w{0,12}[^\0-\x7f]+\w*")


def find_encoding(path: Path, name: str, trained: str | None = None) -> str:
    """Detect the encoding from the first block that is not ASCII, not the whole file."""
    with path.open("rb") as file:
        while (block := bytearray(file.read(_BLOCK_BYTES))).isascii():
            if not block:
                return "utf_8"
        # Bytes below "0" are never in the middle of a character.
        while block[-1] >= ord("0") and (more := file.read(2)):
            block += more
    if (encoding := detect_encoding(bytes(block))) in ("utf_8", "utf_16"):
        return str(encoding)
    if trained and not trained.startswith("utf"):
        return trained
    advice = f"{option('encoding')}, such as cp1251, cp932 or cp950"
    if encoding is None:
        raise InputError(f"{name} is not text in a known encoding. Give {advice}.")
    word = _FOREIGN_WORD.search(block.decode(encoding, "replace"))
    notices.warning(
        f"{name}: read as {encoding}, which gives {word[0][:20] if word else ''!r}. If that is "
        f"garbled, give {advice}."
    )
    return encoding
