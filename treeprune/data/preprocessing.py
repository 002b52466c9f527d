"""The parts of a schema that are learned, and so must come from the training rows alone."""

from dataclasses import replace as with_changes

import numpy as np
from msgspec.structs import replace

from treeprune.data.dataset import Dataset
from treeprune.data.events import with_baseline, with_hazards
from treeprune.data.schema import MANY_LEVELS, Column, Schema
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.reading.numbers import INFINITY
from treeprune.settings.options import GrowthOptions
from treeprune.support.arrays import Floats, Mask


def fit_schema(train: Dataset, options: GrowthOptions, balanced: bool) -> Schema:
    """Keep the levels that training saw, pool rare ones, and learn fills, weights and hazards."""
    target = train.schema.target
    weights = np.ones(len(train)) if train.row_weights is None else train.row_weights
    if balanced and target.classes:
        totals = np.bincount(train.labels, weights, len(target.classes))
        each = totals.sum() / np.count_nonzero(totals)
        target = replace(
            target, class_weights=tuple((each / np.where(totals, totals, each)).tolist())
        )
    counts = train.counts
    imputes = np.full(len(train.values), options.missing == "impute")
    if train.schema.is_monotone:
        # Gaps that each split sent its own way would tie together leaves that are far apart.
        imputes |= ~np.isnan(train.values).any(axis=1)
    columns = (
        _fit_category(column, values, weights, counts, options.min_level, impute)
        if column.kind == "category"
        else replace(column, fill=_mean(values, weights) if impute else None)
        for column, values, impute in zip(train.schema.columns, train.values, imputes, strict=True)
    )
    return with_baseline(replace(train.schema, target=target, columns=tuple(columns)), train)


def recode(data: Dataset, schema: Schema) -> Dataset:
    """Encode the same rows under a schema that was fitted from theirs."""
    values = data.values
    for at, (old, new) in enumerate(zip(data.schema.columns, schema.columns, strict=True)):
        if old.levels != new.levels:
            values = values.copy() if values is data.values else values
            codes = new.codes()
            lookup = np.array([*(codes.get(level, UNSEEN) for level in old.levels), np.nan, UNSEEN])
            values[at] = lookup[np.nan_to_num(values[at], nan=-2).astype(np.intp)]
    return with_hazards(with_changes(data, schema=schema, values=values))


def _fit_category(
    column: Column, codes: Floats, weights: Floats, counts: Floats, least: float, impute: bool
) -> Column:
    bins = np.fmax(codes, UNSEEN).astype(np.intp) + 1  # the first holds the gaps
    totals = np.bincount(bins, weights, len(column.levels) + 1)[1:]
    rare = np.zeros(len(totals), bool)
    if np.count_nonzero(totals) > MANY_LEVELS:
        rare = np.bincount(bins, counts, len(column.levels) + 1)[1:] < least
    names = np.array(column.levels, object)
    kept, pooled = (totals > 0) & ~rare, (totals > 0) & rare
    if column.ordered:  # a rare or absent level goes with its neighbours
        kept[:], pooled[:] = True, False
    mode = float(np.argmax(np.append(totals[kept], 0))) if impute and totals.any() else None
    return replace(
        column,
        levels=tuple(names[kept]),
        pooled=tuple(names[pooled]),
        spellings=_spellings_of(column, totals > 0),
        fill=mode,
    )


def _spellings_of(column: Column, seen: Mask) -> tuple[str, ...]:
    if not column.spellings:
        return ()
    codebook = Codebook(column.codes())
    codes = {text: codebook.code(text) for text in column.spellings}
    return tuple(text for text, code in codes.items() if code != UNSEEN and seen[code])


def _mean(values: Floats, weights: Floats) -> float | None:
    known = (abs(values) < INFINITY) & (weights > 0)
    if not known.any():
        return None
    values, weights = values[known], weights[known]
    # Sorted sums do not depend on the order of the rows.
    mean = np.sort(values * (weights / np.sort(weights).sum())).sum()
    # Without its noise, a mean that equals one of the values cannot be cut apart from it.
    return float(np.clip(float(f"{mean:.14g}"), values.min(), values.max()))
