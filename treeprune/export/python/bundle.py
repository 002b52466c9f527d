"""The source that an exported program carries with it.

Everything that is copied is listed here. It must need only the standard library, and a saved copy
among the tests shows any change to what users get.
"""

import ast
from collections.abc import Collection
from functools import cache
from importlib import resources

from treeprune.data.schema import Column
from treeprune.reading.dates import FIRST_YEAR

_RUNTIME = "export/python/runtime.py"
_CELLS = [("reading/names.py", "_FILLER folded"), (_RUNTIME, "_cell")]
_NUMBERS = (
    "GAP_WORDS INFINITY _CURRENCY _SIGNS _WRITTEN _INFINITE _MEASURE _LOOKALIKES _digits_pattern "
    "_DIGITS Number unit_stem parse_number"
)
_DATES = (
    "FIRST_YEAR _MONTH_NAMES _MONTHS _YEAR _WEEKDAY _TIME _FORMS _parts iso_readings _iso_seconds "
    "parse_date"
)
_LEVELS = (
    "_DECIMAL _WHOLE_WITH_POINT _INVISIBLE _TYPOGRAPHY _WORD canonical _word_form _number_form "
    "_truth_form _unquoted_form looser_forms"
)
# The definitions, by file, for each kind of column, a table of nodes, and a tree without ifs.
_BUNDLES = {
    "number": [
        *_CELLS,
        ("reading/numbers.py", _NUMBERS),
        (_RUNTIME, "_unreadable read_number"),
    ],
    "date": [
        *_CELLS,
        ("reading/numbers.py", "GAP_WORDS"),
        ("reading/dates.py", _DATES),
        (_RUNTIME, "_unreadable read_date"),
    ],
    "time": [
        *_CELLS,
        ("reading/numbers.py", "GAP_WORDS"),
        ("reading/clock.py", "_SECONDS _TIME_OF_DAY parse_time"),
        (_RUNTIME, "_unreadable read_time"),
    ],
    "duration": [
        *_CELLS,
        ("reading/numbers.py", "GAP_WORDS"),
        ("reading/clock.py", "_SECONDS _STOPWATCH _SPELLED parse_duration"),
        (_RUNTIME, "_unreadable read_duration"),
    ],
    "category": [
        *_CELLS,
        ("reading/numbers.py", "number_text"),
        ("reading/levels.py", _LEVELS),
        (_RUNTIME, "read_category"),
    ],
    "table": [(_RUNTIME, "blend best_class")],
    "descent": [(_RUNTIME, "descend")],
}
_IMPORTS = [
    "import re",
    "import sys",
    "import unicodedata",
    "from datetime import datetime, timedelta, timezone",
    "from typing import NamedTuple",
]


def bundled(needs: Collection[str]) -> tuple[list[str], list[str]]:
    """Copy the imports and the definitions that these needs call for."""
    wanted = dict.fromkeys(
        (file, name)
        for need, files in _BUNDLES.items() if need in needs
        for file, names in files for name in names.split()
    )  # fmt: skip
    definitions = [_definitions(file)[name] for file, name in wanted]
    return _IMPORTS if definitions else [], definitions


def reader_options(column: Column) -> dict[str, object]:
    """Give the keywords that `read_<kind>` needs for a column, apart from a category's levels."""
    options = {
        "comma": column.notation == "comma",
        "month_first": column.notation == "mdy",
        "lenient": column.lenient,
        "unit": column.unit,
        "first_year": column.first_year != FIRST_YEAR and column.first_year,
    }
    return {name: value for name, value in options.items() if value}


def bundled_names() -> set[str]:
    """List the names that a program's own variables must not hide."""
    return {name for files in _BUNDLES.values() for _, names in files for name in names.split()}


@cache
def _definitions(file: str) -> dict[str, str]:
    source = resources.files("treeprune").joinpath(file).read_text(encoding="utf-8")
    found = {}
    for node in ast.parse(source).body:
        match node:
            case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name) | ast.ClassDef(name):
                found[name] = ast.get_source_segment(source, node) or ""
    return found
