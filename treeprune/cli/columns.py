from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command("data")
def columns(settings: Settings, as_json: bool) -> None:
    """Show how a table's columns are read."""
    from treeprune.cli.output import emit
    from treeprune.render.terminal.columns import column_records, columns_section
    from treeprune.workflows.training import read_training

    data = read_training(settings).data
    emit(
        settings,
        as_json,
        lambda: {"task": data.schema.task, "rows": len(data), "columns": column_records(data)},
        lambda: [columns_section(data)],
    )
