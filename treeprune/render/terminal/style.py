"""What all terminal output shares: safe text, and one look for tables."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from treeprune.support.text import visible


class Screen(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which means that a gate failed


def plain(text: object, style: str = "") -> Text:
    """Wrap users' text so that it is never read as markup."""
    return Text(visible(str(text)), style)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1, marked: int = -1
) -> Table:
    """Make a table of `labels` text columns and then figures. The `marked` row stands out."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(header):
        result.add_column(plain(name), justify="left" if at < labels else "right", overflow="fold")
    for at, row in enumerate(rows):
        result.add_row(*map(plain, row), style="bold green" if at == marked else "")
    return result


def section(title: str, *body: RenderableType, note: str = "") -> Group:
    """Group a heading, its body, any note, and a blank line."""
    return Group(plain(title, "bold"), *body, *([plain(note, "dim")] if note else []), "")
