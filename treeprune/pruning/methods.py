"""The methods by name: which tasks they fit, what they need, and how they are chained."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from treeprune.errors import InputError
from treeprune.pruning import (
    budget,
    ccp,
    chi2,
    cvp,
    ebp,
    manual,
    mdl,
    mep,
    merge,
    pep,
    pre,
    rep,
    shrink,
    small,
)  # fmt: skip
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.settings.run import METHODS, Settings
from treeprune.tree.history import Step
from treeprune.tree.model import Model

JUDGES: dict[str, Callable[[Model, Evidence], Verdict]] = {
    "pre": pre.judge, "rep": rep.judge, "pep": pep.judge, "ebp": ebp.judge, "ccp": ccp.judge,
    "mep": mep.judge, "cvp": cvp.judge, "mdl": mdl.judge, "chi2": chi2.judge,
    "budget": budget.judge, "small": small.judge, "merge": merge.judge, "manual": manual.judge,
    "shrink": shrink.judge,
}  # fmt: skip
_NEED_CLASSES = {"pep", "ebp", "mep", "mdl", "chi2", "merge"}


def methods_for(task: str) -> list[str]:
    return [name for name in METHODS if task == "classification" or name not in _NEED_CLASSES]


def check_task(methods: Iterable[str], task: str, settings: Settings) -> None:
    fitting = methods_for(task)
    for name in methods:
        if name not in fitting:
            raise InputError(
                f"{name} ({METHODS[name]}) works on classes, and this task is regression. "
                f"Methods that fit: {', '.join(fitting)}."
            )
    if task == "regression" and settings.loss in ("brier", "log"):
        raise InputError(f"--loss {settings.loss} is for classes. Regression is pruned by SSE.")


def needs_validation(methods: Iterable[str], settings: Settings) -> bool:
    by_validation = settings.choose_by == "validation"
    needs = {
        "pre": True,
        "rep": True,
        "cvp": settings.critical_value is None,
        "ccp": by_validation and settings.alpha is None,
        "shrink": by_validation and settings.shrinkage is None,
    }
    return any(needs.get(name, False) for name in methods)


def apply(tree: Model, methods: Iterable[str], evidence: Evidence) -> tuple[Model, list[Verdict]]:
    """Prune by each method in turn."""
    verdicts = []
    for name in methods:
        verdict = JUDGES[name](tree, evidence)
        pruned = verdict.result or tree.collapse(verdict.cut, name)
        step = Step(name, tree.n_leaves, pruned.n_leaves, verdict.settings)
        tree = replace(pruned, steps=(*tree.steps, step))
        verdicts.append(verdict)
    return tree, verdicts
