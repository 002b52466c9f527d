"""Scoring trees on a table, and the gates that a CI job can fail on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Column, Schema
from treeprune.errors import InputError, notices
from treeprune.reading.table import Table, read_table
from treeprune.settings.run import Settings, Source
from treeprune.support import threads
from treeprune.support.files import STANDARD_STREAM
from treeprune.tree.model import Model
from treeprune.tree.scores import Scorer, Summary, summarise
from treeprune.workflows.leaves import Figures, figures_on, training_figures
from treeprune.workflows.parts import parts_in

# Each gate's figure, and the task that has it.
_GATES = {
    "min_accuracy": ("accuracy", "classification"),
    "min_auc": ("auc", "classification"),
    "min_r2": ("r2", "regression"),
    "max_rmse": ("rmse", "regression"),
    "max_sse": ("sse", None),
}


@dataclass(frozen=True)
class Evaluation:
    path: str
    tree: Model
    summary: Summary
    parts: dict[str, Dataset]
    # The part that the gates judged: the one that the tree has seen least of.
    judged: str
    failures: list[str]
    # By part. Empty unless they were asked for.
    by_leaf: dict[str, Figures]


def given_data(settings: Settings) -> Source:
    """The table that a saved tree is to be applied to."""
    if settings.data is None:
        raise InputError("No data was given. Add --data FILE.")
    is_piped = isinstance(settings.data, Path) and settings.data == STANDARD_STREAM
    if is_piped and STANDARD_STREAM in (settings.trees or [settings.tree]):
        raise InputError("The tree and the data cannot both come from standard input.")
    return settings.data


def evaluate(trees: list[tuple[str, Model]], settings: Settings) -> list[Evaluation]:
    """`trees` pairs each with its name."""
    source = given_data(settings)
    if len({tree.task for _, tree in trees}) > 1:
        raise InputError("Some of these trees classify and some regress. Evaluate them apart.")
    with threads.limited_to(settings.jobs):
        table = read_table(source, settings, _joint_schema([tree.schema for _, tree in trees]))
        return [_evaluate(name, tree, table, settings) for name, tree in trees]


def _joint_schema(schemas: list[Schema]) -> Schema:
    """For reading a table once: whatever one tree needs as text stays text for all."""
    columns = [column for schema in schemas for column in schema.columns]
    for target in (schema.target for schema in schemas[1:]):
        kind: Literal["category", "number"] = "category" if target.classes else "number"
        columns.append(Column(target.name, kind, target.classes, notation=target.notation))
    return Schema(schemas[0].target, tuple(columns))


def _evaluate(name: str, tree: Model, table: Table, settings: Settings) -> Evaluation:
    parts = parts_in(tree, table, settings)
    judged = next(part for part in ("test", "validation", "train") if part in parts)
    if judged == "train":
        notices.warning(f"These are the training rows of {name}, so they flatter it.")
    scores = {part: Scorer.of(tree, data).score(detail=True) for part, data in parts.items()}
    summary = summarise(tree, scores)
    failures = list(_failures(tree, summary, judged, settings))
    by_leaf = _by_leaf(tree, parts) if settings.by_leaf else {}
    return Evaluation(name, tree, summary, parts, judged, failures, by_leaf)


def _by_leaf(tree: Model, parts: dict[str, Dataset]) -> dict[str, Figures]:
    recorded = {} if "train" in parts else {"train": training_figures(tree)}
    return recorded | {part: figures_on(tree, data) for part, data in parts.items()}


def _failures(tree: Model, summary: Summary, part: str, settings: Settings) -> Iterator[str]:
    for gate, (figure, task) in _GATES.items():
        if (limit := getattr(settings, gate)) is None:
            continue
        flag = "--" + gate.replace("_", "-")
        if task not in (None, tree.task):
            fitting = (g for g, (_, t) in _GATES.items() if t in (None, tree.task))
            flags = ", ".join("--" + g.replace("_", "-") for g in fitting)
            raise InputError(f"{flag} does not apply to {tree.task}. Use {flags}.")
        value = getattr(summary.scores[part], figure)
        sign = 1 if gate.startswith("min") else -1
        if value is None:
            yield f"{part} {figure} is undefined, so it cannot meet {flag} {limit:g}"
        elif sign * (value - limit) < -1e-12 * abs(limit):
            yield f"{part} {figure} {value:.6g} misses {flag} {limit:g}"
    if settings.max_leaves is not None and tree.n_leaves > settings.max_leaves:
        yield f"{tree.n_leaves:,} leaves exceed --max-leaves {settings.max_leaves}"
