"""Scoring trees on a table, and the gates that a CI job can fail on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import Part
from treeprune.errors import InputError, notices
from treeprune.reading.expected import Expected
from treeprune.reading.table import Table, read_table
from treeprune.settings.fields import Source
from treeprune.settings.run import Settings
from treeprune.support.advice import flag, option
from treeprune.support.files import STANDARD_STREAM
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary, score
from treeprune.workflows.decision import decided
from treeprune.workflows.parts import parts_in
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


def given_data(settings: Settings) -> Source:
    """Get the table that a saved tree is to be applied to."""
    if settings.tables.data is None:
        raise InputError(f"No data was given. Add {option('data', 'FILE')}.")
    is_piped = isinstance(settings.tables.data, Path) and settings.tables.data == STANDARD_STREAM
    if is_piped and STANDARD_STREAM in (settings.trees or [settings.tree]):
        raise InputError("The tree and the data cannot both come from standard input.")
    return settings.tables.data


def evaluate(trees: list[tuple[str, Model]], settings: Settings) -> list[Evaluation]:
    """Score each tree, which comes with its name, on the table."""
    source = given_data(settings)
    if len({tree.task for _, tree in trees}) > 1:
        raise InputError("Some of these trees classify and some regress. Evaluate them apart.")
    expected = reduce(Expected.joined, (tree.schema.expected() for _, tree in trees))
    table = read_table(source, settings.reading, expected)
    return [_evaluate(name, tree, table, settings) for name, tree in trees]


def _evaluate(name: str, tree: Model, table: Table, settings: Settings) -> Evaluation:
    tree = tree.with_target(**decided(tree.schema.target, tree.nodes.stats[0], settings.decision))
    parts = parts_in(tree, table, settings.reading)
    parts = {part: data.with_target(counted_class_weights=()) for part, data in parts.items()}
    judged = next(part for part in (Part.TEST, Part.VALIDATION, Part.TRAIN) if part in parts)
    if judged is Part.TRAIN:
        notices.warning(f"These are the training rows of {name}, so they flatter it.")
    scores = {part: score(tree, data, detail=True) for part, data in parts.items()}
    summary = Summary.of(tree, scores)
    failures = list(_failures(tree, summary, judged, settings))
    by_leaf = segments(tree, parts) if settings.by_leaf or settings.results else None
    return Evaluation(name, tree, summary, parts, judged, failures, by_leaf)


def _failures(tree: Model, summary: Summary, part: Part, settings: Settings) -> Iterator[str]:
    """Word each gate that is missed. A gate's name is min or max, and then its figure."""
    gates = structs.asdict(settings.gates)
    fitting = [gate for gate in gates if gate.partition("_")[2] in tree.outcome.figures]
    for gate, limit in gates.items():
        if limit is None:
            continue
        if gate not in fitting:
            others = ", ".join(map(option, fitting))
            raise InputError(f"{option(gate)} does not apply to {tree.task}. Use {others}.")
        bound, _, figure = gate.partition("_")
        value = getattr(summary.scores[part], figure)
        if value is None:
            yield f"{part} {figure} is undefined, so it cannot meet {flag(gate)} {limit:g}"
        elif (limit - value if bound == "min" else value - limit) > 1e-12 * abs(limit):
            yield f"{part} {figure} {value:.6g} misses {flag(gate)} {limit:g}"
    if (most := settings.pruning.max_leaves) is not None and tree.n_leaves > most:
        yield f"{tree.n_leaves:,} leaves exceed {option('max_leaves', most)}"
