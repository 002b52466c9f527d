"""Comparing pruning methods and algorithms on the same held-out rows, and recommending a tree."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.new_tables import encode
from treeprune.data.resampling import Holdout
from treeprune.errors import InputError, quiet
from treeprune.growing.algorithms import recipe_for
from treeprune.pruning import methods
from treeprune.reading.table import read_table
from treeprune.settings.run import Settings
from treeprune.support import progress, threads
from treeprune.support.arrays import Floats
from treeprune.tree.scores import Scorer, Summary
from treeprune.workflows.significance import corrected_t_test
from treeprune.workflows.training import announce, holdout_for, read_training
from treeprune.workflows.trials import Procedure, Product, cross_validate, run_all

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Entry:
    """A procedure's tree on all the training rows, and its test score, which may be over folds."""

    algorithm: str
    method: str
    product: Product
    summary: Summary
    # Against the entry with the least held-out loss.
    p_value: float

    @property
    def like_best(self) -> bool:
        return self.p_value >= SIGNIFICANCE


@dataclass(frozen=True)
class Comparison:
    task: str
    entries: list[Entry]
    best: int
    recommended: int
    # 0 if the scores come from test rows.
    folds: int
    repeats: int


def compare(settings: Settings) -> Comparison:
    import_module("scipy.special")  # or the first method to use it is charged the time
    with threads.limited_to(settings.jobs):
        data = read_training(settings)
        settings = _with_streams_read(data, settings)
        procedures = _procedures(data, settings)
        holdout = holdout_for(len(data), settings)
        products, summaries = _final_trees(procedures, data, holdout, settings)
        if "test" in summaries[0].scores:
            losses = [_row_losses(product, settings) for product in products]
            count, test_to_train = 0, 0.0
        else:
            validation = _validation_rows(data, settings)
            results = cross_validate(procedures, data, settings, settings.folds or 10, validation)
            losses = [np.zeros(1) for _ in products]
            for at, (score, by_fold) in enumerate(results or []):
                summaries[at].scores["test"], losses[at] = score, by_fold
            count = len(losses[0]) // settings.repeats if results else 0
            test_to_train = 1 / max(count - 1, 1)
    means = [float(np.mean(loss)) for loss in losses]
    limit = settings.max_leaves or np.inf
    allowed = [at for at, s in enumerate(summaries) if s.leaves <= limit]
    if not allowed:
        raise InputError(f"No method gave at most {limit:,} leaves. Add budget to --methods.")
    best = min(allowed, key=lambda at: (means[at], summaries[at].leaves))
    entries = [
        Entry(
            p.algorithm,
            p.name,
            product,
            summary,
            corrected_t_test(loss - losses[best], test_to_train)[1],
        )
        for p, product, summary, loss in zip(procedures, products, summaries, losses, strict=True)
    ]
    recommended = min(
        (at for at in allowed if entries[at].like_best),
        key=lambda at: (summaries[at].leaves, means[at]),
    )
    return Comparison(data.schema.task, entries, best, recommended, count, settings.repeats)


def _with_streams_read(data: Dataset, settings: Settings) -> Settings:
    """Each grown tree reads the held-out tables for itself, and a pipe can be read only once."""
    frames = {
        part: read_table(source, settings, data.schema).frame
        for part in ("validation", "test")
        if isinstance(source := getattr(settings, part), Path) and not source.is_file()
    }
    return structs.replace(settings, **frames)


def _procedures(data: Dataset, settings: Settings) -> list[Procedure]:
    task, names = data.schema.task, settings.methods
    algorithms = settings.algorithms or (settings.algorithm,)
    if not names:
        needs_choice = {"manual": not settings.nodes, "budget": settings.max_leaves is None}
        names = (*(name for name in methods.methods_for(task) if not needs_choice.get(name)), "fit")
    chains = [(), *(tuple(name.split("+")) for name in names if name not in ("none", "fit"))]
    for chain in chains:
        methods.check_task(chain, task, settings)
    for algorithm in algorithms:
        recipe_for(Settings(algorithm=algorithm), data.schema)
    # Unless they are named, methods are not tried on a distilled tree, which is pruned already.
    procedures = [
        Procedure(algorithm, chain)
        for algorithm in algorithms
        for chain in (chains if algorithm != "distilled" or settings.methods else [()])
    ]
    return list(dict.fromkeys(procedures + [Procedure("distilled")] * ("fit" in names)))


def _validation_rows(data: Dataset, settings: Settings) -> Dataset | None:
    if settings.validation is None:
        return None
    with quiet():  # the final trees report on this file
        table = read_table(settings.validation, settings, data.schema)
        return encode(table, data.schema, settings, needed=())


def _final_trees(
    procedures: list[Procedure], data: Dataset, holdout: Holdout, settings: Settings
) -> tuple[list[Product], list[Summary]]:
    products = []
    with progress.task("Growing and pruning", len(procedures)) as advance:
        for product in run_all(procedures, data, holdout, settings):
            products.append(product)
            advance(1)
    announce(products[0].tree)
    return products, [product.parts.summary(product.tree) for product in products]


def _row_losses(product: Product, settings: Settings) -> Floats:
    test = product.parts.find("test")
    assert test is not None
    return Scorer.of(product.tree, test).losses(settings.loss) * test.weights
