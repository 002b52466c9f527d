"""Spotting a column that gives the target away."""

import numpy as np

from treeprune.data.dataset import Dataset

_LEAST_ROWS, _SAMPLE_ROWS = 30, 1000
# A column is suspect if it leaves less than this share of the target unexplained.
_UNEXPLAINED = 0.02


def suspect_columns(data: Dataset) -> list[str]:
    """Find the columns in whose order each row's target is almost that of its neighbour."""
    if len(data) < _LEAST_ROWS:
        return []
    # Shuffled, or equal values would inherit any order that the file has.
    sample = data.take(
        np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE_ROWS), False)
    )
    order = np.argsort(sample.values, axis=1, kind="stable")
    steps, chance = np.diff(sample.targets[order]), np.diff(sample.targets)
    n_classes = data.schema.n_classes
    surprise, by_chance = (
        (steps != 0, np.mean(chance != 0)) if n_classes else (steps**2, np.mean(chance**2))
    )
    if by_chance * len(sample) < (_LEAST_ROWS / 3 if n_classes else 0):
        return []
    # Neighbouring categories have nothing in common, and each class must start somewhere.
    categorical = np.array([column.kind == "category" for column in data.schema.columns], bool)
    apart = (np.diff(np.take_along_axis(sample.values, order, 1)) > 0) & categorical[:, None]
    pairs = np.sum(~apart, axis=1)
    allowed = np.where(categorical, 0, max(n_classes - 1, 0))
    unexplained = np.sum(surprise * ~apart, axis=1) - allowed
    has_evidence = pairs - allowed > len(sample) / 2
    suspect = has_evidence & (unexplained < _UNEXPLAINED * by_chance * pairs)
    return [data.schema.columns[at].name for at in np.flatnonzero(suspect)]
