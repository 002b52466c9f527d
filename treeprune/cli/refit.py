from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "tree",
    output="Save the refitted tree here, or - for standard output.",
    data="The table to count, which becomes the tree's training table.",
    strict="Refuse categories that training never saw.",
)
def refit(settings: Settings, as_json: bool) -> None:
    """Keep a tree's splits, and take its counts and predictions from a new table."""
    from treeprune.cli.output import check_paths, emit, load_tree, save_tree
    from treeprune.render.json.edits import refitted_object
    from treeprune.render.terminal.edits import refit_sections
    from treeprune.workflows.refit import refit

    tree = load_tree(settings)
    check_paths(settings, [settings.output], as_json, tree)
    result = refit(tree, settings)
    save_tree(result.tree, settings.output)
    emit(settings, as_json, result, refitted_object, refit_sections)
