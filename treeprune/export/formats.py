"""Writes a tree in a format, whose code is imported only when it is asked for."""

from pathlib import Path
from pkgutil import resolve_name

from treeprune.errors import InputError, notices
from treeprune.settings.formats import FORMATS
from treeprune.settings.run import Settings, value_of
from treeprune.support.advice import option
from treeprune.support.text import either
from treeprune.tree.model import Model
from treeprune.workflows.survival_times import at_times


def export(tree: Model, to: str, settings: Settings) -> str | bytes:
    tree, takes = at_times(tree, settings), FORMATS[to].options
    for name in ("node", "depth"):
        if name not in takes and value_of(settings, name) is not None:
            notices.warning(
                f"{option(name)} is for pictures. The {to} export holds the whole tree."
            )
    for name in ("dialect", "columns", "keep", "unquoted"):
        if name not in takes and name in settings.explicit:
            readers = either([other for other in FORMATS if name in FORMATS[other].options])
            raise InputError(f"{option(name)} applies only to an export to {readers}.")
    return resolve_name(FORMATS[to].writer)(tree, *(value_of(settings, name) for name in takes))


def format_of(path: Path | None) -> str:
    """Find the format that a file's suffix stands for."""
    for name, candidate in FORMATS.items():
        if path is not None and path.suffix.lower() in candidate.suffixes:
            return name
    raise InputError(
        f"Choose a format with {option('to')} ({', '.join(FORMATS)}), or name an output such as "
        "tree.svg."
    )
