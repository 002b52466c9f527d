"""What all terminal output shares: safe text, numbers, and one look for tables."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

# Control characters, and those that reorder a line, could forge or hide output. XML also
# forbids the surrogates and the last two.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Screen(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which means that a gate failed


def visible(text: str) -> str:
    """The text with what a terminal would obey, rather than show, written as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: object, style: str = "") -> Text:
    """Users' text, never read as markup."""
    return Text(visible(str(text)), style)


def number(value: float | None, digits: int = 4) -> str:
    """A figure to about `digits` places, in as little width as keeps it readable."""
    if value is None or value != value or abs(value) == float("inf"):
        return "–"
    if abs(value) >= 1e12 or 0 < abs(value) < 10**-digits:
        return f"{value:.3g}"
    if abs(value - round(value)) <= 1e-12 * abs(value):
        return f"{round(value):,}"
    whole_digits = len(str(int(abs(value))))
    return f"{value:,.{max(digits + 1 - whole_digits, 0)}f}"


def share(value: float | None, places: int = 4) -> str:
    """Accuracy and its like, always to the same places so that they line up."""
    return "–" if value is None else f"{value:.{places}f}" if abs(value) < 1e4 else f"{value:.3g}"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1, marked: int = -1
) -> Table:
    """The first `labels` columns are text and the rest figures. The `marked` row stands out."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(header):
        result.add_column(plain(name), justify="left" if at < labels else "right", overflow="fold")
    for at, row in enumerate(rows):
        result.add_row(*map(plain, row), style="bold green" if at == marked else "")
    return result


def section(title: str, *body: RenderableType, note: str = "") -> Group:
    """A heading, its body, any note, and a blank line."""
    return Group(plain(title, "bold"), *body, *[plain(note, "dim")] * bool(note), "")
