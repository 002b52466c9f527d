"""Copies rows that are views of a user's frame, so that later changes to it do not reach them."""

from typing import Any

from treeprune.data.dataset import Dataset
from treeprune.support.arrays import Floats


def detached(rows: Dataset, copies: dict[int, Floats]) -> Dataset:
    """Copy the arrays that are views. `copies` holds those already made, by the view's id."""

    def owned(array: Floats) -> Floats:
        if array.base is not None and id(array) not in copies:
            copies[id(array)] = array.copy("K")
        return copies.get(id(array), array)

    by_row: dict[str, Any] = {name: owned(array) for name, array in rows.row_arrays().items()}
    return Dataset(rows.schema, owned(rows.values), **by_row)
