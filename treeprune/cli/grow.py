from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "data",
    output="Save the tree here, or - for standard output.",
    explain="List each pruning decision with its numbers.",
)
def grow(settings: Settings, as_json: bool) -> None:
    """Grow a tree from a table. It is the full tree unless you stop it early or --prune it."""
    from treeprune.cli.output import check_paths
    from treeprune.cli.runs import deliver
    from treeprune.workflows.grow import grow

    check_paths(settings, [settings.output, settings.report], as_json)
    deliver(grow(settings), settings, as_json)
