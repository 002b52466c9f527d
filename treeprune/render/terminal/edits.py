"""What `edit` and `refit` print."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.outcomes.scores import FIGURES
from treeprune.render.terminal.changes import leaf_sections, split_sections
from treeprune.render.terminal.fitting import small_tree
from treeprune.render.terminal.pruning import pruning_sections
from treeprune.render.terminal.style import plain, section, table
from treeprune.support.text import counted
from treeprune.tree.differences import differences
from treeprune.workflows.edit import Edited
from treeprune.workflows.refit import Refitted


def edit_sections(result: Edited, width: int) -> Iterator[RenderableType]:
    found = differences(result.original, result.tree)
    yield from split_sections(found)
    rows = counted(result.rows, "training row")
    unchanged = "" if found.splits else "No split changed. "
    yield plain(f"{unchanged}{result.moved_rows:,} of {rows} changed leaf.")
    yield ""
    yield from pruning_sections(result, explain=False)
    yield from small_tree(result.tree, width)


def refit_sections(result: Refitted) -> Iterator[RenderableType]:
    tree, scores = result.tree, (result.before, result.after)
    rows = [
        [FIGURES[name][0], *(FIGURES[name][1](getattr(score, name)) for score in scores)]
        for name in tree.outcome.figures
        if getattr(result.after, name) is not None
    ]
    yield section(
        f"{tree.schema.target.name}, refitted on {counted(result.after.rows, 'row')}",
        table(["on these rows", "before", "after"], rows),
        note="They are now the tree's training rows, so they flatter the scores after.",
    )
    yield from leaf_sections(result.changes, "The leaves that moved most")
    if not result.changes.leaves:
        yield plain("No leaf changed its prediction.")
