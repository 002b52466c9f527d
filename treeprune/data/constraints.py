"""What the user knows of some columns: the order of their levels, and which way they act."""

import re
from typing import Any

from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.preprocessing import recode
from treeprune.data.schema import Column
from treeprune.errors import InputError, notices
from treeprune.reading.bands import in_band_order
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.reading.names import NameIndex
from treeprune.settings.fields import Names
from treeprune.settings.options import ColumnOptions
from treeprune.support.advice import option, suggestion
from treeprune.support.text import listing

# Words whose order no sorting finds.
_SCALES = (
    "none lowest very_low low mild medium mid moderate high severe very_high highest",
    "xxs xs s small m medium l large xl xxl xxxl",
    "very_poor poor bad fair average good very_good excellent",
    "never rarely seldom sometimes often usually always",
    "strongly_disagree disagree neutral agree strongly_agree",
)


def with_constraints(data: Dataset, options: ColumnOptions, event: int | None) -> Dataset:
    """Order the levels of the ordered columns, and give monotone columns their direction."""
    if not (options.ordered or options.monotone):
        return data
    columns, target = list(data.schema.columns), data.schema.target
    for name, order in (options.ordered or {}).items():
        at = _place(columns, name, "ordered")
        if columns[at].kind == "category":
            columns[at] = structs.replace(
                columns[at], levels=_in_order(columns[at], order), ordered=True
            )
            notices.info(f"The order of {columns[at].name} is {listing(columns[at].levels, 12)}.")
    if options.monotone and data.schema.n_classes > 2:
        raise InputError(
            f"{option('monotone')} needs two classes, and {target.name} has "
            f"{data.schema.n_classes}."
        )
    if options.monotone and event is not None:
        notices.info(
            f"Monotone columns move the probability of {target.classes[event]}. "
            f"{option('positive')} names another class."
        )
    for name, way in (options.monotone or {}).items():
        column = columns[at := _place(columns, name, "monotone")]
        if column.kind == "category" and not column.ordered:
            raise InputError(
                f"{column.name!r} has no order to be monotone in. Give "
                f"{option('ordered', column.name)}."
            )
        rises = (way == "up") != (event == 0)
        columns[at] = structs.replace(column, direction=1 if rises else -1)
    return recode(data, structs.replace(data.schema, columns=tuple(columns)))


def _place(columns: list[Column], name: str, setting: str) -> int:
    names = [column.name for column in columns]
    if len(found := NameIndex(names).matches(name)) != 1:
        raise InputError(f"{option(setting)}: {name!r} is not a feature. {suggestion(name, names)}")
    return names.index(found[0])


def _in_order(column: Column, order: Names) -> Names:
    """Sort the levels as they are listed, such as S<M<L, or else in their natural order."""
    if not order:
        return column.levels if column.ordered else _natural(column.levels)
    listed = [level.strip() for level in order]
    ranks = Codebook({level: rank for rank, level in enumerate(listed)})
    if len(set(listed)) < len(listed):
        raise InputError(f"{option('ordered')} lists a level of {column.name!r} twice. Keep one.")
    if lacking := [level for level in column.levels if ranks.code(level) == UNSEEN]:
        raise InputError(
            f"{option('ordered')} lacks {listing(lacking)} in the order of {column.name!r}."
        )
    return tuple(sorted(column.levels, key=ranks.code))


def _natural(levels: Names) -> Names:
    """Sort bands by their bounds, the words of a scale by that, and g2 before g10."""
    words = {level: re.sub(r"[\s-]+", "_", level.casefold()) for level in levels}
    for scale in map(str.split, _SCALES):
        if set(words.values()) <= set(scale):
            return tuple(sorted(levels, key=lambda level: scale.index(words[level])))

    def key(level: str) -> list[Any]:
        parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", level.casefold())
        return [float(part) if at % 2 else part for at, part in enumerate(parts)]

    return tuple(in_band_order(levels) or sorted(levels, key=key))
