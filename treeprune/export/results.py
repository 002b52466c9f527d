"""Writes the table of `--results`: CSV at full precision, or Markdown for people."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from treeprune.errors import InputError
from treeprune.render.terminal.comparison import LEGEND, comparison_rows
from treeprune.render.terminal.segments import segment_rows
from treeprune.support.advice import option
from treeprune.support.text import spreadsheet_safe, visible
from treeprune.workflows.compare import Comparison
from treeprune.workflows.segments import Segments

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]")


def check_results_path(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".csv", "", ".md"):
        raise InputError(f"{option('results', path)}: the name must end in .csv or .md.")


def comparison_results(comparison: Comparison, path: Path) -> str:
    if path.suffix.lower() == ".md":
        return f"{_markdown(*comparison_rows(comparison), labels=2)}\n{LEGEND}\n"
    records = [r | {"recommended": int(r["recommended"])} for r in comparison.records()]
    return _csv([records[0], *(record.values() for record in records)])


def segment_results(segments: Segments, path: Path) -> str:
    if path.suffix.lower() == ".md":
        header, rows = segment_rows(segments)
        ruled = (
            [leaf, rule, *rest] for (leaf, *rest), rule in zip(rows, segments.rules(), strict=True)
        )
        escaped = [[_MARKUP.sub(r"\\\g<0>", visible(cell)) for cell in row] for row in ruled]
        return _markdown([header[0], "rule", *header[1:]], escaped, labels=2)
    columns = segments.columns()
    return _csv([columns, *zip(*columns.values(), strict=True)])


def _markdown(header: list[str], rows: list[list[str]], labels: int) -> str:
    rule = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def _csv(rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return spreadsheet_safe(value)
        return None if value != value else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()
