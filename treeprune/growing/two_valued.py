"""Numeric columns that are allowed only one cut."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema
from treeprune.errors import InputError
from treeprune.growing.candidates import candidates
from treeprune.growing.presorted import Sample
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.support.advice import suggestion
from treeprune.tree.history import Recipe


def with_cuts(train: Dataset, wishes: Mapping[str, float | str]) -> Schema:
    """Make these numeric columns two-valued: at a value, "best" or "half-max"."""
    columns = list(train.schema.columns)
    numeric = {column.name: at for at, column in enumerate(columns) if column.kind != "category"}
    for name, wish in wishes.items():
        if name not in numeric:
            raise InputError(
                f"two_valued: {name!r} is not a numeric feature. {suggestion(name, numeric)}"
            )
        at = numeric[name]
        cut = wish if isinstance(wish, float) else _learned_cut(train, at, wish)
        columns[at] = replace(columns[at], cut=cut)
    return replace(train.schema, columns=tuple(columns))


def _learned_cut(train: Dataset, at: int, wish: object) -> float:
    alone, schema = train.with_one_column(at), train.schema
    sample = Sample.of(alone)
    if wish == "half-max":
        return float(np.nan_to_num(np.fmax.reduce(alone.values[0, sample.rows]))) / 2
    criterion = "entropy" if schema.n_classes else ALGORITHMS["cart"].criteria[schema.task][0]
    recipe = Recipe("cart", criterion, "fractional")
    split = candidates(alone, recipe, sample)[1][0].split
    return 0.0 if split is None or split.threshold is None else split.threshold
