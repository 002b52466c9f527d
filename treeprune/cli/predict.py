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
    from treeprune.cli.output import checked_output, load_tree, writes_to_terminal
    from treeprune.export.predictions import predictions_csv, predictions_json
    from treeprune.support.files import write_file
    from treeprune.workflows.predict import predict

    tree = load_tree(settings)
    output = checked_output(settings, tree)
    write = predictions_json if as_json else predictions_csv
    if writes_to_terminal(settings):  # a bar would overwrite predictions
        progress.watcher.set(None)
    write_file(output, write(tree, predict(tree, settings), settings))
