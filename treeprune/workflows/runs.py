"""Runs procedures, from unfitted rows to a pruned tree, and records what they made."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Holdout, Part
from treeprune.data.preprocessing import fit_schema, recode
from treeprune.data.resampling import Resampler
from treeprune.growing.algorithms import grow, recipe_for
from treeprune.growing.two_valued import with_cuts
from treeprune.outcomes.risks import Risks
from treeprune.outcomes.scores import Score
from treeprune.pruning.chain import apply_chain
from treeprune.pruning.cutoff import cutoff_for
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.settings.algorithms import ALGORITHMS, Algorithm
from treeprune.settings.fields import Loss, Names
from treeprune.settings.methods import METHODS
from treeprune.settings.options import GrowthOptions
from treeprune.settings.run import Settings, Tables
from treeprune.support import progress
from treeprune.tree.history import Step, part_map
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary
from treeprune.workflows.parts import Parts
from treeprune.workflows.recognition import training_record
from treeprune.workflows.training import TrainingTable


@dataclass(frozen=True)
class Procedure:
    """A way to make a tree: how it is grown, and the methods that prune it."""

    growth: GrowthOptions
    chain: Names = ()

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.growth.algorithm]

    @property
    def name(self) -> str:
        return "+".join(self.chain) or self.algorithm.pruned_as or "none"


@dataclass(frozen=True)
class Run:
    """A tree before and after pruning. It is scored only when a summary is asked for."""

    original: Model
    tree: Model
    verdicts: list[Verdict]
    parts: Parts
    # What sizes trees in this run, where anything does.
    loss: Loss
    # None if the tree was loaded.
    procedure: Procedure | None = None
    # These include growth, although that may have been shared.
    seconds: float = 0.0
    cross_validated: Score | None = None
    # The rows that its folds held out.
    scored_rows: Dataset | None = None

    @property
    def steps(self) -> list[tuple[Step, Verdict]]:
        """The methods that this run applied."""
        return list(zip(self.tree.steps[len(self.original.steps) :], self.verdicts, strict=True))

    @property
    def shows_risk(self) -> bool:
        """Whether accuracy says too little, so that tables must score the probabilities too."""
        outcome = self.tree.outcome
        return self.loss == "log" or isinstance(outcome, Risks) or self.has_rare_class

    @property
    def has_rare_class(self) -> bool:
        return self.tree.outcome.default_loss(self.tree.nodes.stats[0]) != "errors"

    @cached_property
    def before(self) -> Summary | None:
        return self.parts.summary(self.original) if self.verdicts else None

    @cached_property
    def after(self) -> Summary:
        summary = self.parts.summary(self.tree)
        if self.cross_validated:
            summary.scores[Part.CROSS_VALIDATED] = self.cross_validated
        return summary


class Trainer:
    """Runs procedures on some rows. Those that can share a grown tree do.

    Without `tables`, the rows are a fold: no file is read, and the trees record none.
    """

    def __init__(
        self, table: TrainingTable, holdout: Holdout, settings: Settings,
        tables: Tables | None = None, folds: int | None = None, validation: Dataset | None = None,
    ) -> None:  # fmt: skip
        self._data, self._holdout, self._settings = table.data, holdout, settings
        self._resampler, self._slips = Resampler(table.data), table.slips
        self._tables, self._folds, self._validation = tables, folds, validation
        self._grown: dict[tuple[str, Holdout], tuple[Parts, Evidence, float]] = {}

    def run_all(self, procedures: list[Procedure]) -> Iterator[Run]:
        # An algorithm that sizes its own trees takes about as long as ten pruning methods.
        lengths = [10 if procedure.algorithm.pruned_as else 1 for procedure in procedures]
        return map(self.run, progress.steps("Growing and pruning", procedures, lengths))

    def run(self, procedure: Procedure) -> Run:
        key = procedure.growth.algorithm, self._holdout_for(procedure.chain)
        if key not in self._grown:
            start, settings = perf_counter(), self._settings
            parts = self._grow(procedure.growth, key[1])
            evidence = Evidence(settings.pruning, parts, self._folds, settings.sampling.seed)
            self._grown[key] = parts, evidence, perf_counter() - start
        parts, evidence, seconds = self._grown[key]
        start = perf_counter()
        tree, verdicts = apply_chain(parts.tree, procedure.chain, evidence)
        seconds += perf_counter() - start
        return Run(parts.tree, tree, verdicts, parts, evidence.loss, procedure, seconds)

    def _holdout_for(self, chain: Names) -> Holdout:
        settings, tables = self._settings, self._tables or Tables()
        has_rows = self._validation is not None or tables.validation is not None
        if has_rows or not any(METHODS[name].needs_validation(settings.pruning) for name in chain):
            return self._holdout
        return self._holdout.with_validation(len(self._data), settings.sampling.seed)

    def _grow(self, growth: GrowthOptions, holdout: Holdout) -> Parts:
        """Fit a schema and grow a tree, both on the training part alone."""
        data, settings, tables = self._data, self._settings, self._tables
        rows = self._resampler.parts(holdout)
        if self._slips:
            rows = {part: np.setdiff1d(own, self._slips) for part, own in rows.items()}
        train = data.take(rows[Part.TRAIN])
        recipe = recipe_for(growth, data.schema.task, settings.sampling.seed)
        schema = fit_schema(
            train, growth, balanced=settings.column_options.class_weight == "balanced"
        )
        if growth.two_valued:
            schema = with_cuts(recode(train, schema), growth.two_valued)
        data = recode(data, schema)
        in_memory = {part: data.take(own) for part, own in rows.items()}
        if self._validation is not None:
            in_memory[Part.VALIDATION] = recode(self._validation, schema)
        elif len(data) == 1:  # there is nothing to hold out, and nothing to prune
            in_memory[Part.VALIDATION] = data.take(np.empty(0, int))
        tree = grow(in_memory[Part.TRAIN], recipe)
        if tables is not None:
            is_mapped = self._slips or (holdout.counts() and not self._resampler.is_plain)
            mapped = part_map(rows, len(data)) if is_mapped else None
            training = training_record(
                data, in_memory[Part.TRAIN], holdout, tables, settings.reading, mapped
            )
            tree = replace(tree, training=training)
        return Parts(tree, tables or Tables(), settings.reading, in_memory)


def with_recall(run: Run, settings: Settings) -> Run:
    """Set the cut-off that meets any recall asked for. Test rows take no part."""
    if (recall := settings.decision.recall) is None:
        return run
    evidence = Evidence(
        settings.pruning, run.parts, settings.sampling.folds, settings.sampling.seed
    )
    cutoff = cutoff_for(run.tree, recall, evidence, run.parts.find(Part.VALIDATION))
    return replace(run, tree=run.tree.with_target(cutoff=cutoff))
