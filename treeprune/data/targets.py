"""The target and the weights: the task, the classes, and what rows and mistakes count for."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from msgspec.structs import replace

from treeprune.data.schema import Target
from treeprune.errors import InputError, notices
from treeprune.limits import MAX_CLASSES, MAX_MAGNITUDE, MAX_WEIGHT, MIN_WEIGHT
from treeprune.reading.cells import Cells, holds_numbers
from treeprune.reading.kinds import ordered_reading
from treeprune.reading.levels import UNSEEN, Codebook, find_levels
from treeprune.reading.number_columns import common_unit
from treeprune.reading.numbers import (
    GAP_WORDS,
    INFINITY,
    LEADING_ZERO,
    is_currency,
    number_text,
    parse_number,
)
from treeprune.reading.table import Table
from treeprune.reading.values import (
    Parsed,
    is_lenient,
    parsed_values,
    refuse_misfits,
    refuse_other_unit,
    typed_kind,
    typed_values,
)
from treeprune.settings.algorithms import Algorithm
from treeprune.settings.fields import Task
from treeprune.settings.options import ColumnOptions, ReadingOptions
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Floats, Mask
from treeprune.support.text import counted, listing

# Whole numbers are classes if they take at most this many values.
_FEW_VALUES = 10
_QUANTITIES = ("number", "duration")
# The words for a gap that are no class either. None, missing and - may well be one.
_NO_CLASS = frozenset(
    word for word in GAP_WORDS
    if word.lower() not in ("none", "nil", "missing") and word.strip("-–—")
)  # fmt: skip
_IMPLIED_TASKS: dict[str, Task] = {"exposure": "count", "event": "survival", "quantile": "quantile"}
WEIGHT_RANGE = f"from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"


def infer_target(
    table: Table, name: str, options: ColumnOptions, reading: ReadingOptions, algorithm: Algorithm
) -> tuple[Target, Floats]:
    """Decide the task, and read a number or class index for each row: NaN where there is none."""
    if (task := _task_asked_for(options)) not in (None, "classification"):
        for setting in ("classes", "class_weight", "costs"):
            if getattr(options, setting):
                raise InputError(f"{option(setting)} does not apply to {task}.")
        numbers, target = read_numbers(table, name, reading)
        quantile = (options.quantile or 0.5) if task == "quantile" else None
        return replace(target, task=task, quantile=quantile), _within_range(table, name, numbers)
    column, as_text = table.frame[name], name in reading.categorical
    if not as_text and (name in reading.numeric or _is_numeric(column, options)):
        numbers, target = read_numbers(table, name, reading)
        if np.isnan(numbers).all():
            return Target(name), numbers
        if not (_asks_for_classes(options) or _are_classes(name, numbers, algorithm)):
            notices.info(
                f"Task: regression, as {name} is numeric. {option('task')} overrides this."
            )
            return target, _within_range(table, name, numbers)
        # Whole numbers beyond 2**53 are told apart only in their own type.
        cells = Cells.of(column if column.dtype.kind in "iu" else pd.Series(numbers))
    else:
        cells, target = Cells.of(column), Target(name)
        if not as_text:
            cells = cells.without(_NO_CLASS.difference(options.classes))
    if not cells.texts:
        return Target(name), cells.spread(np.empty(0))
    classes = _classes(table, name, cells, options, exact=as_text)
    if options.task is None:
        found = counted(len(classes), "class", "classes")
        other = f"{option('task')} overrides this."
        if len(classes) > 2 and all(map(str.isdigit, classes)):
            other = f"{option('task')} overrides this: give {option('task', 'count')} for counts."
        notices.info(f"Task: classification, as {name} has {found}. {other}")
    target = _with_costs_and_weights(replace(target, classes=classes), options)
    return target, cells.spread(_codebook(classes).codes_of(cells))


def _task_asked_for(options: ColumnOptions) -> Task | None:
    """Find the task that is named, or that another setting implies."""
    task, source = options.task, option("task", options.task)
    for setting, implied in _IMPLIED_TASKS.items():
        if getattr(options, setting) is None:
            continue
        if task not in (None, implied) and (task, implied) != ("regression", "quantile"):
            raise InputError(
                f"{option(setting)} is for {implied} trees, so it cannot go with {source}."
            )
        task, source = implied, option(setting)
    if options.event is None and (task == "survival" or options.at):
        raise InputError(
            f"{option('at') if options.at else source} needs {option('event', 'COL')}: the column "
            "that says whether each time ended in an event or was censored."
        )
    return task


def refuse_first(
    table: Table, is_faulty: Mask, values: Floats, noun: str, name: str, advice: str
) -> None:
    """Refuse the first of any faulty values in a column, by its line."""
    if is_faulty.any():
        row = int(np.argmax(is_faulty))
        found = "missing" if np.isnan(values[row]) else number_text(values[row])
        raise InputError(f"{table.place(row)}: the {noun} in column {name!r} is {found}. {advice}")


def encode_target(table: Table, name: str, target: Target, reading: ReadingOptions) -> Floats:
    """Read a later table's targets: NaN where there is none, and `n_classes` for a new class."""
    if not target.classes:
        return _within_range(table, name, read_numbers(table, name, reading, target)[0])
    cells = Cells.of(table.frame[name]).without(_NO_CLASS.difference(target.classes))
    codebook = _codebook(target.classes)
    codes = codebook.codes_of(cells)
    if (codes == UNSEEN).any() and all(map(parse_number, target.classes)):
        for index in np.flatnonzero(codes == UNSEEN):
            codes[index] = _numeric_class(cells.texts[index], codebook, target)
    new = codes == UNSEEN
    if new.any() and not (codes >= 0).any():
        raise InputError(
            f"{table.name}: no label in column {name!r} is one of the tree's classes. It has "
            f"{listing(cells.among(new), 5)}, and the tree has {listing(target.classes, 5)}."
        )
    count = int(cells.counts[new].sum())
    table.tally.add("classes that training never saw", name, count, cells.among(new))
    return cells.spread(np.where(new, len(target.classes), codes))


