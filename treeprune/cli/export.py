from treeprune.cli.command import command
from treeprune.errors import InputError, notices
from treeprune.settings.run import Settings


@command("tree", output="The file to write. Default: standard output.")
def export(settings: Settings, as_json: bool) -> None:
    """Write a tree as a picture, a web page, rules, SQL or Python."""
    from treeprune.cli.output import checked_output, load_tree, writes_to_terminal
    from treeprune.export import formats
    from treeprune.support.files import STANDARD_STREAM, write_file

    if as_json:
        raise InputError("export has no --json. The tree file is JSON, and so is `show --json`.")
    to = settings.to or formats.format_of(settings.output)
    if to == "png" and writes_to_terminal(settings):
        raise InputError("A terminal cannot show a PNG file. Add -o tree.png.")
    tree = load_tree(settings)
    output = checked_output(settings, tree)
    write_file(output, formats.export(tree, to, settings))
    if output != STANDARD_STREAM:
        notices.info(f"Wrote {output}.")
