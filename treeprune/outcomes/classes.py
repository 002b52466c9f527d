"""A target of classes: a node holds the weight of each, and predicts the likeliest or cheapest."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.errors import Damaged
from treeprune.kernels import walks
from treeprune.outcomes.base import (
    ESTIMATED,
    Fields,
    NodeLosses,
    Outcome,
    Pieces,
    Predictions,
    Routed,
    per_weight,
)
from treeprune.outcomes.costs import TIE, cost_weights, decision_costs
from treeprune.outcomes.intervals import (
    effective_rows,
    mean_interval,
    share_interval,
    wilson_interval,
)
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.outcomes.ranking import Ranking, mean_auc
from treeprune.outcomes.scores import Pool, Score, confusion, ratio
from treeprune.reading.numbers import number_text
from treeprune.settings.fields import Loss
from treeprune.support.arrays import (
    Floats,
    Ints,
    Mask,
    as_runs,
    from_runs,
    starts_of,
    whole_if_exact,
)
from treeprune.support.figures import percent, texts_of
from treeprune.support.sparse import Matrix, SparseRows
from treeprune.support.text import clipped, visible

# A class with more than this share of the weight leaves accuracy little to tell.
_DOMINANT = 2 / 3
# With more classes than this, a node's record lists only those that it has.
DENSE_CLASSES = 12
# A terminal has room for the shares of this many classes, with this many cells for their names.
_SHARE_COLUMNS, _WIDEST_NAMES = 4, 18
# What a row adds to its node's impurity, by its class's share there.
_IMPURITIES: dict[str, Callable[[Floats], Floats]] = {
    "gini": lambda shares: 1 - shares,
    "entropy": lambda shares: -np.log2(shares),
}


class Classes(Outcome):
    task = "classification"
    losses = ("errors", "brier", "log", "impurity")
    figures = ("accuracy", "sse", "cost", "auc", "log_loss", "precision", "recall")
    leaf_figure = "accuracy"

    @cached_property
    def counts(self) -> SparseRows:
        """The training weight of each class that each node has."""
        return SparseRows.of(self.held_stats)

    @cached_property
    def totals(self) -> Floats:
        """The training weight of each class."""
        return self.held_stats[0]

    @property
    def costed_counts(self) -> SparseRows:
        """The counts as growth saw them, which is with costs as class weights."""
        factors = cost_weights(self.target, self.totals)
        return self.counts if factors is None else self.counts.times(factors)

    @property
    def event(self) -> int | None:
        """The class whose rate matters: the positive one, or else the rarer of two."""
        return event_of(self.target, self.totals)

    @cached_property
    def _costs(self) -> Floats | None:
        return decision_costs(self.target)

    @classmethod
    def default_loss(cls, totals: Floats) -> Loss:
        return "log" if is_imbalanced(totals) else "errors"

    def minority_weights(self) -> tuple[Floats, Floats]:
        """Weigh each node, and its rows outside the majority: the textbooks' n and e."""
        counts = self.costed_counts
        weights = counts.sums()
        return weights, np.maximum(weights - counts.largest(), 0)

    def own_outputs(self) -> Floats:
        shares = np.array(self.held_stats)
        shares /= np.where(self.weight == 0, 1, self.weight)[:, None]
        return shares

    @cached_property
    def held_outputs(self) -> Matrix:
        if self.estimates is not None or not isinstance(self.held_stats, SparseRows):
            return self.outputs
        sources = np.where(self.weight > 0, np.arange(len(self.weight)), self.parent)
        counts = self.held_stats[sources]
        return replace(counts, values=counts.values / self.weight[sources][counts.rows])

    @cached_property
    def decisions(self) -> Ints:
        if not isinstance(self.held_stats, SparseRows):
            return self.decide(self.outputs)
        return np.concatenate(
            [self.decide(self.outputs_at(at)) for at in self.batches(np.arange(len(self.weight)))]
        )

    def decide(self, outputs: Floats) -> Ints:
        """Choose the likeliest class or, given costs, the cheapest. The first wins a tie."""
        utility, tie = self.utilities(outputs)
        if utility.shape[1] == 2:  # numpy is slow to reduce short rows
            return (utility[:, 1] - tie > utility[:, 0]).astype(np.int64)
        return np.argmax(utility >= utility.max(axis=1, keepdims=True) - tie, axis=1)

    def named(self, decisions: Ints) -> list[str]:
        return np.array(self.target.classes, object)[decisions].tolist()

    def typed(self, decisions: Ints) -> NDArray[Any]:
        return _typed_classes(self.target.classes)[decisions]

    def output_columns(self) -> dict[str, Floats]:
        return dict(zip(self.output_names(), self.outputs.T, strict=True))

    def output_names(self) -> list[str]:
        return [f"probability_{name}" for name in self.target.classes]

    def utilities(self, outputs: Floats) -> tuple[Floats, float]:
        if (costs := self._costs) is None:
            return outputs, TIE
        return outputs @ -costs, float(TIE * costs.max())

    @property
    def shown_output(self) -> Ints:
        return self.decisions

    def bounded(self, outputs: Floats) -> Floats:
        return outputs.clip(0, 1)

    def impurities(self) -> Floats:
        counts = self.costed_counts
        each = _IMPURITIES[self.criterion](counts.values / counts.sums()[counts.rows])
        return counts.sums(each)

    def training_losses(self, loss: Loss = "errors") -> Floats:
        if loss == "impurity":
            return self.impurities()
        if loss == "errors" and self._costs is None:
            return np.maximum(self.weight - self._right(self.counts), 0)
        return self._node_losses(self.counts, loss).loss

    def losses_on(
        self, data: Dataset, routed: Iterable[Pieces], loss: Loss, unit: float = 1.0
    ) -> NodeLosses:
        return self._node_losses(SparseRows.of(self.counts_of(data, routed)), loss)

    def row_losses(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> Floats:
        return _losses(loss, self._costs, made, data.labels)

    def counts_of(self, data: Dataset, routed: Iterable[Pieces]) -> Floats:
        """Weigh the rows that reach each node, by class. Unknown classes fill one more column."""
        width = len(self.target.classes) + 1
        counts = np.zeros(len(self.parent) * width)
        for rows, leaves, shares in routed:
            np.add.at(counts, leaves * width + data.labels[rows], data.weights[rows] * shares)
        return self._sum_up(counts.reshape(-1, width))

    def recount(self, data: Dataset, routed: Iterable[Pieces]) -> tuple[Floats, Floats]:
        counts = np.ascontiguousarray(self.counts_of(data, routed)[:, :-1])
        return class_totals(counts), counts

    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        score = self._score(len(data), made, data.labels, data.weights, ranked=detail)
        if detail:
            score.confusion, score.classes = confusion(self.target.classes, made.values, data)
            score.intervals = self._intervals(made, data)
        return score

    def _intervals(self, made: Predictions, data: Dataset) -> dict[str, tuple[float, float]]:
        weights, right = data.weights, made.values == data.labels
        low, high = mean_interval(self.row_losses(made, data, "log"), weights)
        found = {"accuracy": share_interval(right, weights), "log_loss": (max(low, 0), high)}
        if (event := self.event) is None:
            return found
        is_event = data.labels == event
        for name, among in {"precision": made.values == event, "recall": is_event}.items():
            if weights[among].any():
                found[name] = share_interval(right[among], weights[among])
        ranking = Ranking.of(made.outputs[:, event], made.entry, is_event, weights)
        if ranking and len(self.target.classes) == 2:
            found["auc"] = ranking.auc_interval(
                *(effective_rows(weights[own]) for own in (is_event, ~is_event))
            )
        return found

    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        leaves = np.flatnonzero(is_leaf)
        cells = self.counts[leaves]
        return self._score(rows, self._at(leaves[cells.rows]), cells.columns, cells.values)

    @classmethod
    def pooled(cls, folds: Pool, data: Dataset) -> Score:
        totals = {name: folds.total(name) for name in ("sse", "cost")}
        means = "accuracy", "base_rate", "log_loss", "auc", "ks", "average_precision", "recall"
        figures: dict[str, Any] = totals | {name: folds.mean(name) for name in means}
        return Score(folds.rows, folds.weight, **figures)

    def node_figures(self, rows: Routed | None = None) -> dict[str, Floats]:
        counts = SparseRows.of(self.counts_of(*rows)) if rows else self._real_counts
        weight = counts.sums()
        figures = {"weight": weight, "accuracy": per_weight(self._right(counts), weight)}
        if (event := self.event) is None:
            return figures
        events = counts.sums(counts.columns == event)
        (low, high), rate = wilson_interval(events, weight), per_weight(events, weight)
        return figures | {"events": events, "rate": rate, "rate_low": low, "rate_high": high}

    @property
    def risks(self) -> Floats | None:
        return None if self.event is None else self.held_outputs[:, self.event]

    @property
    def _real_counts(self) -> SparseRows:
        if not (counted := np.array(self.target.counted_class_weights)).size:
            return self.counts
        return self.counts.times(1 / np.where(counted > 0, counted, 1))

    def fields(self, nodes: slice) -> Fields:
        counts = self.held_stats[nodes]
        if counts.shape[1] <= DENSE_CLASSES:
            return {"counts": list(zip(*whole_if_exact(counts).T.tolist(), strict=True))}
        cells = SparseRows.of(counts)
        lengths = np.diff(cells.starts)
        listed = as_runs(whole_if_exact(cells.values), lengths)
        return {"counts": listed, "classes": as_runs(cells.columns, lengths)}

    @classmethod
    def from_fields(
        cls, target: Target, field: Callable[[str], list[Any]]
    ) -> tuple[Floats, Matrix]:
        n_classes = len(target.classes)
        lengths, listed = from_runs(field("counts"), np.float64)
        if n_classes <= DENSE_CLASSES:
            Damaged.unless(np.all(lengths == n_classes), "a node lacks a count for each class")
            return class_totals(counts := listed.reshape(-1, n_classes)), counts
        n_labels, labels = from_runs([labels or () for labels in field("classes")], np.int32)
        agree = np.all(n_labels == lengths) and np.all(labels < n_classes)
        Damaged.unless(agree, "counts and classes differ")
        cells = SparseRows(starts_of(lengths), labels, listed, n_classes)
        is_listed_once = np.all(np.diff(cells.rows * n_classes + labels) > 0) and np.all(listed)
        Damaged.unless(is_listed_once, "a node's classes are out of order, or have no weight")
        return cells.sums(), cells

    def check(self, is_leaf: Mask) -> None:
        for at in self.batches(np.arange(len(self.weight))):
            first, stop = np.searchsorted(self.parent, [at[0], at[-1] + 1])
            children = self.counts[first:stop]
            off = np.asarray(self.held_stats[at]) * ~is_leaf[at, None]
            parents = self.parent[first:stop][children.rows] - at[0]
            np.subtract.at(
                off.ravel(), parents * np.int64(off.shape[1]) + children.columns, children.values
            )
            adds_up = np.all(abs(off) <= 1e-6 * self.weight[at, None])
            Damaged.unless(adds_up, "class counts do not add up")
        if (shares := self.estimates) is not None:
            are_shares = np.all(shares >= 0) and np.allclose(shares.sum(axis=1), 1)
            Damaged.unless(are_shares, "estimates are not probabilities")

    def described(self, at: Ints) -> Fields:
        return {
            "probabilities": self.outputs_at(at).tolist(),
            "counts": np.asarray(self.held_stats[at]).tolist(),
        }

    def answers(self, at: Ints) -> list[str]:
        classes = self.target.classes
        # A bare 0 or 1 says nothing.
        prefix = f"{self.target.name} = " if all(map(str.isdigit, classes)) else ""
        names = [visible(prefix + name) for name in classes]
        return [names[label] for label in self.decisions[at].tolist()]

    def certainties(self, at: Ints) -> list[str]:
        chances = (
            self.outputs_at(own)[np.arange(len(own)), self.decisions[own]]
            for own in self.batches(at)
        )
        return texts_of(percent, np.concatenate(list(chances)))

    def outline_columns(self, at: Ints) -> list[list[str]]:
        names, columns = self._short_names, [self.weight_column(at), self.class_column(at)]
        if len(names) > _SHARE_COLUMNS or cell_len("".join(names)) > _WIDEST_NAMES:
            return [*columns, ["share", *self.certainties(at)]]
        shares = zip(names, self.outputs_at(at).T, strict=True)
        return [*columns, *([name, *texts_of(percent, own)] for name, own in shares)]

    def class_column(self, at: Ints) -> list[str]:
        names = self._short_names
        return ["class", *(names[label] for label in self.decisions[at].tolist())]

    @property
    def _short_names(self) -> list[str]:
        return [clipped(visible(name), _WIDEST_NAMES, cell_len) for name in self.target.classes]

    def note(self) -> str:
        return "" if self.estimates is None else f"Shares {ESTIMATED}"

    def rule_figures(self, at: Ints) -> list[str]:
        return texts_of("precision {:.1%}".format, self.node_figures()["accuracy"][at])

    def loss_name(self, loss: Loss) -> str:
        errors = "error rate" if self._costs is None else "cost per row"
        return {"brier": "Brier loss", "log": "log loss"}.get(loss, errors)

    def measure(self, loss: Loss = "errors") -> Measure:
        errors = "accuracy" if self._costs is None else "cost"
        if self.target.class_weights or self.target.cutoff is not None:
            errors = "weighted"
        return MEASURES[{"brier": "sse", "log": "log_loss"}.get(loss, errors)]

    @property
    def colour_scale(self) -> Floats | None:
        return None

    def _right(self, counts: SparseRows) -> Floats:
        return counts.sums(counts.columns == self.decisions[counts.rows])

    def _node_losses(self, counts: SparseRows, loss: Loss) -> NodeLosses:
        each = _losses(loss, self._costs, self._at(counts.rows), counts.columns)
        return NodeLosses(counts.sums(), counts.sums(each), counts.sums(each**2))

    def _at(self, node: Ints) -> Predictions:
        return Predictions(node, node, self.held_outputs, self.weight, self.decisions)

    def _score(
        self, rows: int, made: Predictions, actual: Ints, weights: Floats, ranked: bool = False
    ) -> Score:
        """Score predictions. With few classes, or if `ranked`, also score how they order rows."""

        def total(loss: Loss, costs: Floats | None = None) -> float:
            return float(np.sum(weights * _losses(loss, costs, made, actual)))

        weight, costs, event = float(weights.sum()), self.target.costs, self.event
        score = Score(rows, weight, float(np.average(made.values == actual, weights=weights)))
        score.sse, score.log_loss = total("brier"), total("log") / weight
        score.cost = total("errors", np.array(costs)) if costs else None
        score.base_rate = float(weights[actual == self.totals.argmax()].sum() / weight)
        if ranked or len(self.target.classes) == 2 or is_imbalanced(self.totals):
            score.auc = mean_auc(made, actual, weights)
        if event is not None:
            is_event, called = actual == event, made.values == event
            found = weights[is_event & called].sum()
            score.precision = ratio(found, weights[called].sum())
            score.recall = ratio(found, weights[is_event].sum())
            if ranking := Ranking.of(made.outputs[:, event], made.entry, is_event, weights):
                score.ks, score.average_precision = ranking.ks, ranking.average_precision
        return score


def is_imbalanced(totals: Floats) -> bool:
    return bool(_DOMINANT * (1 + TIE) * totals.sum() < totals.max() < totals.sum())


def event_of(target: Target, totals: Floats) -> int | None:
    if target.positive is not None:
        return target.classes.index(target.positive)
    return int(totals[1] <= totals[0]) if len(totals) == 2 else None


def class_totals(counts: Floats) -> Floats:
    """Sum each row in class order, as growth does, so that a saved tree keeps every bit."""
    return np.asarray(walks.row_sums(np.ascontiguousarray(counts)))


def _losses(loss: Loss, costs: Floats | None, made: Predictions, actual: Ints) -> Floats:
    """Work out the loss of each prediction against its true class."""
    n_classes, outputs, entry = made.outputs.shape[1], made.outputs, made.entry
    if loss in ("errors", "impurity"):
        if costs is None:
            return (made.values != actual).astype(np.float64)
        return np.vstack([costs, np.ones(n_classes)])[actual, made.values]
    chance = np.where(actual < n_classes, outputs[entry, np.minimum(actual, n_classes - 1)], 0)
    if loss == "brier":
        return np.maximum(_squared_lengths(outputs)[entry] - 2 * chance + 1, 0)
    # One more row, spread evenly over the classes, keeps every chance above zero.
    rows = made.support[entry]
    return -np.log((rows * chance + 1 / n_classes) / (rows + 1))


@lru_cache(maxsize=32)
def _typed_classes(names: tuple[str, ...]) -> NDArray[Any]:
    """Give the classes as numbers or booleans, if they are all written as such."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    try:
        if all(re.fullmatch(r"0|-?[1-9][0-9]*", name) for name in names):
            return np.array([int(name) for name in names], np.int64)
        numbers = np.array([float(name) for name in names])
    except (ValueError, OverflowError):
        return np.array(names, object)
    is_plain = np.isfinite(numbers).all() and tuple(map(number_text, numbers)) == names
    return numbers if is_plain else np.array(names, object)


def _squared_lengths(rows: Matrix) -> Floats:
    """Sum each row's squares, to the same bits however a tree of many classes is held."""
    if rows.shape[1] <= DENSE_CLASSES:
        return np.asarray(np.einsum("ij,ij->i", rows, rows))
    cells = SparseRows.of(rows)
    return cells.sums(cells.values)