def labelled_rows(table: Table, targets: Floats) -> tuple[Table, Floats]:
    """Keep only the rows that have a target."""
    if not len(table):
        raise InputError(f"{table.name} has column names but no rows.")
    labelled = ~np.isnan(targets)
    if not labelled.any():
        raise InputError(f"No row of {table.name} has a value in the target column.")
    if left_out := len(table) - int(labelled.sum()):
        notices.warning(f"{table.name}: left out {counted(left_out, 'row')} without a target.")
    return table.where(labelled), targets[labelled]


def are_weights(weights: Floats) -> Mask:
    return np.asarray(weights == 0) | ((weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT))


def row_weights(table: Table, name: str, reading: ReadingOptions) -> Floats:
    weights, _ = read_numbers(table, name, reading)
    advice = f"Weights must be {WEIGHT_RANGE}, or 0 for a row that should not count."
    refuse_first(table, ~are_weights(weights), weights, "weight", name, advice)
    if not weights.any():
        raise InputError(f"{table.name}: every weight in column {name!r} is zero.")
    return weights


def in_rows(weights: Floats) -> Floats:
    """Keep whole weights, which count rows. Scale any others, which are relative, to average 1."""
    if not np.any(weights % 1):
        return weights
    relative = weights / weights.max()
    return relative / relative[relative > 0].mean()


def read_numbers(
    table: Table, name: str, reading: ReadingOptions, trained: Target | None = None
) -> tuple[Floats, Target]:
    """Read a column of numbers, and how they are written. Infinity is a gap."""
    if typed_kind(table.frame[name]) in _QUANTITIES:
        values = typed_values(table, name).astype(np.float64, copy=False)
        target = Target(name, notation=table.typed_notation)
    else:
        cells = Cells.of(table.frame[name])
        trained = trained or Target(name, unit=common_unit(cells.texts))
        parsed = Parsed.of(cells, "number", trained.unit)
        if not (trained.lenient or is_lenient(table, name, reading)):
            refuse_other_unit(table, name, parsed, trained.unit)
            refuse_misfits(table, name, parsed, may_be_categories=True)
        values, notation = parsed_values(table, name, parsed, reading, trained.notation)
        target = Target(name, notation=notation, unit=parsed.unit)
    infinite = abs(values) == INFINITY
    return np.where(infinite, np.nan, values) if infinite.any() else values, target


def _is_numeric(column: pd.Series, options: ColumnOptions) -> bool:
    if typed_kind(column) in _QUANTITIES:
        return True
    if column.dtype == "category" and not holds_numbers(pd.Series(column.cat.categories)):
        return False
    cells = Cells.of(column)
    if (parsed := ordered_reading(cells)) is None or parsed.kind != "number":
        return False
    if parsed.unit and not is_currency(parsed.unit) and len(cells.texts) <= _FEW_VALUES:
        return False  # 36 months and 60 months
    if parsed.strays.any():
        return not _asks_for_classes(options)
    # Classes such as 01 or 10% would lose their spelling as numbers.
    is_spelled = any(map(LEADING_ZERO.fullmatch, cells.texts))
    is_dressed = any(parsed.units)
    return not (
        (is_spelled and len(cells.texts) <= _FEW_VALUES)
        or ((is_spelled or is_dressed) and _asks_for_classes(options))
    )


