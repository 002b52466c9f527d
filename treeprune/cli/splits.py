from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "tree",
    node="The id of the node. Default: the root.",
    criterion="What rates the splits. Default: what grew the tree.",
)
def splits(settings: Settings, as_json: bool) -> None:
    """List the candidate splits at a node, with their gains, to check a calculation."""
    from treeprune.cli.output import emit, load_tree
    from treeprune.render.json.results import splits_object
    from treeprune.render.terminal.candidates import candidate_sections
    from treeprune.workflows.splits import splits

    result = splits(load_tree(settings), settings, {})
    emit(settings, as_json, result, splits_object, candidate_sections)
