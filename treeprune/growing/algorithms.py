"""The algorithms by name, with their defaults."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Schema
from treeprune.errors import InputError
from treeprune.growing.c45 import C45
from treeprune.growing.distilled.grower import distil
from treeprune.growing.engine import grow_trees
from treeprune.growing.id3 import Id3
from treeprune.growing.oblivious import Oblivious
from treeprune.growing.presorted import Presorted, Sample
from treeprune.growing.splitter import Splitter
from treeprune.settings.run import Criterion, Settings
from treeprune.support import threads
from treeprune.support.arrays import Ints
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model

# CART is the engine's plain binary splitting.
RULES: dict[str, type[Splitter]] = {
    "cart": Splitter, "distilled": Splitter, "id3": Id3, "c45": C45, "oblivious": Oblivious,
}  # fmt: skip

# Trees of this many cells each get a thread. Smaller ones are grown in batches, and larger ones
# have enough work in each level to share.
_MIDDLING = range(500_000, 4_000_000)


def recipe_for(settings: Settings, schema: Schema) -> Recipe:
    """The growth settings with their defaults filled in, checked against the task."""
    algorithm = settings.algorithm
    multiway = RULES[algorithm].multiway
    criteria: tuple[Criterion, ...]
    if schema.task == "regression":
        if multiway:
            raise InputError(
                f"{algorithm} only classifies. For regression use --algorithm cart or distilled."
            )
        criteria = ("sse",)
    elif algorithm == "c45":
        criteria = ("entropy",)
    else:
        criteria = ("gini", "entropy") if algorithm == "cart" else ("entropy", "gini")
    if settings.criterion not in (None, *criteria):
        raise InputError(
            f"--criterion {settings.criterion} does not fit {schema.task} with {algorithm}. "
            f"Use {' or '.join(criteria)}."
        )
    distilled = algorithm == "distilled"
    if distilled and settings.missing == "fractional":
        raise InputError("A distilled tree shares no rows. Use --missing direction or impute.")
    return Recipe(
        algorithm,
        criterion=settings.criterion or criteria[0],
        missing=settings.missing or ("fractional" if multiway else "direction"),
        max_depth=settings.max_depth,
        min_leaf=2.0 * (algorithm == "c45") if settings.min_leaf is None else settings.min_leaf,
        min_split=settings.min_split or 0.0,
        min_gain=settings.min_gain or 0.0,
        guard_levels=settings.min_level > 0,
        favor=settings.favor if distilled else "size",
        max_leaves=settings.max_leaves if distilled else None,
        seed=settings.seed if distilled else 0,
    )


def grow(data: Dataset, recipe: Recipe) -> Model:
    """One tree on all the rows."""
    return next(grow_each(data, recipe, [np.arange(len(data))]))


def grow_each(data: Dataset, recipe: Recipe, subsets: list[Ints]) -> Iterator[Model]:
    """A tree on each subset of the rows. They share one sort."""

    def sample(rows: Ints) -> Sample:
        if not data.weights[rows].any():
            raise InputError(
                "Every training row has zero weight. Check --weight and --class-weight."
            )
        return Sample.of(data, rows)

    if recipe.algorithm == "distilled":
        return (distil(data.take(sample(rows).rows), recipe) for rows in subsets)
    table = Presorted(data, once=len(subsets) == 1)
    new_splitter = partial(RULES[recipe.algorithm], table, recipe)
    cells = len(data) * (len(data.values) + data.schema.n_classes)
    if len(subsets) == 1 or cells < _MIDDLING.start:
        trees = grow_trees(list(map(sample, subsets)), new_splitter())
    elif cells in _MIDDLING:
        table.sorted_lists()
        trees = threads.in_waves(
            lambda rows: next(grow_trees([sample(rows)], new_splitter())), subsets
        )
    else:
        splitter = new_splitter()
        trees = (next(grow_trees([sample(rows)], splitter)) for rows in subsets)
    return (Model(data.schema, nodes, recipe) for nodes in trees)