def _asks_for_classes(options: ColumnOptions) -> bool:
    given = options.classes or options.class_weight or options.costs
    return options.task == "classification" or bool(given)


def _are_classes(name: str, numbers: Floats, algorithm: Algorithm) -> bool:
    known = numbers[~np.isnan(numbers)]
    are_whole = bool((known == np.floor(known)).all())
    if "regression" in algorithm.tasks:
        return are_whole and len(pd.unique(known)) <= _FEW_VALUES
    if not are_whole:
        raise InputError(
            f"{algorithm.name} only classifies, and {name!r} holds fractional numbers. Use "
            f"{option('algorithm', 'cart')} for regression, or {option('task', 'classification')} "
            "if they are classes."
        )
    return True


def _within_range(table: Table, name: str, numbers: Floats) -> Floats:
    if (beyond := abs(numbers) > MAX_MAGNITUDE).any():
        raise InputError(
            f"{table.place(int(np.argmax(beyond)))}: the target {name!r} is beyond "
            f"±{MAX_MAGNITUDE:g}, where squared errors overflow. Rescale it."
        )
    return numbers


def _numeric_class(text: str, codebook: Codebook, target: Target) -> float:
    """Find the code of another way to write a numeric class, or NaN for a word for a gap."""
    if text in GAP_WORDS:
        return np.nan
    if (number := parse_number(text)) is None:
        return np.nan if target.lenient else UNSEEN
    readings = (
        (number.comma, number.point) if target.notation == "comma" else (number.point, number.comma)
    )
    value = next(reading for reading in readings if reading is not None)
    code = codebook.code(number_text(value))
    return np.nan if np.isinf(value) else code


def _classes(
    table: Table, name: str, cells: Cells, options: ColumnOptions, exact: bool
) -> tuple[str, ...]:
    found, variants = find_levels(cells, exact)
    if len(found) > MAX_CLASSES:
        raise InputError(
            f"{name!r} has {len(found):,} classes, over the limit of {MAX_CLASSES:,}. "
            f"Check {option('target')}, or give {option('task', 'regression')} if these are "
            "quantities."
        )
    count_variants(table, name, cells, variants)
    if not options.classes:
        return tuple(found)
    codebook = _codebook(found)
    codes = [codebook.code(given) for given in options.classes]
    unlisted = [found[code] for code in sorted(set(range(len(found))) - set(codes))]
    listed = []
    for given, code in zip(options.classes, codes, strict=True):
        # A class with no rows may be declared, but beside an unlisted one it is likely a slip.
        if code == UNSEEN and unlisted:
            raise _unknown_class("classes", given, found)
        listed.append(given if code == UNSEEN else found[code])
    return tuple(dict.fromkeys(listed + unlisted))


def count_variants(table: Table, name: str, cells: Cells, variants: Mapping[str, str]) -> None:
    if variants:
        count = int(cells.counts[[text in variants for text in cells.texts]].sum())
        examples = (f"{variant} as {level}" for variant, level in variants.items())
        table.tally.add(
            f"merged spellings ({option('categorical')} keeps them apart)", name, count, examples
        )


def _with_costs_and_weights(target: Target, options: ColumnOptions) -> Target:
    """Add the class weights and costs to the target."""
    codebook = _codebook(target.classes)

    def index(given: str, setting: str) -> int:
        if (code := codebook.code(given)) == UNSEEN:
            raise _unknown_class(setting, given, target.classes)
        return code

    if isinstance(options.class_weight, dict) and options.class_weight:
        weights = [1.0] * len(target.classes)
        for given, weight in options.class_weight.items():
            weights[index(given, "class_weight")] = weight
        if not (any(weights) and are_weights(np.array(weights)).all()):
            raise InputError(
                f"{option('class_weight')} must be 0 or {WEIGHT_RANGE}, and not all zero."
            )
        target = replace(target, class_weights=tuple(weights))
    if options.costs:
        costs = 1 - np.eye(len(target.classes))
        for actual, by_predicted in options.costs.items():
            for predicted, cost in by_predicted.items():
                costs[index(actual, "costs"), index(predicted, "costs")] = cost
        if not are_weights(costs).all():
            raise InputError(f"{option('costs')} must be 0 or {WEIGHT_RANGE}.")
        target = replace(target, costs=tuple(map(tuple, costs.tolist())))
    return target


def _codebook(classes: Iterable[str]) -> Codebook:
    return Codebook({name: code for code, name in enumerate(classes)})


def _unknown_class(setting: str, given: str, classes: Iterable[str]) -> InputError:
    return InputError(
        f"{option(setting)}: the target has no class {given!r}. {suggestion(given, classes)}"
    )
