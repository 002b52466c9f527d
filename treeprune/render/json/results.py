"""Results as the objects that --json prints."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from treeprune.pruning.verdict import Verdict
from treeprune.render.paths import Paths
from treeprune.render.terminal.candidates import split_text
from treeprune.tree.history import Step
from treeprune.tree.view import Node
from treeprune.workflows.compare import Comparison
from treeprune.workflows.evaluate import Evaluation
from treeprune.workflows.leaves import widest_leaves
from treeprune.workflows.prune import Pruned
from treeprune.workflows.splits import NodeSplits

Json = dict[str, Any]


def pruned_object(result: Pruned, explain: bool) -> Json:
    steps = result.tree.steps[len(result.original.steps) :]
    return {
        "task": result.tree.task,
        "before": result.before,
        "after": result.after,
        "steps": [_step(*pair, explain) for pair in zip(steps, result.verdicts, strict=True)],
    }


def _step(step: Step, verdict: Verdict, explain: bool) -> Json:
    record = structs.asdict(step) | {"rule": verdict.rule}
    if path := verdict.path:
        arrays = {name: value.tolist() for name, value in vars(path).items() if name != "chosen"}
        record["path"] = arrays | {"chosen": path.chosen}
    if explain:
        record["decisions"] = list(verdict.decisions())
    return record


def evaluations_object(evaluations: list[Evaluation]) -> Json:
    trees = [
        {"path": e.path, **structs.asdict(e.summary), "failures": e.failures}
        | ({"by_leaf": list(_leaves(e))} if e.by_leaf else {})
        for e in evaluations
    ]
    return {"task": evaluations[0].tree.task, "trees": trees}


def _leaves(evaluation: Evaluation) -> Iterator[Json]:
    tree, paths = evaluation.tree, Paths(evaluation.tree)
    figure = "accuracy" if tree.classifies else "rmse"
    for index in widest_leaves(tree):
        leaf = Node(tree, index)
        scores = {
            part: {"weight": figures.weight[index], figure: figures.quality[index]}
            for part, figures in evaluation.by_leaf.items()
        }
        yield {
            "leaf": leaf.id,
            "rule": paths.rule(index),
            "prediction": leaf.prediction,
            "scores": scores,
        }


def comparison_object(comparison: Comparison) -> Json:
    methods = [
        {"algorithm": entry.algorithm, "method": entry.method, "seconds": entry.product.seconds}
        | structs.asdict(entry.summary)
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
        vars(c) | {"split": split_text(c), "threshold": c.split and c.split.threshold}
        for c in result.candidates
    ]
    return {
        "node": result.node.id,
        "weight": result.node.weight,
        "criterion": result.criterion,
        "impurity": result.impurity,
        "candidates": candidates,
    }
