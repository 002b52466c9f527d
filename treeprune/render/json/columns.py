"""How a file's columns were read, as the object that --json prints."""

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.render.json import Json
from treeprune.support.text import listing


def columns_object(data: Dataset) -> Json:
    records = []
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
    return {"task": data.schema.task, "rows": len(data), "columns": records}
