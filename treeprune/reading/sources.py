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
from importlib.util import find_spec
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pandas as pd

from treeprune.errors import InputError, notices
from treeprune.reading.cells import cell_text
from treeprune.support.advice import near_miss, option, suggestion
from treeprune.support.files import STANDARD_STREAM
from treeprune.support.text import listing

_DECOMPRESSORS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@contextmanager
def plain_file(path: Path, name: str, sheet: str | None) -> Iterator[tuple[Path, bool]]:
    """Yield a file of delimited text or Parquet, and whether it was made from a workbook."""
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
            elif not path.is_file():  # a pipe, if it opens at all
                path = saved(stack.enter_context(path.open("rb")))
            start = signature(path)
            is_workbook = False
            for magic, decompress in _DECOMPRESSORS.items():
                if re.match(magic, start):
                    path = saved(stack.enter_context(decompress(path)))
            if start.startswith(_ZIP):
                archive = stack.enter_context(zipfile.ZipFile(path))
                if is_workbook := "xl/workbook.xml" in archive.namelist():
                    cells = _sheet(path, name, sheet)
                    cells.to_csv(path := scratch(), header=False, index=False)
                else:
                    path = saved(stack.enter_context(archive.open(_only_member(archive, name))))
            if start.startswith(_OLD_OFFICE):
                raise InputError(f"{name} is an old or locked workbook. Save it as .xlsx or CSV.")
            yield path, is_workbook
        except FileNotFoundError as error:
            raise InputError(
                f"There is no file {name}. {_similar_file(Path(name))}".strip()
            ) from error
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {name}: {reason}.") from error


def signature(path: Path) -> bytes:
    """Read the first bytes, which tell a file's format whatever it is called."""
    with path.open("rb") as file:
        return file.read(10)


def require(module: str, extra: str, name: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"Reading {name} needs {module}. Run: pip install 'treeprune[{extra}]'")


def _similar_file(path: Path) -> str:
    return near_miss(path.name, [other.name for other in path.parent.glob("*")])


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    members = [item for item in archive.namelist() if item[-1] != "/" and "__MACOSX" not in item]
    if len(members) != 1:
        raise InputError(f"{name} must hold one file, but has: {listing(members) or 'none'}.")
    if archive.getinfo(members[0]).flag_bits & 1:
        raise InputError(f"{name} has a password. Unpack it first.")
    return members[0]


def _sheet(path: Path, name: str, wanted: str | None) -> pd.DataFrame:
    require("openpyxl", "xlsx", name)
    try:
        with path.open("rb") as file, pd.ExcelFile(file, engine="openpyxl") as book:
            titles = [sheet.title for sheet in book.book.worksheets]
            if wanted is None:
                shown = [s.title for s in book.book.worksheets if s.sheet_state == "visible"]
            else:
                shown = [title for title in titles if title.casefold() == wanted.casefold()]
            sheets = {}
            for title in shown:
                sheets[title] = pd.read_excel(
                    book, title, header=None, dtype=object, na_filter=False
                )
                if min(sheets[title].shape) > 1:  # not blank, nor a column of notes
                    break
    except Exception as error:  # openpyxl fails in many ways, with no common base class
        raise InputError(f"{name} is a damaged workbook: {error}.") from error
    if not shown:
        raise InputError(f"{name} has no sheet {wanted!r}. {suggestion(wanted or '', titles)}")
    title = max(sheets, key=lambda title: (min(sheets[title].shape) > 1, sheets[title].size))
    if wanted is None and len(titles) > 1:
        others = listing(other for other in titles if other != title)
        notices.info(
            f"{name}: read the sheet {title!r}. {option('sheet')} chooses another: {others}."
        )
    return pd.DataFrame(sheets[title].map(cell_text, na_action="ignore"))
