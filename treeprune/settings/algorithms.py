"""A record for each growing algorithm. Code is named, not imported, so that --help stays fast."""

from collections.abc import Mapping
from dataclasses import dataclass

from treeprune.settings.fields import CriterionName, Missing, Task

_ANY_GAPS: tuple[Missing, ...] = ("direction", "fractional", "impute")
_SHARED_GAPS: tuple[Missing, ...] = ("fractional", "direction", "impute")
_QUANTITIES: dict[Task, tuple[CriterionName, ...]] = {
    "regression": ("sse",),
    "count": ("poisson",),
    "survival": ("poisson",),
}
_QUANTILES: dict[Task, tuple[CriterionName, ...]] = {"quantile": ("absolute",)}


@dataclass(frozen=True)
class Algorithm:
    """All that the rest of treeprune knows of an algorithm. A first choice is the default."""

    name: str
    criteria: Mapping[Task, tuple[CriterionName, ...]]
    # A subclass of Splitter, which chooses the splits.
    splitter: str = "treeprune.growing.splitter:Splitter"
    # A function of data, a recipe and subsets of rows, which yields a tree for each subset.
    grower: str = "treeprune.growing.greedy:grow_each"
    # A branch for each category, rather than two subsets.
    multiway: bool = False
    missing: tuple[Missing, ...] = _ANY_GAPS
    min_leaf: float = 0.0
    min_split: float = 0.0
    # The settings that it reads, besides those that all algorithms do.
    options: tuple[str, ...] = ()
    # If its trees come already pruned, what `compare` calls them.
    pruned_as: str | None = None
    # The default number of folds for cross-validating it.
    folds: int = 10

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self.criteria)


# The algorithm of `fit`.
DISTILLED = Algorithm(
    "distilled",
    {"classification": ("entropy", "gini"), **_QUANTITIES, **_QUANTILES},
    grower="treeprune.growing.distilled.grower:grow_each",
    missing=("direction", "impute"),
    options=("favor", "max_leaves", "loss", "seed"),
    pruned_as="fit",
    folds=5,
)
_RECORDS = [
    Algorithm("cart", {"classification": ("gini", "entropy"), **_QUANTITIES, **_QUANTILES}),
    Algorithm(
        "c45", {"classification": ("entropy",)}, "treeprune.growing.c45:C45",
        multiway=True, missing=_SHARED_GAPS, min_leaf=2.0,
    ),
    Algorithm(
        "id3", {"classification": ("entropy", "gini")}, "treeprune.growing.id3:Id3",
        multiway=True, missing=_SHARED_GAPS,
    ),
    Algorithm(
        "oblivious", {"classification": ("entropy", "gini")},
        "treeprune.growing.oblivious:Oblivious", multiway=True, missing=_SHARED_GAPS,
    ),
    Algorithm(
        "ctree", {"classification": ("gini",), **_QUANTITIES}, "treeprune.growing.ctree:Ctree",
        min_leaf=7.0, min_split=20.0, options=("significance",),
    ),
    DISTILLED,
]  # fmt: skip
ALGORITHMS = {algorithm.name: algorithm for algorithm in _RECORDS}
