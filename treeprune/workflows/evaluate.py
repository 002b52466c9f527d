"""Scoring trees on a table, and the gates that a CI job can fail on."""

from collections.abc import Iterator
from dataclasses import dataclass

from treeprune import threads
from treeprune.data.dataset import Dataset
from treeprune.errors import InputError, notices
from treeprune.settings import Settings
from treeprune.tree.model import Model
from treeprune.tree.scores import Outcomes, Summary, summarise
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


def evaluate(trees: list[tuple[str, Model]], settings: Settings) -> list[Evaluation]:
    """`trees` pairs each with its name."""
    if settings.data is None:
        raise InputError("No data was given. Add --data FILE.")
    if len({tree.task for _, tree in trees}) > 1:
        raise InputError("Some of these trees classify and some regress. Evaluate them apart.")
    with threads.limited_to(settings.jobs):
        return [_evaluate(name, tree, settings) for name, tree in trees]


def _evaluate(name: str, tree: Model, settings: Settings) -> Evaluation:
    assert settings.data is not None
    parts = parts_in(tree, settings.data, settings)
    judged = next(part for part in ("test", "validation", "train") if part in parts)
    if judged == "train":
        notices.warning(f"These are the training rows of {name}, so they flatter it.")
    scores = {part: Outcomes.of(tree, data).score(detail=True) for part, data in parts.items()}
    summary = summarise(tree, scores)
    return Evaluation(
        name, tree, summary, parts, judged, list(_failures(tree, summary, judged, settings))
    )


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
