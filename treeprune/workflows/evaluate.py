"""Scoring trees on a table, and the gates that a CI job can fail on."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import InputError, notices
from treeprune.reading.expected import Expected
from treeprune.reading.table import Table, read_table
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.routing import descend
from treeprune.tree.scores import Summary, score
from treeprune.workflows.decision import decided
from treeprune.workflows.drift import Monitor
from treeprune.workflows.gates import failures, worse_than
from treeprune.workflows.parts import given_data
from treeprune.workflows.recognition import Sorted, sort_rows
from treeprune.workflows.segments import Segments, segments


@dataclass(frozen=True)
class Evaluation:
    path: str
    tree: Model
    summary: Summary
    parts: dict[Part, Dataset]
    # The part that the gates judged: the one that the tree has seen least of.
    judged: Part
    failures: list[str]
    # If they were asked for.
    segments: Segments | None


def evaluate(
    trees: list[tuple[str, Model]], settings: Settings, baseline: tuple[str, Model] | None = None
) -> list[Evaluation]:
    """Score each tree, which comes with its name, on the table."""
    source = given_data(settings)
    if len({tree.task for _, tree in trees}) > 1:
        raise InputError("Some of these trees classify and some regress. Evaluate them apart.")
    everyone = [*trees, baseline] if baseline else trees
    expected = reduce(Expected.joined, (tree.schema.expected() for _, tree in everyone))
    table = read_table(source, settings.reading, expected)
    return [_evaluate(name, tree, table, settings, baseline) for name, tree in trees]


def _evaluate(
    name: str, tree: Model, table: Table, settings: Settings, baseline: tuple[str, Model] | None
) -> Evaluation:
    tree = tree.with_target(**decided(tree.schema.target, tree.nodes.stats[0], settings.decision))
    rows = _real(sort_rows(tree, table, settings.reading))
    parts = rows.parts()
    judged = list(parts)[-1]
    scores = {part: score(tree, data, detail=True) for part, data in parts.items()}
    if judged is not Part.TRAIN:
        data, monitor = parts[judged], Monitor(tree)
        places = np.array(tree.used_columns, np.int64)
        monitor.add(data.values, places, descend(tree.nodes, data.values), data.weights)
        monitor.report(table.name, settings.reading.strict)
        scores[judged].drift = monitor.drift()
    failed = list(failures(tree, scores[judged], judged, settings.gates, name))
    if baseline:
        theirs = _real(sort_rows(baseline[1], table, settings.reading))
        failed += worse_than((tree, rows), (baseline[1], theirs), baseline[0])
    if (most := settings.pruning.max_leaves) is not None and tree.n_leaves > most:
        failed.append(f"{tree.n_leaves:,} leaves exceed {option('max_leaves', most)}")
    if judged is Part.TRAIN:
        notices.warning(f"These are the training rows of {name}, so they flatter it.")
    by_leaf = segments(tree, parts) if settings.by_leaf or settings.results else None
    return Evaluation(name, tree, Summary.of(tree, scores), parts, judged, failed, by_leaf)


def _real(rows: Sorted) -> Sorted:
    """Score real rows, even for a tree whose own counts hold class weights."""
    return rows._replace(data=rows.data.with_target(counted_class_weights=()))
