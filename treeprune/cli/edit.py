from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "tree",
    output="Save the edited tree here, or - for standard output.",
    node="The id of the node to edit. Default: the root.",
)
def edit(settings: Settings, as_json: bool) -> None:
    """Set a split, grow again below it, or round the thresholds of a saved tree."""
    from treeprune.cli.output import check_paths, emit, load_tree, save_tree
    from treeprune.render.json.edits import edited_object
    from treeprune.render.terminal.edits import edit_sections
    from treeprune.workflows.edit import edit

    tree = load_tree(settings)
    check_paths(settings, [settings.output], as_json, tree)
    result = edit(tree, settings, {})
    _ = result.before, result.after  # scored first, so that a bad test file leaves nothing written
    save_tree(result.tree, settings.output)
    emit(settings, as_json, result, edited_object, edit_sections)
