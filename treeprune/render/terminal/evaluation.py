"""Terminal tables for trees' scores on a table."""

from collections.abc import Iterator

from rich.console import RenderableType

from treeprune.data.parts import Part
from treeprune.outcomes.scores import FIGURES, Score
from treeprune.render.terminal.segments import segment_sections
from treeprune.render.terminal.style import section, table
from treeprune.support.figures import number, share
from treeprune.workflows.evaluate import Evaluation

# A wider confusion matrix does not fit a terminal, and a longer list of classes is not read.
_MATRIX_CLASSES, _LISTED_CLASSES = 8, 50


def evaluation_sections(evaluations: list[Evaluation]) -> Iterator[RenderableType]:
    for evaluation in evaluations:
        summary, scores, judged = evaluation.summary, evaluation.summary.scores, evaluation.judged
        intervals = {} if judged is Part.TRAIN else scores[judged].intervals or {}
        rows = [["rows", *(number(score.rows) for score in scores.values())]]
        for key, (name, shown) in FIGURES.items():
            values = [getattr(score, key) for score in scores.values()]
            if any(value is not None for value in values):
                bounds = intervals.get(key)
                rows.append([name, *map(shown, values), " to ".join(map(shown, bounds or ()))])
        size = f"depth {summary.depth}, {summary.nodes:,} nodes, {summary.leaves:,} leaves"
        yield section(
            f"{evaluation.path}: {size}",
            table(["", *scores, "95% interval" if intervals else ""], rows),
        )
        if scores[judged].classes:
            yield _classes(scores[judged], judged)
        if evaluation.segments:
            yield from segment_sections(evaluation.segments)


def _classes(score: Score, part: str) -> RenderableType:
    classes, confusion = score.classes or [], score.confusion or []
    figures = [[number(c.support), share(c.precision), share(c.recall)] for c in classes]
    if len(classes) > _MATRIX_CLASSES:
        rows = [[c.name, *shown] for c, shown in zip(classes, figures, strict=True)]
        return section(
            f"Classes, on {part} rows",
            table(["class", "rows", "precision", "recall"], rows[:_LISTED_CLASSES]),
            note=f"--json gives all {len(classes):,} classes and their confusion matrix.",
        )
    names = [c.name for c in classes]
    rows = [
        [name, *map(number, counts), *shown[1:]]
        for name, counts, shown in zip(
            [*names, "(unknown)"], confusion, [*figures, []], strict=False
        )
    ]
    header = ["actual \\ predicted", *names, "precision", "recall"]
    return section(f"Confusion matrix, on {part} rows", table(header, rows))
