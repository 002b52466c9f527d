"""What a tree knows about its columns. It travels in the tree file."""

from typing import Any, Literal

from msgspec import Struct, structs

from treeprune.reading.clock import duration_text, time_text
from treeprune.reading.dates import FIRST_YEAR, date_text
from treeprune.reading.expected import Expected, Form
from treeprune.reading.numbers import INFINITY, Notation, number_text
from treeprune.settings.fields import Amount, Fraction, Task

# A column with more levels than this can fit noise, and is guarded against.
MANY_LEVELS = 32

_WRITERS = {"date": date_text, "time": time_text, "duration": duration_text}


class Column(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A feature. Categories are held as indices of `levels`.

    Dates are held as seconds since 1970, times as seconds since midnight, and durations as seconds.
    """

    name: str
    kind: Literal["number", "date", "time", "duration", "category"]
    levels: tuple[str, ...] = ()
    # Whether the levels are in their order, so that growth cuts only between neighbours.
    ordered: bool = False
    # 1 if the value, or the second class's probability, may only rise with it; -1 if only fall.
    direction: Literal[-1, 0, 1] = 0
    # Rare categories, which share the code after the last level.
    pooled: tuple[str, ...] = ()
    # Other ways in which training wrote its categories, for SQL, which matches text exactly.
    spellings: tuple[str, ...] = ()
    # Its name as training wrote it, if that had other spaces or a line break, for SQL too.
    header: str = ""
    # The value or code that stands in for a gap, under `--missing impute`.
    fill: float | None = None
    # The only threshold allowed, in a column that was made two-valued.
    cut: float | None = None
    # How training wrote its values, to settle a later file that leaves it open.
    notation: Notation | None = None
    # The currency or the unit that its numbers carried: "$", "kg".
    unit: str = ""
    # Two-digit years fall in the hundred years from this one.
    first_year: int = FIRST_YEAR
    # Whether it had percent signs, and whether all its values were within ±1.
    percent: bool = False
    shares: bool = False
    # Whether stray text is a gap, as under `--numeric`.
    lenient: bool = False

    @property
    def n_codes(self) -> int:
        return len(self.levels) + bool(self.pooled)

    def text_of(self, value: float) -> str:
        """Write a value of this column, unless it is categorical."""
        if abs(value) == INFINITY:
            return "inf" if value > 0 else "-inf"
        return _WRITERS.get(self.kind, number_text)(value)

    def codes(self) -> dict[str, int]:
        """Give the code of every category that training saw."""
        listed = {level: code for code, level in enumerate(self.levels)}
        return listed | dict.fromkeys(self.pooled, len(self.levels))


class Target(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is predicted, and how much each row and each mistake counts."""

    name: str
    # In tie-breaking order. Empty in regression.
    classes: tuple[str, ...] = ()
    # Older files lack it, and the classes tell.
    task: Task | None = None
    # The name of the column of row weights.
    weight: str | None = None
    # For counts, the name of the column of what each is per.
    exposure: str | None = None
    # The quantile that a quantile tree predicts.
    quantile: Fraction | None = None
    # For survival, the column of event flags. If they are no usual words, the event's comes first.
    event: str | None = None
    event_values: tuple[str, ...] = ()
    # The times at which to give survival.
    at: tuple[Amount, ...] = ()
    # The training rows' times of events, and their cumulative hazard at each.
    baseline_times: tuple[Amount, ...] = ()
    baseline_hazards: tuple[Amount, ...] = ()
    # The names of the columns that hold-outs and folds respect.
    group: str | None = None
    time: str | None = None
    # These and the costs move the splits and the decision, and leave counts as they are.
    class_weights: tuple[float, ...] = ()
    # By actual class, then predicted class.
    costs: tuple[tuple[float, ...], ...] = ()
    # The class that is the event, and the probability from which it is predicted.
    positive: str | None = None
    cutoff: float | None = None
    # How version 1 of the file counted: fractional weights as given, times the class weights.
    unscaled_weights: bool = False
    counted_class_weights: tuple[float, ...] = ()
    # As in a column.
    notation: Notation | None = None
    unit: str = ""
    lenient: bool = False


class Schema(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The target, and the features in tie-breaking order."""

    target: Target
    columns: tuple[Column, ...]
    form: Form | None = None

    @property
    def is_monotone(self) -> bool:
        return any(column.direction for column in self.columns)

    def unconstrained(self) -> "Schema":
        columns = tuple(structs.replace(column, direction=0) for column in self.columns)
        return structs.replace(self, columns=columns)

    @property
    def n_classes(self) -> int:
        return len(self.target.classes)

    @property
    def task(self) -> Task:
        return self.target.task or ("classification" if self.target.classes else "regression")

    def with_target(self, **changes: Any) -> "Schema":
        return structs.replace(self, target=structs.replace(self.target, **changes))

    def expected(self) -> Expected:
        """Say how a later file's columns must be read."""
        named: list[Column | Target] = [self.target, *self.columns]
        text = [column.name for column in self.columns if column.n_codes]
        if self.target.classes:
            text.append(self.target.name)
        if self.target.event:
            text.append(self.target.event)
        commas = [column.name for column in named if column.notation == "comma"]
        levels = {column.name: column.levels + column.pooled for column in self.columns}
        levels[self.target.name] = self.target.classes
        return Expected(text, commas, self.target.name, levels, self.form or Form())
