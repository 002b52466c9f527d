"""Comparing pruning methods and algorithms on the same held-out rows, and recommending a tree."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.new_tables import encode
from treeprune.data.parts import Holdout, Part
from treeprune.errors import InputError, quiet
from treeprune.growing.algorithms import recipe_for
from treeprune.outcomes import OUTCOMES
from treeprune.pruning.chain import check_chain
from treeprune.reading.table import read_table
from treeprune.settings.algorithms import ALGORITHMS, DISTILLED, Algorithm
from treeprune.settings.commands import refuse_idle
from treeprune.settings.fields import Task
from treeprune.settings.methods import METHODS, methods_for
from treeprune.settings.options import GrowthOptions, ReadingOptions
from treeprune.settings.run import Settings, Tables
from treeprune.support.advice import option
from treeprune.tree.scores import row_losses
from treeprune.workflows.cross_validation import cross_validate
from treeprune.workflows.decision import with_loss
from treeprune.workflows.grow import announce
from treeprune.workflows.runs import Procedure, Run, Trainer
from treeprune.workflows.significance import corrected_t_test
from treeprune.workflows.training import read_training

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Entry:
    """A procedure's tree on all the training rows, with its held-out score."""

    procedure: Procedure
    run: Run
    # Against the entry with the least held-out loss.
    p_value: float

    @property
    def like_best(self) -> bool:
        return self.p_value >= SIGNIFICANCE


@dataclass(frozen=True)
class Comparison:
    task: Task
    entries: list[Entry]
    best: int
    recommended: int
    # 0 if the scores come from test rows.
    folds: int
    repeats: int

    def records(self) -> list[dict[str, Any]]:
        """Give every figure of each entry at full precision, by the name of its column."""
        figures = self.entries[0].run.tree.outcome.figures[:2]
        columns = [(part, name) for part in ("train", "validation", "test") for name in figures]
        columns += [("test", "cost"), ("test", "spread")]
        if "auc" in OUTCOMES[self.task].figures:
            columns += [("test", "auc"), ("test", "log_loss"), ("test", "base_rate")]
        records = []
        for at, entry in enumerate(self.entries):
            run, procedure = entry.run, entry.procedure
            scores = {str(part): score for part, score in run.after.scores.items()}
            scores |= {"test": run.after.held_out} if run.after.held_out else {}
            records.append({
                "algorithm": procedure.algorithm.name, "method": procedure.name,
                "depth": run.after.depth, "nodes": run.after.nodes, "leaves": run.after.leaves,
                **{f"{p}_{name}": getattr(scores.get(p), name, None) for p, name in columns},
                "seconds": round(run.seconds, 4), "p_value": entry.p_value,
                "recommended": at == self.recommended,
            })  # fmt: skip
        return records


def compare(settings: Settings) -> Comparison:
    import_module("scipy.special")  # or the first method to use it is charged the time
    table = read_training(settings)
    data = table.data
    settings = with_loss(settings, data.schema.target, data.schema.task, data.class_totals, True)
    procedures, tables = _procedures(data.schema.task, settings), _with_streams_read(data, settings)
    trainer = Trainer(table, Holdout.asked_for(len(data), settings.sampling), settings, tables)
    runs = list(trainer.run_all(procedures))
    announce(runs[0])
    folds, test_to_train, losses = 0, 0.0, [np.zeros(1) for _ in runs]
    if runs[0].parts.find(Part.TEST) is not None:
        tests = ((run.tree, run.parts.find_all()[Part.TEST]) for run in runs)
        losses = [row_losses(*test, runs[0].loss) for test in tests]
    elif estimates := cross_validate(
        procedures, table.usable, settings, Algorithm.folds,
        _validation_rows(data, tables, settings.reading),
    ):  # fmt: skip
        runs = [
            replace(run, cross_validated=e.score, scored_rows=e.rows)
            for run, e in zip(runs, estimates, strict=True)
        ]
        losses = [estimate.losses for estimate in estimates]
        folds, test_to_train = estimates[0].score.folds or 0, estimates[0].test_to_train
    means, leaves = [float(np.mean(loss)) for loss in losses], [run.tree.n_leaves for run in runs]
    limit = settings.pruning.max_leaves or np.inf
    if not (allowed := [at for at, count in enumerate(leaves) if count <= limit]):
        raise InputError(
            f"No method gave at most {limit:,} leaves. Add budget to {option('methods')}."
        )
    best = min(allowed, key=lambda at: (means[at], leaves[at]))
    entries = [
        Entry(procedure, run, corrected_t_test(loss - losses[best], test_to_train)[1])
        for procedure, run, loss in zip(procedures, runs, losses, strict=True)
    ]
    alike = (at for at in allowed if entries[at].like_best)
    recommended = min(alike, key=lambda at: (leaves[at], means[at]))
    return Comparison(data.schema.task, entries, best, recommended, folds, settings.repeats)


def _with_streams_read(data: Dataset, settings: Settings) -> Tables:
    """Read held-out tables from pipes now, since each grown tree reads them for itself."""
    frames = {
        part: read_table(source, settings.reading, data.schema.expected()).frame
        for part in ("validation", "test")
        if isinstance(source := getattr(settings.tables, part), Path) and not source.is_file()
    }
    return structs.replace(settings.tables, **frames)


def _procedures(task: Task, settings: Settings) -> list[Procedure]:
    names, options = settings.methods, settings.pruning
    if not names:
        methods = (METHODS[name] for name in methods_for(task))
        names = (
            *(m.name for m in methods if not m.requires or getattr(options, m.requires)),
            "fit",
        )
    chains = [(), *(tuple(name.split("+")) for name in names if name not in ("none", "fit"))]
    # Unless they are named, methods are not tried on a tree that is pruned already.
    pairs = [
        (algorithm, chain)
        for algorithm in settings.algorithms or (settings.growth.algorithm,)
        for chain in (chains if settings.methods or not ALGORITHMS[algorithm].pruned_as else [()])
    ]
    if "fit" in names:
        pairs.append((DISTILLED.name, ()))
    used = [method for chain in chains for method in chain]
    refuse_idle(settings, used, [algorithm for algorithm, _ in pairs], also=("loss",))
    check_chain(used, task, options)
    return [
        Procedure(_growth_for(ALGORITHMS[algorithm], task, settings.growth), chain)
        for algorithm, chain in dict.fromkeys(pairs)
    ]


def _growth_for(algorithm: Algorithm, task: Task, given: GrowthOptions) -> GrowthOptions:
    """Leave a choice that one of several algorithms cannot take at that one's default."""
    growth = structs.replace(given, algorithm=algorithm.name)
    if given.missing not in algorithm.missing:
        growth = structs.replace(growth, missing=None)
    has_own = algorithm.pruned_as or given.criterion not in algorithm.criteria.get(task, ())
    if algorithm.name != given.algorithm and has_own:
        growth = structs.replace(growth, criterion=None)
    recipe_for(growth, task)  # refuses now what would fail after the others have run
    return growth


def _validation_rows(data: Dataset, tables: Tables, reading: ReadingOptions) -> Dataset | None:
    if tables.validation is None:
        return None
    with quiet():  # the final trees report on this file
        table = read_table(tables.validation, reading, data.schema.expected())
        return encode(table, data.schema, reading, needed=())
