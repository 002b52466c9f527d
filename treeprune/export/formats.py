"""The formats that a tree is exported to. Each is imported only when it is asked for."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from treeprune.errors import InputError, notices, suggestion
from treeprune.settings.run import Settings
from treeprune.tree.model import Model


@dataclass(frozen=True)
class _Format:
    """Format x is written by `to_x` in the module x, from the tree and the settings it `takes`."""

    suffixes: tuple[str, ...]
    takes: tuple[str, ...] = ()


_PART = ("node", "depth")
FORMATS = {
    "svg": _Format((".svg",), _PART),
    "png": _Format((".png",), _PART),
    "html": _Format((".html", ".htm"), _PART),
    "dot": _Format((".dot", ".gv"), _PART),
    "mermaid": _Format((".mmd", ".mermaid"), _PART),
    "rules": _Format((".txt",)),
    "sql": _Format((".sql",), ("table",)),
    "python": _Format((".py",)),
}


def export(tree: Model, to: str, settings: Settings) -> str | bytes:
    if to not in FORMATS:
        raise InputError(f"There is no format {to!r}. {suggestion(to, FORMATS)}")
    takes = FORMATS[to].takes
    for name in _PART:
        if name not in takes and getattr(settings, name) is not None:
            notices.warning(f"--{name} is for pictures. The {to} export holds the whole tree.")
    modules = {
        "html": "render.report.html",
        "rules": "export.rules",
        "sql": "export.sql.query",
        "python": "export.python.program",
    }
    module = import_module(f"treeprune.{modules.get(to, f'render.pictures.{to}')}")
    write = getattr(module, f"to_{to}")
    return write(tree, *(getattr(settings, name) for name in takes))


def format_of(path: Path | None) -> str:
    """The format that a file's suffix stands for."""
    for name, candidate in FORMATS.items():
        if path is not None and path.suffix.lower() in candidate.suffixes:
            return name
    raise InputError(
        f"Choose a format with --to ({', '.join(FORMATS)}), or name an output such as tree.svg."
    )
