"""How much work distillation does. It is set by counts, never by a clock, so results repeat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """The benchmark turns these down one at a time, to measure what each adds."""

    forest_trees: int = 60
    boosting_rounds: int = 50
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


# A larger tree has more to learn, so it gets more lessons from a steadier teacher.
EFFORTS = {"size": Effort(), "accuracy": Effort(forest_trees=120, enough_lessons=250_000)}
