import sys

from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command("tree")
def show(settings: Settings, as_json: bool) -> None:
    """Print a tree, and the columns that matter to it."""
    from rich.console import Console

    from treeprune.cli.output import load_tree
    from treeprune.render.json.nodes import tree_json
    from treeprune.render.terminal.outline import outline
    from treeprune.support.files import STANDARD_STREAM, write_file
    from treeprune.workflows.survival_times import at_times

    tree, console = at_times(load_tree(settings), settings), Console()
    if as_json:
        write_file(STANDARD_STREAM, tree_json(tree, settings.node, settings.depth))
        return
    styled = console.color_system is not None and not console.legacy_windows
    lines = outline(tree, settings.node, settings.depth, console.width, styled)
    sys.stdout.writelines(f"{line}\n" for line in lines)
