"""How much work distillation does. It is set by counts, never by a clock, so results repeat."""

from dataclasses import dataclass
from math import inf

from treeprune.data.dataset import Dataset
from treeprune.data.resampling import LARGE, Resampler


@dataclass(frozen=True)
class Effort:
    """The benchmark turns these down one at a time, to measure what each adds."""

    forest_trees: int = 60
    boosting_rounds: int = 50
    boosting_rate: float = 0.15
    # The levels that boosted trees have beyond those of their family.
    extra_depth: int = 0
    # One tree of an ensemble sees at most about this many rows.
    tree_rows: float = inf
    # About this many real rows judge the members. The smooth one learns from as many again.
    checked_rows: int = 20_000
    smooth: bool = True
    lessons_per_row: int = 60
    # Lessons stop at this many, unless the table is large.
    enough_lessons: int = 50_000
    # The chance that a lesson takes a value from the neighbour rather than from the row.
    swap_chance: float = 0.4
    # The splits that look-ahead tries at a node. One is greedy growth.
    tries: int = 4
    # How many rows the teacher's opinion of a node counts for, beside the node's own.
    teacher_rows: float = 20
    # If set, the teacher sees only a sample of this many rows, and there are as many lessons.
    sample_rows: int | None = None
    # The student splits no node with fewer lessons, or it could learn them by heart.
    least_lessons: int = 0


# A larger tree has more to learn, so it gets more lessons from a steadier teacher.
EFFORTS = {"size": Effort(), "accuracy": Effort(forest_trees=120, enough_lessons=250_000)}
# Samples of a large table cannot teach a larger tree than this.
MOST_SAMPLED_LEAVES = 600
# To a teacher, the rows of one group are worth up to this many.
_PER_BLOCK = 10


def sampled_effort(data: Dataset) -> Effort | None:
    """Set the effort for a large table, or give None for any other.

    Its real rows are enough for the lessons. Each round of boosting gets new ones, so it can take
    bolder steps, and leaves less for the forest to do. The smooth model then adds nothing, except
    with over two classes, which are not boosted.
    """
    if len(data) < LARGE or (worth := Resampler(data).worth(_PER_BLOCK)) < LARGE:
        return None
    dilution = len(data) / worth
    return Effort(
        forest_trees=20, boosting_rounds=30, boosting_rate=0.35, extra_depth=2,
        tree_rows=16_000 * dilution, checked_rows=round(10_000 * dilution),
        sample_rows=round(120_000 * dilution), least_lessons=80, smooth=data.schema.n_classes > 2,
    )  # fmt: skip
