from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command("data")
def columns(settings: Settings, as_json: bool) -> None:
    """Show how a table's columns are read."""
    from treeprune.cli.output import emit
    from treeprune.render.json.columns import columns_object
    from treeprune.render.terminal.columns import column_sections
    from treeprune.workflows.training import read_training

    emit(settings, as_json, read_training(settings).data, columns_object, column_sections)
