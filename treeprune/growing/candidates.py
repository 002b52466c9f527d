"""The best split of every column at one node, so that a choice can be checked."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema
from treeprune.errors import InputError
from treeprune.growing.engine import in_data_terms, record
from treeprune.growing.level import Level
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.search import Splits, rate
from treeprune.growing.splitter import splitter_for
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.support.advice import suggestion
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.splits import Split


@dataclass(frozen=True)
class Candidate:
    """Figures are per unit of the node's weight. A column that cannot split has none."""

    column: str
    split: Split | None = None
    gain: float | None = None
    split_info: float | None = None
    gain_ratio: float | None = None
    p_value: float | None = None
    # Whether the algorithm would take it if it were named first. Several such are a tie.
    best: bool = False


def candidates(data: Dataset, recipe: Recipe, sample: Sample) -> tuple[float, list[Candidate]]:
    """Find the impurity of the node that holds the sample, and a candidate for each column."""
    table = Presorted(data)
    splitter = splitter_for(table, recipe)
    splitter.rates_all = splitter.rates_split_info = True
    splitter.prepare([Sample.of(data)])
    level = Level.of_roots([sample], splitter.criterion, splitter.scratch)
    per_row = float(level.scale[0] / (level.weight[0] or 1))
    impurity = float(level.impurity[0]) * per_row
    if not (impurity and table.columns):
        return impurity, [Candidate(column.name) for column in table.columns]
    ratings = rate(level, table.lists_for([sample]), np.ones(1, bool), splitter)
    priorities, tolerance = splitter.priorities(level, ratings)
    found, p_values = [], splitter.p_values(level)
    for at, column in enumerate(table.columns):
        p = None if p_values is None or np.isnan(p_values[at, 0]) else float(p_values[at, 0])
        if ratings.gains[at, 0] < 0:
            found.append(Candidate(column.name, p_value=p))
            continue
        splits = Splits(level)
        splits.settle(level, ratings, np.array([at]), splitter)
        stump = Model(
            data.schema,
            in_data_terms(record(level, splits, np.zeros(1, np.uint8)), splitter),
            recipe,
        )
        gain, info = (
            float(ratings.gains[at, 0]) * per_row,
            ratings.split_infos[at, 0] / level.weight[0],
        )
        best = priorities[at, 0] >= max(priorities.max() - tolerance[0], 0)
        info, ratio = (
            (float(info), gain / info) if splitter.criterion.entropy and info > 0 else (None, None)
        )
        rated = Candidate(column.name, stump.root.split, gain, info, ratio, p, bool(best))
        # A test's statistic is no fall in impurity.
        found.append(rated if p_values is None else dataclasses.replace(rated, gain=None))
    return impurity, found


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
