"""Weka's ARFF: declarations above comma-separated rows, which are then read as any CSV file is.

scipy's reader is not used, since it fails on string attributes, on text that is not ASCII, and on
quoted values when the first row has none.
"""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from treeprune.errors import InputError

_START = re.compile(rb"(\xef\xbb\xbf)?(\s|%.*\n)*+@relation\s", re.IGNORECASE)
# Either quote may be used, even within one row.
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^,\s](?:(?!\s+%)[^,])*")
_SPACE = re.compile(rf"({_QUOTED}|\S+)\s+")
_ESCAPE = re.compile(r"\\(.)")


def is_arff(start: bytes) -> bool:
    return bool(_START.match(start))


def arff_to_csv(lines: Iterable[str], output: TextIO, name: str) -> tuple[int, list[int]]:
    """Write each row on its own line. Returns the header's line, and the nominal columns."""
    writer = csv.writer(output)
    types: dict[str, str] = {}
    header_line = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        row = []
        if not header_line and (declared := _ATTRIBUTE.match(line)):
            if (attribute := _unquoted(declared[1])) in types:
                raise InputError(f"{name} has more than one column named {attribute!r}.")
            types[attribute] = declared[2]
        elif not header_line and line.lower().startswith("@data"):
            header_line, row = number, list(types)
        elif header_line and line.startswith("{"):
            raise InputError(f"{name} is sparse ARFF. Save it dense, or as CSV.")
        elif header_line and line and not line.startswith("%"):
            row = _values(line)
        writer.writerow(row)
    if not (header_line and types):
        raise InputError(f"{name} starts as ARFF, but has no @attribute or no @data line.")
    return header_line, [at for at, kind in enumerate(types.values()) if kind.startswith("{")]


def _values(line: str) -> list[str]:
    values = []
    for value in _VALUE.findall(line if "," in line else _SPACE.sub(r"\1,", line)):
        if value.startswith("%"):
            break
        values.append("" if value.strip() == "?" else _unquoted(value))
    return values


def _unquoted(text: str) -> str:
    return _ESCAPE.sub(r"\1", text[1:-1]) if text[0] in "'\"" else text
