"""Applies pruning methods in turn."""

from collections.abc import Iterable
from dataclasses import replace
from pkgutil import resolve_name

from treeprune.errors import InputError
from treeprune.outcomes import OUTCOMES
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.settings.fields import Names, Task
from treeprune.settings.methods import METHODS, methods_for
from treeprune.settings.options import PruningOptions
from treeprune.support.advice import option
from treeprune.tree.history import Step
from treeprune.tree.model import Model


def check_chain(chain: Iterable[str], task: Task, options: PruningOptions) -> None:
    """Refuse methods that do not fit the task, or that lack a setting."""
    for method in map(METHODS.__getitem__, chain):
        if task not in method.tasks:
            raise InputError(
                f"{method} {method.limit}, and this task is {task}. "
                f"Methods that fit: {', '.join(methods_for(task))}."
            )
        if method.requires and not getattr(options, method.requires):
            raise InputError(f"{method.name} needs {option(method.requires)}.")
    if options.loss not in (None, *OUTCOMES[task].losses):
        raise InputError(
            f"{option('loss', options.loss)} is for classes. Other trees are pruned by their own "
            "loss: SSE, deviance or absolute error. Leave it out."
        )


def within_budget(chain: Names, options: PruningOptions) -> Names:
    """Add budget to a chain if leaves are limited, before a last method that keeps the shape."""
    if options.max_leaves is None or "budget" in chain:
        return chain
    if chain and METHODS[chain[-1]].keeps_shape:
        return (*chain[:-1], "budget", chain[-1])
    return (*chain, "budget")


def apply_chain(
    tree: Model, chain: Iterable[str], evidence: Evidence
) -> tuple[Model, list[Verdict]]:
    verdicts = []
    for name in chain:
        verdict = resolve_name(METHODS[name].judge)(tree, evidence)
        if tree.protected.any() and name != "manual":
            verdict = _sparing_edits(verdict)
        pruned = verdict.result or tree.collapse(verdict.cut, name)
        step = Step(name, tree.n_leaves, pruned.n_leaves, verdict.settings)
        tree = replace(pruned, steps=(*tree.steps, step))
        verdicts.append(verdict)
    return tree, verdicts


def _sparing_edits(verdict: Verdict) -> Verdict:
    """Overrule the cuts that would remove a split that was set by hand."""
    rule = f"{verdict.rule}, but keep the splits that were set by hand"
    return replace(verdict, cut=verdict.cut & ~verdict.judged.protected, rule=rule)
