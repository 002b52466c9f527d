"""Reads a table of any size into a dataset whose values lie in a temporary file."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset


def spooled(chunks: Iterable[Dataset]) -> Dataset | None:
    """Join chunks of rows. Only what has one number a row stays in memory."""
    rest = iter(chunks)
    first, second = next(rest, None), next(rest, None)
    if first is None or second is None:
        return first
    by_row: dict[str, list[Any]] = defaultdict(list)
    with TemporaryFile() as file:
        for chunk in chain([first, second], rest):
            file.write(chunk.values.tobytes("F"))
            for name, array in chunk.row_arrays().items():
                by_row[name].append(array.copy())  # a view would keep its whole chunk
        file.flush()
        arrays = {name: np.concatenate(by_row.pop(name)) for name in list(by_row)}
        shape = len(first.values), len(arrays["targets"])
        # The mapping outlives the handle, and the file goes when it does.
        values = np.memmap(file, np.float64, "r", 0, shape, "F") if shape[0] else np.empty(shape)
    return Dataset(first.schema, np.asarray(values), **arrays)
