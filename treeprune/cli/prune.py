from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "tree",
    output="Save the pruned tree here, or - for standard output.",
    explain="List each decision with its numbers.",
)
def prune(settings: Settings, as_json: bool) -> None:
    """Prune a saved tree, and show it before and after."""
    from treeprune.cli.output import check_paths, load_tree
    from treeprune.cli.runs import deliver
    from treeprune.support.files import check_outputs
    from treeprune.workflows.prune import prune

    tree = load_tree(settings)
    check_paths(settings, [settings.output, settings.report], as_json, tree)
    check_outputs([settings.report], [settings.tree])
    deliver(prune(tree, settings), settings, as_json)
