"""Where a command's results go: tables or JSON on standard output, and files."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import structs
from rich.console import RenderableType

from treeprune.errors import InputError, notices
from treeprune.render.terminal.style import Screen
from treeprune.settings.run import Settings
from treeprune.support.files import STANDARD_STREAM, check_outputs, write_file
from treeprune.tree import file
from treeprune.tree.model import Model

Result = TypeVar("Result")


def load_tree(settings: Settings) -> Model:
    if settings.tree is None:
        raise InputError("No tree was given. Name a tree file, or set `tree` in the config.")
    return file.load(settings.tree)


def check_paths(
    settings: Settings, outputs: list[Path | None], as_json: bool = False, tree: Model | None = None
) -> None:
    """Refuse outputs that would replace any table that the settings or the tree name."""
    recorded = tree.training.tables if tree and tree.training else []
    inputs = structs.astuple(settings.tables)
    check_outputs([*outputs, STANDARD_STREAM if as_json else None], [*inputs, *recorded])


def checked_output(settings: Settings, tree: Model) -> Path:
    """Give the output of predict or export, which may replace neither a table nor the tree."""
    output = settings.output or STANDARD_STREAM
    check_paths(settings, [output], tree=tree)
    check_outputs([output], [settings.tree])
    return output


def writes_to_terminal(settings: Settings) -> bool:
    return settings.output in (None, STANDARD_STREAM) and sys.stdout.isatty()


def emit(
    settings: Settings,
    as_json: bool,
    result: Result,
    json_object: Callable[[Result], object],
    sections: Callable[[Result], Iterable[RenderableType]],
) -> None:
    """Print the result. Tables make way for a file that is written to standard output."""
    if as_json:
        text = msgspec.json.format(msgspec.json.encode(json_object(result), enc_hook=float))
        write_file(STANDARD_STREAM, [text, "\n"])
        return
    displaced = STANDARD_STREAM in (settings.output, settings.results, settings.report)
    console = Screen(file=sys.stderr if displaced else sys.stdout)
    for section in sections(result):
        console.print(section)


def save_tree(tree: Model, path: Path | None) -> None:
    if path is None:
        notices.info("The tree is not saved. Add -o tree.json to keep it.")
        return
    file.save(tree, path)
    if path != STANDARD_STREAM:
        notices.info(f"Saved the tree to {path}.")
