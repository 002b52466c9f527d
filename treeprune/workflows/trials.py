"""Running whole procedures, from unfitted rows to a pruned tree, on rows that they never see."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.preprocessing import recode
from treeprune.data.resampling import VALIDATION_SHARE, Holdout, folds, share_of
from treeprune.errors import quiet
from treeprune.pruning import methods
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.settings.run import Algorithm, Settings
from treeprune.support import progress
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.scores import Score, Scorer, pooled
from treeprune.workflows.parts import Parts
from treeprune.workflows.training import grow_on


@dataclass(frozen=True)
class Procedure:
    algorithm: Algorithm
    chain: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "+".join(self.chain) or ("fit" if self.algorithm == "distilled" else "none")


@dataclass(frozen=True)
class Product:
    """What a procedure made. Its seconds include growth, although that may have been shared."""

    original: Model
    tree: Model
    verdicts: list[Verdict]
    parts: Parts
    seconds: float


def run_all(
    procedures: list[Procedure], data: Dataset, holdout: Holdout, settings: Settings,
    validation: Dataset | None = None,
) -> Iterator[Product]:  # fmt: skip
    """Each procedure's tree. Those that can share a grown tree do."""
    grown: dict[tuple[Algorithm, Holdout], tuple[Model, Parts, Evidence, float]] = {}
    for procedure in procedures:
        held = holdout
        unvalidated = validation is None and settings.validation is None and not holdout.validation
        if unvalidated and methods.needs_validation(procedure.chain, settings):
            rows = len(data) - holdout.test
            count = min(share_of(rows, VALIDATION_SHARE), rows - 1)
            held = Holdout(count, holdout.test, settings.seed)
        if (key := (procedure.algorithm, held)) not in grown:
            start = perf_counter()
            own = _settings_for(procedure.algorithm, settings)
            tree, train = grow_on(data, held, own)
            known = {"train": train}
            if validation is not None:
                known["validation"] = recode(validation, tree.schema)
            elif len(data) == 1 and unvalidated:
                known["validation"] = train.take(np.empty(0, int))
            parts = Parts(tree, own, known)
            grown[key] = tree, parts, Evidence(own, parts), perf_counter() - start
        original, parts, evidence, seconds = grown[key]
        start = perf_counter()
        tree, verdicts = methods.apply(original, procedure.chain, evidence)
        yield Product(original, tree, verdicts, parts, seconds + perf_counter() - start)


def _settings_for(algorithm: Algorithm, settings: Settings) -> Settings:
    """A choice that one of several algorithms cannot take is left at that one's default."""
    own = structs.replace(settings, algorithm=algorithm, folds=None)
    if algorithm == "distilled" and settings.missing == "fractional":
        own = structs.replace(own, missing=None)
    if algorithm != settings.algorithm and algorithm in ("c45", "distilled"):
        own = structs.replace(own, criterion=None)
    return own


@dataclass
class Record:
    """One procedure's results over the folds."""

    scores: list[Score] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)


def cross_validate(
    procedures: list[Procedure], data: Dataset, settings: Settings, count: int,
    validation: Dataset | None = None,
) -> list[tuple[Score, Floats]] | None:  # fmt: skip
    """Each procedure's score over the folds, and its mean loss in each. None if rows run short."""
    splits = [
        split
        for repeat in range(settings.repeats)
        for split in folds(data, count, settings.seed + repeat)
    ]
    if not splits:
        return None
    # Only the rows in hand may be used, and they are not those of any file.
    inner = structs.replace(settings, data=None, validation=None, test=None)
    records = [Record() for _ in procedures]
    with progress.task("Cross-validating", len(splits) * len(procedures)) as advance, quiet():
        for train_rows, test_rows in splits:
            train, test = data.take(train_rows), data.take(test_rows)
            holdout = Holdout(
                min(share_of(len(train), settings.validation_fraction), len(train) - 1),
                0,
                settings.seed,
            )
            products = run_all(procedures, train, holdout, inner, validation)
            for record, product in zip(records, products, strict=True):
                outcomes = Scorer.of(product.tree, recode(test, product.tree.schema))
                record.scores.append(outcomes.score())
                record.losses.append(
                    outcomes.total(settings.loss) / (record.scores[-1].weight or 1)
                )
                advance(1)
    return [(pooled(r.scores, data, settings.repeats), np.array(r.losses)) for r in records]
