import sys

from treeprune.cli.command import command
from treeprune.settings.run import Settings
from treeprune.support import progress


@command(
    "tree",
    output="The file to write. Default: standard output.",
    explain="Add the rule that each row met.",
)
def predict(settings: Settings, as_json: bool) -> None:
    """Predict each row of a table, and write the predictions as CSV."""
    from treeprune.cli.output import check_paths, load_tree
    from treeprune.export.predictions import predictions_csv, predictions_json
    from treeprune.support.files import STANDARD_STREAM, check_outputs, write_file
    from treeprune.workflows.predict import predict

    tree = load_tree(settings)
    output = settings.output or STANDARD_STREAM
    check_paths(settings, [output], tree=tree)
    check_outputs([output], [settings.tree])
    write = predictions_json if as_json else predictions_csv
    if output == STANDARD_STREAM and sys.stdout.isatty():  # a bar would overwrite predictions
        progress.watcher.set(None)
    write_file(output, write(tree, predict(tree, settings), settings))
