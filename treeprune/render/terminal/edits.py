"""What `edit` and `refit` print."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.render.terminal.changes import leaf_sections, split_sections
from treeprune.render.terminal.fitting import small_tree
from treeprune.render.terminal.pruning import figure_texts, pruning_sections
from treeprune.render.terminal.style import plain, section, table
from treeprune.support.text import counted
from treeprune.tree.differences import differences
from treeprune.workflows.edit import Edited
from treeprune.workflows.refit import Refitted


def edit_sections(result: Edited) -> Iterator[RenderableType]:
    found = differences(result.original, result.tree)
    yield from split_sections(found)
    rows = counted(result.rows, "training row")
    unchanged = "" if found.splits else "No split changed. "
    yield plain(f"{unchanged}{result.moved_rows:,} of {rows} changed leaf.")
    yield ""
    yield from pruning_sections(result, explain=False)
    yield from small_tree(result.tree)


def refit_sections(result: Refitted) -> Iterator[RenderableType]:
    tree = result.tree
    names = [name for name in tree.outcome.figures if getattr(result.after, name) is not None]
    before, after = figure_texts(result.before, names), figure_texts(result.after, names)
    yield section(
        f"{tree.schema.target.name}, refitted on {counted(result.after.rows, 'row')}",
        table(["on these rows", "before", "after"], ([n, before[n], after[n]] for n in after)),
        note="They are now the tree's training rows, so they flatter the scores after.",
    )
    yield from leaf_sections(result.changes, "The leaves that moved most")
    if not result.changes.leaves:
        yield plain("No leaf changed its prediction.")
