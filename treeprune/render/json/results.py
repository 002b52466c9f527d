"""Results as the objects that --json prints."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from treeprune.data.parts import Part
from treeprune.pruning.verdict import Verdict
from treeprune.render.edges import candidate_text
from treeprune.render.json import Json
from treeprune.tree.history import Step
from treeprune.tree.scores import Summary
from treeprune.workflows.compare import Comparison
from treeprune.workflows.evaluate import Evaluation
from treeprune.workflows.fit import Fitted
from treeprune.workflows.runs import Run
from treeprune.workflows.segments import Segments
from treeprune.workflows.splits import NodeSplits


def pruned_object(result: Run, explain: bool) -> Json:
    return {
        "task": result.tree.task,
        "before": result.before and _summary(result.before),
        "after": _summary(result.after),
        "steps": [_step(step, verdict, explain) for step, verdict in result.steps],
    }


def _summary(summary: Summary) -> Json:
    """Give a summary in which a cross-validated score is under "test", with its `folds`."""
    scores = {Part.TEST if p is Part.CROSS_VALIDATED else p: s for p, s in summary.scores.items()}
    return structs.asdict(summary) | {"scores": scores}


def _step(step: Step, verdict: Verdict, explain: bool) -> Json:
    record = structs.asdict(step) | {"rule": verdict.rule}
    if path := verdict.path:
        arrays = {
            name: value.tolist()
            for name, value in vars(path).items()
            if isinstance(value, np.ndarray)
        }
        record["path"] = arrays | {"chosen": path.chosen}
    if explain:
        record["decisions"] = list(verdict.decisions())
    return record


def evaluations_object(evaluations: list[Evaluation]) -> Json:
    trees = [
        {"path": e.path, **_summary(e.summary), "failures": e.failures}
        | ({"by_leaf": list(_leaves(e.segments))} if e.segments else {})
        for e in evaluations
    ]
    return {"task": evaluations[0].tree.task, "trees": trees}


def _leaves(segments: Segments) -> Iterator[Json]:
    described = segments.descriptions()
    for at in range(len(segments.leaves)):
        scores = {
            part: {name: values[at] for name, values in figures.items()}
            for part, figures in segments.figures.items()
        }
        yield {name: values[at] for name, values in described.items()} | {"scores": scores}


def comparison_object(comparison: Comparison) -> Json:
    methods = [
        {
            "algorithm": entry.procedure.algorithm.name,
            "method": entry.procedure.name,
            "seconds": entry.run.seconds,
        }
        | _summary(entry.run.after)
        | {"p_value": entry.p_value, "like_best": entry.like_best}
        for entry in comparison.entries
    ]
    return {
        "task": comparison.task,
        "methods": methods,
        "best": comparison.best,
        "recommended": comparison.recommended,
    }


def splits_object(result: NodeSplits) -> Json:
    candidates = [
        vars(c) | {"split": candidate_text(c.split), "threshold": c.split and c.split.threshold}
        for c in result.candidates
    ]
    return {
        "node": result.node.id,
        "weight": result.node.weight,
        "criterion": result.criterion,
        "impurity": result.impurity,
        "candidates": candidates,
    }


def fitted_object(fitted: Fitted) -> Json:
    sizes = [{"leaves": leaves, "score": score} for leaves, score in fitted.sizes.items()]
    return pruned_object(fitted.run, explain=False) | {
        "sizes": sizes,
        "teacher": fitted.teacher,
        "stability": fitted.stability,
    }
