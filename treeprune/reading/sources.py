"""Whatever was given, as a plain file on disk that can be read more than once."""

import bz2
import gzip
import lzma
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from treeprune.errors import InputError
from treeprune.reading.arff import arff_to_csv, is_arff
from treeprune.reading.encoding import find_encoding
from treeprune.reading.survey import survey
from treeprune.reading.workbook import sheet_to_csv
from treeprune.settings.options import ReadingOptions
from treeprune.support.advice import near_miss, option
from treeprune.support.files import STANDARD_STREAM
from treeprune.support.text import listing

_DECOMPRESSORS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_WORKBOOK = "xl/workbook.xml"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
# ARFF may open with pages of comments.
_SIGNATURE_BYTES = 1 << 18
_AS_CONVERTED = {"encoding": "utf_8", "separator": ","}


@dataclass(frozen=True)
class PlainFile:
    """Delimited text, or Parquet in a file or a folder."""

    path: Path
    # Makes a path for another temporary file, which lasts as long as this one.
    scratch: Callable[[], Path]
    # The reading settings that its conversion from another format has decided.
    settled: dict[str, Any] = field(default_factory=dict)
    # The positions of the columns that are declared to be categories.
    nominal: list[int] = field(default_factory=list)


@contextmanager
def plain_file(path: Path, name: str, options: ReadingOptions) -> Iterator[PlainFile]:
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="treeprune-"))) / "table"

        def saved(stream: IO[bytes] | BufferedIOBase) -> Path:
            with (copy := scratch()).open("wb") as file:
                shutil.copyfileobj(stream, file)
            return copy

        try:
            if path == STANDARD_STREAM:
                path = saved(sys.stdin.buffer)
            elif not (path.is_file() or path.is_dir()):  # a pipe, if it opens at all
                path = saved(stack.enter_context(path.open("rb")))
            start = signature(path)
            for magic, decompress in _DECOMPRESSORS.items():
                if re.match(magic, start):
                    path = saved(stack.enter_context(decompress(path)))
            if start.startswith(_ZIP):
                archive = stack.enter_context(zipfile.ZipFile(path))
                if _WORKBOOK not in archive.namelist():
                    path = saved(stack.enter_context(archive.open(_only_member(archive, name))))
            yield _converted(path, name, options, scratch)
        except UnicodeError as error:
            encoding = getattr(error, "encoding", "that encoding")
            raise InputError(
                f"{name} is not all text in {encoding}. Give {option('encoding')}."
            ) from error
        except FileNotFoundError as error:
            raise InputError(
                f"There is no file {name}. {_similar_file(Path(name))}".strip()
            ) from error
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {name}: {reason}.") from error


def signature(path: Path) -> bytes:
    """Read the first bytes, which tell a file's format whatever it is called."""
    if path.is_dir():
        return b""
    with path.open("rb") as file:
        return file.read(_SIGNATURE_BYTES)


def require(module: str, extra: str, name: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"Reading {name} needs {module}. Run: pip install 'treeprune[{extra}]'")


def _converted(
    path: Path, name: str, options: ReadingOptions, scratch: Callable[[], Path]
) -> PlainFile:
    """Write a workbook or ARFF again as CSV, line for line."""
    start = signature(path)
    if start.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is an old or locked workbook. Save it as .xlsx or CSV.")
    if not (start.startswith(_ZIP) or is_arff(start)):
        return PlainFile(path, scratch)
    with (copy := scratch()).open("w", encoding="utf_8", newline="") as output:
        if start.startswith(_ZIP):
            require("openpyxl", "xlsx", name)
            sheet_to_csv(path, output, name, options.sheet)
            return PlainFile(copy, scratch, _AS_CONVERTED)
        survey(path, name)
        with path.open(encoding=options.encoding or find_encoding(path, name)) as lines:
            header_line, nominal = arff_to_csv(lines, output, name)
    settled = {"header_line": header_line, "header": True, "all_rows": True}
    return PlainFile(copy, scratch, _AS_CONVERTED | settled, nominal)


def _similar_file(path: Path) -> str:
    return near_miss(path.name, [other.name for other in path.parent.glob("*")])


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    members = [item for item in archive.namelist() if item[-1] != "/" and "__MACOSX" not in item]
    if len(members) != 1:
        raise InputError(f"{name} must hold one file, but has: {listing(members) or 'none'}.")
    if archive.getinfo(members[0]).flag_bits & 1:
        raise InputError(f"{name} has a password. Unpack it first.")
    return members[0]
