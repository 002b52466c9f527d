"""The terminal table of how often a tree's columns came back in the folds."""

from rich.console import RenderableType

from treeprune.render.terminal.style import section, table
from treeprune.tree.model import Model
from treeprune.workflows.stability import Stability

_LISTED_COLUMNS = 12


def stability_section(found: Stability, tree: Model) -> RenderableType:
    first, rows = found.first_split, list(found.columns.items())[:_LISTED_COLUMNS]
    note = f"The first split is on {first.column} in {first.folds} of {found.folds} folds"
    if first.thresholds:
        column = tree.schema.columns[tree.nodes.column[0]]
        note += f", at {' to '.join(map(column.text_of, sorted(set(first.thresholds))))}"
    rest = " --json gives all the columns." if len(rows) < len(found.columns) else ""
    return section(
        "Stability",
        table(
            ["column", "folds that use it"], ([name, f"{n} of {found.folds}"] for name, n in rows)
        ),
        note=f"{note}.{rest}",
    )
