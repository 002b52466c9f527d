"""Turns a fitted scikit-learn tree into one of ours, with the same predictions."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Holdout
from treeprune.data.schema import Column, Schema, Target
from treeprune.errors import InputError
from treeprune.growing.algorithms import grow, recipe_for
from treeprune.reading.cells import cell_text
from treeprune.reading.names import unused_name
from treeprune.reading.table import column_names
from treeprune.settings.options import GrowthOptions, ReadingOptions
from treeprune.settings.run import Tables
from treeprune.support.arrays import Floats
from treeprune.support.text import listing
from treeprune.tree.builder import blank_nodes, counted, laid_out
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, NO_GAPS, Nodes
from treeprune.workflows.recognition import training_record


def from_sklearn(model: Any, X: Any, y: Any) -> tuple[Model, Dataset]:
    """Convert a tree, and count the rows that it was fitted on, which are returned too."""
    if not hasattr(getattr(model, "tree_", None), "children_left"):
        raise InputError(
            "Expected a fitted DecisionTreeClassifier or DecisionTreeRegressor, not this "
            f"{type(model).__name__}. Fit it first, or take the tree out of its pipeline or forest."
        )
    if model.n_outputs_ != 1:
        raise InputError(f"The model predicts {model.n_outputs_} targets, and a tree has one.")
    data = _dataset(model, X, y)
    options = GrowthOptions(
        criterion="entropy" if model.criterion in ("entropy", "log_loss") else None,
        max_depth=None if model.max_depth is None else int(model.max_depth),
        min_leaf=_rows(model.min_samples_leaf, len(data)),
        min_split=_rows(model.min_samples_split, len(data)),
    )
    recipe = recipe_for(options, data.schema.task)
    nodes = _nodes(model.tree_, data)
    root = grow(data, structs.replace(recipe, max_depth=0))
    tree = counted(replace(root, recipe=recipe), nodes, data)
    if tree.n_nodes < len(nodes):
        raise InputError("No row of X reaches some of the splits. Give the rows that it grew from.")
    # Weights, medians and constraints make the model's values differ from those of the rows.
    values = np.array(model.tree_.value[nodes.ids, 0])
    if data.schema.n_classes:
        values /= values.sum(axis=1, keepdims=True)
    if not np.allclose(values, tree.outcome.outputs, rtol=1e-12, atol=0):
        tree = tree.with_nodes(tree.nodes.replace(estimates=values))
    training = training_record(data, data, Holdout(), Tables(), ReadingOptions())
    return replace(tree, training=training), data


def _rows(limit: float, rows: int) -> float:
    """Read a limit that scikit-learn takes as a count, or as a share of the rows."""
    return float(limit if isinstance(limit, Integral) else np.ceil(limit * rows))


def _dataset(model: Any, X: Any, y: Any) -> Dataset:
    names = list(getattr(model, "feature_names_in_", ()))
    if isinstance(X, pd.DataFrame) and names:
        if lacking := [name for name in names if name not in X]:
            raise InputError(f"X lacks {listing(lacking)}, which the model was fitted on.")
        X = X[names]
    elif isinstance(X, pd.DataFrame):
        names = list(X.columns)
    try:
        frame = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        values = frame.to_numpy(np.float64, copy=True, na_value=np.nan).T
    except (TypeError, ValueError):
        raise InputError("X must hold the numbers that the model was fitted on.") from None
    if len(values) != model.n_features_in_ or not values.size or np.isinf(values).any():
        raise InputError(f"X must have rows, and {model.n_features_in_} finite numbers in each.")
    names = column_names(names or [f"x{at}" for at in range(len(values))], "X")
    classes = getattr(model, "classes_", None)
    target = Target(
        unused_name(getattr(y, "name", None), names),
        () if classes is None else tuple(map(cell_text, classes)),
    )
    schema = Schema(target, tuple(Column(name, "number") for name in names))
    return Dataset(schema, values, _targets(np.ravel(y), classes, values.shape[1]))


def _targets(y: Any, classes: Any, rows: int) -> Floats:
    if len(y) != rows:
        raise InputError(f"X has {rows:,} rows, and y has {len(y):,} values.")
    if classes is None:
        targets = np.array(pd.to_numeric(y, errors="coerce"), np.float64)
    else:
        labels = pd.Index(classes).get_indexer(y)
        targets = np.where(labels < 0, np.nan, labels)
    if not (is_usable := np.isfinite(targets)).all():
        wanted = "a number" if classes is None else "one of the model's classes"
        raise InputError(f"y holds {cell_text(y[np.argmin(is_usable)])!r}, which is not {wanted}.")
    return targets


def _nodes(theirs: Any, data: Dataset) -> Nodes:
    """Lay out the splits. The nodes keep scikit-learn's numbers as their ids."""
    inner = theirs.children_left >= 0
    column, gap = theirs.feature[inner], 1 - theirs.missing_go_to_left[inner].astype(np.int32)
    has_gaps = np.array([np.isnan(own).any() for own in data.values])
    distinct = np.array([len(np.unique(own)) for own in data.values])
    pool = blank_nodes(
        ~inner,
        "no split",
        n_children=np.full(len(column), 2),
        column=column,
        threshold=_in_double_precision(theirs.threshold[inner]),
        gap=np.where(has_gaps[column], gap, NO_GAPS),
        fallback=gap,
        n_values=np.minimum(distinct[column], theirs.n_node_samples[inner]),
    )
    children = np.column_stack([theirs.children_left, theirs.children_right])[inner]
    return laid_out(pool, children.ravel())


def _in_double_precision(thresholds: Floats) -> Floats:
    """Find the largest numbers that pass these tests once scikit-learn has made them float32."""
    is_finite = np.isfinite(thresholds)  # otherwise the split only asks if the value is known
    finite = np.where(is_finite, thresholds, 0)
    last = finite.astype(np.float32)
    last = np.where(last > finite, np.nextafter(last, np.float32(-np.inf)), last)
    halfway = (last.astype(np.float64) + np.nextafter(last, np.float32(np.inf))) / 2
    passing = np.where(halfway.astype(np.float32) == last, halfway, np.nextafter(halfway, -np.inf))
    return np.where(is_finite, passing, ANY_VALUE)
