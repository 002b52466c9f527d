"""A record for each pruning method. Code is named, not imported, so that --help stays fast."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from treeprune.settings.fields import Task
from treeprune.settings.options import PruningOptions

_CLASSES: tuple[Task, ...] = ("classification",)


@dataclass(frozen=True)
class Method:
    """All that the rest of treeprune knows of a pruning method."""

    name: str
    title: str
    # A function of a tree and its Evidence, which returns a Verdict.
    judge: str
    # The pruning settings that it reads, and the one that it cannot do without.
    options: tuple[str, ...] = ()
    requires: str | None = None
    tasks: tuple[Task, ...] = get_args(Task)
    # Why it does not fit the others.
    limit: str = "works on classes"
    needs_validation: Callable[[PruningOptions], bool] = lambda options: False
    # Whether it changes only predictions, so that a limit on leaves must come before it.
    keeps_shape: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({self.title})"


def _built_in(name: str, title: str, *options: str, **facts: Any) -> Method:
    return Method(name, title, f"treeprune.pruning.{name}:judge", options, **facts)


_RECORDS = [
    _built_in("pre", "pre-pruning", "loss", needs_validation=lambda o: True),
    _built_in("rep", "reduced error", "loss", "ties", "order", needs_validation=lambda o: True),
    _built_in("pep", "pessimistic", tasks=_CLASSES),
    _built_in("ebp", "error-based", "confidence", "raising", tasks=_CLASSES),
    _built_in(
        "ccp", "cost-complexity", "loss", "alpha", "choose_by", "se",
        needs_validation=lambda o: o.choose_by == "validation" and o.alpha is None,
    ),
    _built_in("mep", "minimum error", "m", "prior", tasks=_CLASSES),
    _built_in(
        "cvp", "critical value", "loss", "critical_value", "split_score",
        needs_validation=lambda o: o.critical_value is None,
    ),
    _built_in("mdl", "description length", tasks=_CLASSES),
    _built_in("chi2", "chi-squared", "significance", tasks=_CLASSES),
    _built_in("budget", "leaf budget", "loss", requires="max_leaves"),
    _built_in("small", "small nodes", "min_rows"),
    _built_in("merge", "equal leaves", tasks=_CLASSES),
    _built_in("manual", "chosen nodes", "nodes", requires="nodes"),
    _built_in(
        "shrink", "shrinkage", "choose_by", "shrinkage", keeps_shape=True,
        tasks=tuple(task for task in get_args(Task) if task != "quantile"),
        limit="averages a node with those above it, which suits means but not quantiles",
        needs_validation=lambda o: o.choose_by == "validation" and o.shrinkage is None,
    ),
]  # fmt: skip
METHODS = {method.name: method for method in _RECORDS}


def methods_for(task: Task) -> list[str]:
    return [name for name, method in METHODS.items() if task in method.tasks]


def methods_reading(setting: str) -> list[str]:
    return [name for name, method in METHODS.items() if setting in method.options]
