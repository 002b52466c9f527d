"""Where a command's results go: tables or JSON on standard output, and files."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec import structs
from rich.console import RenderableType

from treeprune.errors import InputError, notices
from treeprune.render.json.results import pruned_object
from treeprune.render.terminal.pruning import pruning_sections
from treeprune.render.terminal.style import Screen
from treeprune.settings.run import Settings
from treeprune.support.files import STANDARD_STREAM, check_outputs, write_file
from treeprune.tree import file
from treeprune.tree.model import Model
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Run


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


def print_json(value: object) -> None:
    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=float))
    write_file(STANDARD_STREAM, [text, "\n"])


def emit(
    settings: Settings,
    as_json: bool,
    json_object: Callable[[], object],
    sections: Callable[[], Iterable[RenderableType]],
) -> None:
    """Print the result. Tables make way for a file that is written to standard output."""
    if as_json:
        print_json(json_object())
        return
    displaced = STANDARD_STREAM in (settings.output, settings.results, settings.report)
    console = Screen(file=sys.stderr if displaced else sys.stdout)
    for section in sections():
        console.print(section)


def save_tree(tree: Model, path: Path | None) -> None:
    if path is None:
        notices.info("The tree is not saved. Add -o tree.json to keep it.")
        return
    file.save(tree, path)
    if path != STANDARD_STREAM:
        notices.info(f"Saved the tree to {path}.")


def save_report(result: Run | Comparison, settings: Settings) -> None:
    if settings.report is None:
        return
    from treeprune.render.report.page import report

    write_file(settings.report, report(result, settings))
    if settings.report != STANDARD_STREAM:
        notices.info(f"Wrote the report to {settings.report}.")


def save_run(run: Run, settings: Settings) -> None:
    _ = run.before, run.after  # scored first, so that a bad test file leaves nothing written
    save_tree(run.tree, settings.output)
    save_report(run, settings)


def deliver(result: Run, settings: Settings, as_json: bool) -> None:
    """Save and show the result of grow or prune. Files come first, in case a pipe closes."""
    save_run(result, settings)
    emit(
        settings,
        as_json,
        lambda: pruned_object(result, settings.explain),
        lambda: pruning_sections(result, settings.explain),
    )
