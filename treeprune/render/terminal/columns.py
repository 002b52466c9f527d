"""The terminal table of how a file's columns were read."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.data.dataset import Dataset
from treeprune.render.json.columns import columns_object
from treeprune.render.terminal.style import section, table


def column_sections(data: Dataset) -> Iterator[RenderableType]:
    rows = [record.values() for record in columns_object(data)["columns"]]
    yield section(
        f"{len(data):,} rows for {data.schema.task} of {data.schema.target.name}",
        table(["column", "kind", "values", "distinct", "gaps"], map(list, rows), labels=3),
        note="Change a kind with --categorical or --numeric, and the task with --task.",
    )
