"""The best split of every column at one node, so that a choice can be checked."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.growing.engine import in_data_terms, record
from treeprune.growing.level import Level
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.search import Splits, rate
from treeprune.growing.splitter import splitter_for
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.splits import Split


@dataclass(frozen=True)
class Candidate:
    """Figures are per unit of the node's weight. A column that cannot split has none."""

    column: str
    split: Split | None = None
    gain: float | None = None
    # What was taken from the gain of a column of many levels.
    luck: float | None = None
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
    rated = partial(rate, level, table.lists_for([sample]), np.ones(1, bool), splitter)
    ratings = plain = rated()
    if (charged := splitter.charged).any():
        splitter.charged = np.zeros_like(charged)
        plain = rated()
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
        fall = gain if p_values is None else None  # a test's statistic is no fall in impurity
        luck = float(plain.gains[at, 0]) * per_row - gain if charged[at] else None
        found.append(
            Candidate(column.name, stump.root.split, fall, luck, info, ratio, p, bool(best))
        )
    return impurity, found
