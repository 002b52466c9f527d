"""A workbook's sheet as CSV, with its cells as Excel shows them."""

import csv
import re
import warnings
import zipfile
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from treeprune.errors import InputError, notices
from treeprune.limits import MAX_SHEET_CELLS
from treeprune.reading.cells import cell_text
from treeprune.support.advice import option, suggestion
from treeprune.support.text import listing

# The texts of the cells that have one, by row and then by column. Both count from 1.
Sheet = dict[int, dict[int, str]]

# openpyxl tells of these two only if it loads a whole workbook, at many times the memory.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNSAVED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_LITERAL = re.compile(r'"[^"]*"|\\.')


def sheet_to_csv(path: Path, output: TextIO, name: str, wanted: str | None) -> None:
    """Write the sheet that is wanted, or else the first visible one that holds a table."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which hold no data
            sheet, source = _chosen(path, name, wanted)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl fails in many ways, with no common base class
        raise InputError(f"{name} is a damaged workbook: {error}.") from error
    if unsaved := _UNSAVED.search(source):
        raise InputError(
            f"{name}, cell {unsaved[1].decode()}: the formula has no saved value. Open the "
            "workbook in Excel or LibreOffice, and save it."
        )
    columns = _columns(sheet)
    if len(sheet) * len(columns) > MAX_SHEET_CELLS:
        raise InputError(f"{name} spans over the limit of {MAX_SHEET_CELLS:,} cells in a sheet.")
    _fill_merged(sheet, [span.decode() for span in _MERGED.findall(source)])
    writer = csv.writer(output)
    for number in range(1, max(sheet, default=0) + 1):
        writer.writerow([sheet[number].get(at, "") for at in columns] if number in sheet else [])


def _chosen(path: Path, name: str, wanted: str | None) -> tuple[Sheet, bytes]:
    """Read a sheet's cells, and its XML."""
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        titles = [sheet.title for sheet in book.worksheets]
        if not titles:
            raise InputError(
                f"{name} has no sheet that can be read. If it is Strict Open XML, save it as an "
                "ordinary Excel workbook or as CSV."
            )
        if wanted is None:
            shown = [s.title for s in book.worksheets if s.sheet_state == "visible"] or titles
        elif not (shown := [title for title in titles if title.casefold() == wanted.casefold()]):
            raise InputError(f"{name} has no sheet {wanted!r}. {suggestion(wanted, titles)}")
        sheets = {}
        for title in shown:
            sheets[title] = _cells(book[title])
            if min(len(sheets[title]), len(_columns(sheets[title]))) > 1:  # not a column of notes
                break
        else:
            title = max(sheets, key=lambda title: sum(map(len, sheets[title].values())))
    if wanted is None and len(titles) > 1:
        others = listing(other for other in titles if other != title)
        notices.info(
            f"{name}: read the sheet {title!r}. {option('sheet')} chooses another: {others}."
        )
    with zipfile.ZipFile(path) as archive:
        return sheets[title], archive.read(book[title]._worksheet_path)


def _cells(sheet: Any) -> Sheet:
    sheet.reset_dimensions()  # or each row is padded as far as the furthest cell
    rows = (
        {cell.column: _shown(cell) for cell in row if cell.value not in (None, "")}
        for row in sheet.iter_rows()
    )
    return {number: row for number, row in enumerate(rows, 1) if row}


def _columns(sheet: Sheet) -> list[int]:
    return sorted({at for row in sheet.values() for at in row})


def _shown(cell: Any) -> str:
    """Write a cell's whole value, with the percent sign or leading zeros of its format."""
    if cell.data_type == "e":
        return ""
    text = cell_text(cell.value)
    if cell.data_type != "n" or (style := cell.number_format or "General") == "General":
        return text
    if "%" in _LITERAL.sub("", style):
        return f"{Decimal(text).scaleb(2):f}%"
    return text.zfill(len(style)) if text.isdigit() and not style.strip("0") else text


def _fill_merged(sheet: Sheet, spans: list[str]) -> None:
    """Repeat a merged cell's value wherever the table's rows show it. Titles stay one cell."""
    from openpyxl.utils import range_boundaries

    if not spans or not sheet:
        return
    columns, last = _columns(sheet), max(sheet)
    header = max(sheet, key=lambda number: len(sheet[number]))
    for left, top, right, bottom in map(range_boundaries, spans):
        if left not in sheet.get(top, ()) or len(sheet[top]) < 2:
            continue
        covered = [at for at in columns if left <= at <= right] if top > header else [left]
        for number in filter(sheet.__contains__, range(top, min(bottom, last) + 1)):
            sheet[number] |= dict.fromkeys(covered, sheet[top][left])
