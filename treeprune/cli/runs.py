"""Saves and shows what the commands that grow or prune have made."""

from functools import partial

from treeprune.cli.output import emit, save_tree
from treeprune.errors import notices
from treeprune.render.json.results import pruned_object
from treeprune.render.terminal.pruning import pruning_sections
from treeprune.settings.run import Settings
from treeprune.support.files import STANDARD_STREAM, write_file
from treeprune.workflows.compare import Comparison
from treeprune.workflows.runs import Run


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
    json_object = partial(pruned_object, explain=settings.explain)
    sections = partial(pruning_sections, explain=settings.explain)
    emit(settings, as_json, result, json_object, sections)
