"""A ridge model on ranks, levels and Gaussian bumps, which sees slopes where trees see steps."""

from collections.abc import Callable
from itertools import pairwise
from threading import Lock

import numpy as np
from threadpoolctl import threadpool_limits

from treeprune.data.dataset import Dataset
from treeprune.growing.distilled.ensemble import Answers, Course, Exam
from treeprune.support import threads
from treeprune.support.arrays import Floats, starts_of

_BUMPS, _KNOTS, _MOST_LEVELS, _MOST_INPUTS = 200, 32, 40, 400
_SHARPNESS = 0.7
_PIECE_ROWS = 1_000
# The ridge penalties that the folds choose among, in rows.
_PENALTIES = (0.03, 0.3, 3.0, 30.0, 300.0)
# The limit is the whole process's, so two callers must not set and restore it across each other.
_BLAS_LIMIT = Lock()


def smoothed(course: Course, exam: Exam, importance: Floats) -> Answers:
    """Fit the model. Its outputs on held-out rows are one Newton step from the whole fit."""
    # On systems this small, BLAS's threads only spin against one another on a busy machine.
    with _BLAS_LIMIT, threadpool_limits(1, "blas"):
        return _fitted(course, exam, importance)


def _fitted(course: Course, exam: Exam, importance: Floats) -> Answers:
    data, family, random = course.data, course.family, course.random
    spare = np.setdiff1d(exam.folds[0].train, exam.checked, assume_unique=True)
    rows = data.take(
        np.append(exam.checked, random.permutation(spare)[: course.effort.checked_rows])
    )
    basis = _Basis(rows, importance, random)
    inputs, weights = (
        _in_pieces(basis, rows.values),
        family.weights(rows) / family.weights(rows).mean(),
    )
    truth, mean = family.modelled(family.truth(rows)), family.modelled(family.mean(rows))
    start = family.link(mean)[:, None]
    folds = [
        slice(*ends)
        for ends in pairwise(starts_of(np.array([len(f.held_out) for f in exam.folds])))
    ]
    moved = np.zeros(truth.shape)
    for _ in range(family.rounds):
        said = family.inverse_link(start + moved)
        variances = np.maximum(family.variances(said[0]), family.least_variance)
        working = moved + (truth - said) / variances
        coefficients, unseen = _ridge(inputs, working.T, weights * variances / family.unit, folds)
        reach = family.longest_step
        moved = (inputs @ coefficients).T.clip(moved - reach, moved + reach)
    taught = _in_pieces(lambda values: basis(values) @ coefficients, exam.lessons)
    # Rounded, as the last bits depend on the linear algebra library and its threads.
    grid = 2.0 ** np.floor(np.log2(family.score_range(truth)) - 16)
    outputs = (family.inverse_link(start + np.round(s.T / grid) * grid) for s in (taught, unseen))
    low, high = truth.min(), truth.max()
    return Answers(*(family.completed(own.clip(low, high)).T for own in outputs))


def _in_pieces(work: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Stack the work's results on a few rows at a time, which stay in the cache."""
    starts = range(0, values.shape[1], _PIECE_ROWS)
    return np.vstack(threads.each(lambda at: work(values[:, at : at + _PIECE_ROWS]), starts))


def _ridge(
    inputs: Floats, targets: Floats, weights: Floats, folds: list[slice]
) -> tuple[Floats, Floats]:
    """Choose the penalty on the folds. Returns the coefficients, and the held-out predictions."""

    def products(piece: slice) -> tuple[Floats, Floats]:
        roots = np.sqrt(weights[piece, None])
        weighted = inputs[piece] * roots  # one array on both sides halves the product's work
        return weighted.T @ weighted, weighted.T @ (targets[piece] * roots)

    grams, moments = zip(
        *threads.each(products, [*folds, slice(folds[-1].stop, None)]), strict=True
    )
    gram, moment, identity = np.sum(grams, axis=0), np.sum(moments, axis=0), np.eye(inputs.shape[1])

    def held_out(penalty: float) -> Floats:
        ridge = gram + penalty * identity
        fits = (np.linalg.solve(ridge - grams[k], moment - moments[k]) for k in range(len(folds)))
        return np.vstack([inputs[fold] @ fit for fold, fit in zip(folds, fits, strict=True)])

    checked, tried = slice(folds[-1].stop), threads.each(held_out, _PENALTIES)
    scale = abs(targets).max() or 1
    errors = [
        weights[checked] @ np.sum(((own - targets[checked]) / scale) ** 2, axis=1) for own in tried
    ]
    best = int(np.argmin(errors))
    return np.linalg.solve(gram + _PENALTIES[best] * identity, moment), tried[best]


class _Basis:
    """Turns rows into the model's inputs. Bumps are centred on real rows."""

    def __init__(self, data: Dataset, importance: Floats, random: np.random.Generator) -> None:
        self._knots: dict[int, tuple[Floats, Floats]] = {}
        self._levels: dict[int, Floats] = {}
        emphasis: list[float] = []
        for at in np.argsort(-importance, kind="stable").tolist():
            values = data.values[at]
            distinct, counts = np.unique(values, return_counts=True)  # gaps count as one, the last
            common = distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
            if data.schema.columns[at].kind != "category" and len(
                known := values[~np.isnan(values)]
            ):
                knots = np.unique(np.quantile(known, np.linspace(0, 1, _KNOTS), method="nearest"))
                ordered = np.sort(known)
                ranks = ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")
                self._knots[at], common = (
                    (knots, ranks / len(known) - 1),
                    distinct[np.isnan(distinct)],
                )
            self._levels[at] = common
            emphasis += [importance[at]] * (len(common) + (at in self._knots))
            if len(emphasis) > _MOST_INPUTS:
                break
        linear = self._linear(data.values)
        self._middle = linear.mean(axis=0)
        linear -= self._middle
        # Distances count a column by its importance, and average 1 between a row and the middle.
        self._scales = np.sqrt(np.array(emphasis) / (np.array(emphasis) @ linear.var(axis=0) or 1))
        self._centres = linear[random.permutation(len(linear))[:_BUMPS]] * self._scales

    def __call__(self, values: Floats) -> Floats:
        linear = self._linear(values) - self._middle
        placed = linear * self._scales
        near = 2 * placed @ self._centres.T
        near -= np.sum(placed**2, axis=1)[:, None] + np.sum(self._centres**2, axis=1)
        return np.hstack([np.full((len(linear), 1), 10.0), linear, np.exp(near * _SHARPNESS)])

    def _linear(self, values: Floats) -> Floats:
        """Give each number's rank, from -1 to 1, and a flag for each common level or gap."""
        inputs = []
        for at, levels in self._levels.items():
            is_gap = np.isnan(values[at])
            if at in self._knots:
                inputs.append(np.where(is_gap, 0, np.interp(values[at], *self._knots[at])))
            inputs += [is_gap if np.isnan(level) else values[at] == level for level in levels]
        return np.array(inputs, np.float64).T
