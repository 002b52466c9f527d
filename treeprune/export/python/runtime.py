"""What an exported Python function calls. Exports copy this source, so it uses no numpy."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from treeprune.reading.clock import parse_duration, parse_time
from treeprune.reading.dates import parse_date
from treeprune.reading.levels import looser_forms
from treeprune.reading.names import folded
from treeprune.reading.numbers import GAP_WORDS, INFINITY, number_text, parse_number


def _cell(row: Mapping[Any, Any], name: str) -> Any:
    """Get the value in a column, or None for a gap."""
    keys = [name] if name in row else [k for k in row.keys() if folded(str(k)) == folded(name)]  # noqa: SIM118
    if len(keys) != 1:
        raise KeyError(name)
    value = row[keys[0]]
    if isinstance(value, str):
        return value.strip(" \0").strip() or None
    return None if type(value).__name__ == "NAType" or value != value else value


def _unreadable(text: str, name: str, lenient: bool) -> None:
    if not lenient and text not in GAP_WORDS:
        raise ValueError(f"Cannot read {text!r} in column {name!r}.")


def read_number(
    row: Mapping[Any, Any], name: str, comma: bool = False, lenient: bool = False, unit: str = ""
) -> float | None:
    """Read a number. Infinity becomes the largest float, which is above every threshold."""
    value = _cell(row, name)
    if isinstance(value, str):
        if (number := parse_number(value, unit)) is None:
            _unreadable(value, name, lenient)
            return None
        if unit and number.unit not in ("", "%", unit) and not lenient:
            raise ValueError(f"{value!r} in column {name!r} is not in {unit}.")
        prefers_comma = number.point is None or (comma and number.comma is not None)
        value = number.comma if prefers_comma else number.point
    elif isinstance(value, timedelta):
        value = value.total_seconds()
    elif type(value).__name__ == "float32":
        value = str(value)  # the decimal that it shows
    return None if value is None else max(min(float(value), INFINITY), -INFINITY)


def read_date(
    row: Mapping[Any, Any],
    name: str,
    month_first: bool = False,
    lenient: bool = False,
    first_year: int = 1969,
) -> float | None:
    """Read a date as seconds since 1970. A time without a zone is in UTC."""
    if (value := _cell(row, name)) is None:
        return None
    for seconds in parse_date(str(value), first_year)[:: -1 if month_first else 1]:
        if seconds is not None:
            return seconds
    _unreadable(str(value), name, lenient)
    return None


def read_time(row: Mapping[Any, Any], name: str, lenient: bool = False) -> float | None:
    """Read a time of day as seconds since midnight."""
    if (value := _cell(row, name)) is None:
        return None
    if isinstance(value, timedelta):
        return value.total_seconds()
    if (seconds := parse_time(str(value))) is None:
        _unreadable(str(value), name, lenient)
    return seconds


def read_duration(row: Mapping[Any, Any], name: str, lenient: bool = False) -> float | None:
    """Read a duration as seconds."""
    if (value := _cell(row, name)) is None:
        return None
    if (seconds := parse_duration(str(value))) is None:
        _unreadable(str(value), name, lenient)
    return seconds


def read_category(row: Mapping[Any, Any], name: str, levels: dict[str, str]) -> str | None:
    """Find the level spelled the same, or else the only one like it. "" if it is unseen."""
    if (value := _cell(row, name)) is None:
        return None
    is_number = not isinstance(value, str) and str(value) not in ("True", "False")
    text = number_text(value) if isinstance(value, float) else str(value)
    if isinstance(value, datetime):
        text = text.removesuffix(" 00:00:00")
    if text in levels:
        return levels[text]
    for form in looser_forms(text, is_number):
        wanted = form(text)
        alike = {level for spelling, level in levels.items() if form(spelling) == wanted}
        if len(alike) == 1:
            return alike.pop()
    return ""


def blend(nodes: list[Any], node: int, values: list[Any]) -> dict[int, float]:
    """Sum the outputs of the leaves below a node, each by the share of the row that reaches it.

    A leaf is (share, outputs). A split is (share, column, test, first child, children, the gaps'
    branch, the other categories' branch). The test is a threshold, or the branches by category.
    A branch of -1 means all of them, each by its share.
    """
    totals: dict[int, float] = {}
    waiting = [(node, 1.0)]
    while waiting:
        node, share = waiting.pop()
        if len(nodes[node]) == 2:
            for at, output in nodes[node][1].items():
                totals[at] = totals.get(at, 0.0) + share * output
            continue
        _, column, test, first, count, gap, other = nodes[node]
        if (value := values[column]) is None:
            branch = gap
        else:
            branch = test.get(value, other) if isinstance(test, dict) else int(value > test)
        if branch >= 0:
            waiting.append((first + branch, share))
        else:
            children = reversed(range(first, first + count))
            waiting += [(child, share * nodes[child][0]) for child in children]
    return totals


def descend(nodes: list[Any], values: list[Any]) -> int:
    """Find the node at which a row stops: its leaf, or the first split that shares it out."""
    node = 0
    while len(nodes[node]) > 2:
        _, column, test, first, _, gap, other = nodes[node]
        if (value := values[column]) is None:
            branch = gap
        else:
            branch = test.get(value, other) if isinstance(test, dict) else int(value > test)
        if branch < 0:
            break
        node = first + branch
    return node


def best_class(classes: list[str], utilities: dict[int, float], tie: float) -> str:
    """Choose the first class that is within a tie of the best."""
    each = [utilities.get(at, 0.0) for at in range(len(classes))]
    least = max(each) - tie
    return classes[[utility >= least for utility in each].index(True)]
