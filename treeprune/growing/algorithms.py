"""Grows trees by the algorithm that a recipe names."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.fields import Task
from treeprune.settings.options import GrowthOptions
from treeprune.support.advice import option
from treeprune.support.arrays import Ints
from treeprune.tree.history import Recipe
from treeprune.tree.model import Model
from treeprune.tree.scores import followed


def recipe_for(options: GrowthOptions, task: Task, seed: int = 0) -> Recipe:
    """Fill in the algorithm's defaults, and check the options against it and the task."""
    algorithm = ALGORITHMS[options.algorithm]
    if task not in algorithm.tasks:
        first, *others = (name for name, other in ALGORITHMS.items() if task in other.tasks)
        limit = "only classifies" if len(algorithm.tasks) == 1 else f"grows no {task} trees"
        raise InputError(
            f"{algorithm.name} {limit}. For {task} use "
            f"{' or '.join([option('algorithm', first), *others])}."
        )
    criteria = algorithm.criteria[task]
    for name, allowed in {"criterion": criteria, "missing": algorithm.missing}.items():
        if (value := getattr(options, name)) not in (None, *allowed):
            raise InputError(
                f"{option(name, value)} does not fit {task} with {algorithm.name}. Use "
                f"{' or '.join(allowed)}."
            )
    given: dict[str, Any] = structs.asdict(options) | {"seed": seed}
    return Recipe(
        algorithm.name,
        criterion=options.criterion or criteria[0],
        missing=options.missing or algorithm.missing[0],
        max_depth=options.max_depth,
        min_leaf=algorithm.min_leaf if options.min_leaf is None else options.min_leaf,
        min_split=algorithm.min_split if options.min_split is None else options.min_split,
        min_gain=options.min_gain or 0.0,
        guard_levels=options.min_level > 0,
        **{name: given[name] for name in algorithm.options if given[name] is not None},
    )


def grow(data: Dataset, recipe: Recipe) -> Model:
    """Grow one tree on all the rows."""
    tree = next(grow_subsets(data, recipe, [np.arange(len(data))]))
    return followed(tree, data) if tree.nodes.follow_up is None else tree


def grow_subsets(data: Dataset, recipe: Recipe, subsets: list[Ints]) -> Iterator[Model]:
    """Grow a tree on each subset of the rows."""
    if not all(data.weights[rows].any() for rows in subsets):
        raise InputError(
            f"Every training row has zero weight. Check {option('weight')} and "
            f"{option('class_weight')}."
        )
    if data.schema.is_monotone and ALGORITHMS[recipe.algorithm].multiway:
        raise InputError(
            f"{recipe.algorithm} cannot keep a column monotone. Use "
            f"{option('algorithm', 'cart')}, or fit."
        )
    if data.schema.is_monotone and data.schema.target.quantile is not None:
        raise InputError(
            f"A quantile tree cannot keep a column monotone. Leave out {option('monotone')}, or "
            "predict the mean."
        )
    return resolve_name(ALGORITHMS[recipe.algorithm].grower)(data, recipe, subsets)
