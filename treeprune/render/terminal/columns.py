"""The terminal table of how a file's columns were read."""

import numpy as np
from rich.console import RenderableType

from treeprune.data.dataset import Dataset
from treeprune.render.terminal.style import section, table
from treeprune.support.text import listing


def column_records(data: Dataset) -> list[dict[str, object]]:
    records: list[dict[str, object]] = []
    for column, values in zip(data.schema.columns, data.values, strict=True):
        known = np.unique(values[~np.isnan(values)])
        ends = (column.text_of(float(end)) for end in np.unique([*known[:1], *known[-1:]]))
        records.append({
            "column": column.name,
            "kind": column.kind,
            "values": listing(column.levels, 3) or " to ".join(ends),
            "distinct": len(known),
            "gaps": int(np.isnan(values).sum()),
        })  # fmt: skip
    return records


def columns_section(data: Dataset) -> RenderableType:
    rows = [record.values() for record in column_records(data)]
    return section(
        f"{len(data):,} rows for {data.schema.task} of {data.schema.target.name}",
        table(["column", "kind", "values", "distinct", "gaps"], map(list, rows), labels=3),
        note="Change a kind with --categorical or --numeric, and the task with --task.",
    )
