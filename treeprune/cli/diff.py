from treeprune.cli.command import command
from treeprune.errors import InputError
from treeprune.settings.run import Settings


@command(
    "trees",
    metavar="OLD NEW",
    trees="Two saved trees.",
    data="Also count the rows of this table whose prediction changes.",
    strict="Refuse categories that training never saw.",
)
def diff(settings: Settings, as_json: bool) -> None:
    """Show what differs between two trees: their splits, and their predictions."""
    from treeprune.cli.output import emit
    from treeprune.render.json.changes import diff_object
    from treeprune.render.terminal.changes import diff_sections
    from treeprune.tree import file
    from treeprune.workflows.diff import diff

    if len(settings.trees) != 2:
        raise InputError("Name two tree files, as in `treeprune diff old.json new.json`.")
    old, new = map(file.load, settings.trees)
    emit(settings, as_json, diff(old, new, settings), diff_object, diff_sections)
