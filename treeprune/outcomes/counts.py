"""A count of events per unit of exposure: a node predicts its rate, and loses Poisson deviance."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.errors import Damaged, InputError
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
from treeprune.outcomes.intervals import explained_interval, mean_interval, poisson_interval
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.outcomes.scores import Pool, Score, explained, ratio
from treeprune.settings.fields import Loss, Task
from treeprune.support.arrays import Floats, Ints, Mask, whole_if_exact
from treeprune.support.figures import brief, texts_of, weight_text

# The columns of a node's statistics, and their names in the tree file.
EVENTS, EXPOSURE, DEVIANCE = 0, 1, 2
_NAMES = "events", "exposure", "deviance"
# With this many events, a node is pulled towards the root half as hard as one with none.
_STEADY_EVENTS = 20
# No rate is zero, or one event could cost an infinite deviance.
_LEAST_RATE = 1e-100


class Counts(Outcome):
    task: ClassVar[Task] = "count"
    losses = ("errors", "impurity")
    figures: ClassVar[tuple[str, ...]] = ("d2", "deviance", "actual_to_expected")
    leaf_figure = "actual_to_expected"

    @property
    def events(self) -> Floats:
        return self.stats[:, EVENTS]

    @property
    def exposure(self) -> Floats:
        return self.stats[:, EXPOSURE]

    def own_outputs(self) -> Floats:
        """Add to each node one event at the root's rate, or less where it has many of its own."""
        if not self.events[0]:
            return np.zeros((len(self.events), 1))
        prior = 1 / (1 + (self.events / _STEADY_EVENTS) ** 2)
        exposure = self.exposure + prior * self.exposure[0] / self.events[0]
        return ((self.events + prior) / exposure)[:, None]

    def output_columns(self) -> dict[str, Floats]:
        return {"rate": self.decisions}

    @classmethod
    def check_rows(cls, data: Dataset) -> None:
        if not data.weights @ data.targets:
            target = data.schema.target
            raise InputError(
                f"No row has an event in column {target.event or target.name!r}, so there is no "
                "rate to learn. Check the column, and any weights."
            )

    def impurities(self) -> Floats:
        return self.stats[:, DEVIANCE].copy()

    def training_losses(self, loss: Loss = "errors") -> Floats:
        if loss == "impurity":
            return self.impurities()
        return self.stats[:, DEVIANCE] + deviances(self.events, self.exposure, self.decisions)

    def losses_on(
        self, data: Dataset, routed: Iterable[Pieces], loss: Loss, unit: float = 1.0
    ) -> NodeLosses:
        # A row's deviance in a node is a sum of three products, each of a term of the row and one
        # of the node. So the sums of the rows' terms, and of their products, are enough.
        rates = np.maximum(self.decisions, _LEAST_RATE)
        at_root = deviances(data.targets, data.units, rates[0])
        terms = [at_root, data.targets, data.units * rates[0]]
        steps = rates / rates[0]
        factors = [np.ones(len(rates)), -2 * np.log(steps), 2 * (steps - 1)]
        pairs = [(one, other) for one in range(3) for other in range(one + 1)]
        products = (terms[one] * terms[other] for one, other in pairs)
        weight, *sums = self._sums(data, routed, [np.ones(len(data)), *terms, *products])
        total = sum(own * factor for own, factor in zip(sums, factors, strict=False))
        squares = sum(
            own * factors[one] * factors[other] * (1 if one == other else 2)
            for own, (one, other) in zip(sums[3:], pairs, strict=True)
        )
        return NodeLosses(weight, np.maximum(total, 0) / unit, np.maximum(squares, 0) / unit**2)

    def row_losses(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> Floats:
        return deviances(data.targets, data.units, made.values)

    def recount(self, data: Dataset, routed: Iterable[Pieces]) -> tuple[Floats, Floats]:
        rate = _rate_of(data)
        terms = [np.ones(len(data)), data.targets, data.units, _null_deviances(data)]
        weight, events, exposure, at_root = self._sums(data, routed, terms)
        own = at_root - deviances(events, exposure, rate)
        return weight, np.column_stack([events, exposure, np.where(own > 1e-12 * at_root, own, 0)])

    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        weights, losses, null = data.weights, self.row_losses(made, data), _null_deviances(data)
        weight, total = float(weights.sum()), float(weights @ losses)
        expected = made.values * data.units
        score = Score(len(data), weight, deviance=total / weight)
        score.d2 = explained(total, float(weights @ null))
        score.actual_to_expected = ratio(float(weights @ data.targets), float(weights @ expected))
        if detail and len(data) > 1:
            low, high = mean_interval(losses, weights)
            score.intervals = {"deviance": (max(low, 0), high)}
            if score.d2 is not None:
                score.intervals["d2"] = explained_interval(losses, null, weights)
            if (actual := score.actual_to_expected) is not None:
                influence = (data.targets - actual * expected) * weight / (weights @ expected)
                low, high = mean_interval(actual + influence, weights)
                score.intervals["actual_to_expected"] = max(low, 0), high
        return score

    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        weight, total = float(self.weight[0]), float(self.training_losses()[is_leaf].sum())
        score = Score(rows, weight, deviance=total / weight)
        score.d2 = explained(total, float(self.stats[0, DEVIANCE]))
        expected = float(self.exposure[is_leaf] @ self.decisions[is_leaf])
        score.actual_to_expected = ratio(self.events[0], expected)
        return score

    @classmethod
    def pooled(cls, folds: Pool, data: Dataset) -> Score:
        score = Score(folds.rows, folds.weight, deviance=folds.mean("deviance"))
        score.d2 = folds.explained("deviance", _null_deviances(data), data)
        score.actual_to_expected = folds.mean("actual_to_expected")
        score.concordance = folds.mean("concordance")
        return score

    def node_figures(self, rows: Routed | None = None) -> dict[str, Floats]:
        weight, events, exposure = self.weight, self.events, self.exposure
        if rows:
            data = rows[0]
            terms = [np.ones(len(data)), data.targets, data.units]
            weight, events, exposure = self._sums(*rows, terms)
        low, high = poisson_interval(events, exposure)
        return {
            "weight": weight,
            "events": events,
            "exposure": exposure,
            "rate": per_weight(events, exposure),
            "rate_low": low,
            "rate_high": high,
            "actual_to_expected": per_weight(events, exposure * self.decisions),
        }

    @property
    def risks(self) -> Floats | None:
        return self.decisions

    def fields(self, nodes: slice) -> Fields:
        arrays = dict(zip(_NAMES, self.stats.T, strict=True)) | {"weight": self.weight}
        return {name: whole_if_exact(array[nodes]).tolist() for name, array in arrays.items()}

    @classmethod
    def from_fields(
        cls, target: Target, field: Callable[[str], list[Any]]
    ) -> tuple[Floats, Floats]:
        return np.array(field("weight")), np.column_stack(list(map(field, _NAMES)))

    def check(self, is_leaf: Mask) -> None:
        own = self.stats[:, [EVENTS, EXPOSURE]]
        below = self._sum_up(np.ascontiguousarray(own * is_leaf[:, None]))
        Damaged.unless(np.all(abs(below - own) <= 1e-6 * own), "events or exposures do not add up")
        is_possible = (self.events <= 1e100) & (self.events * _LEAST_RATE <= self.exposure)
        Damaged.unless(np.all(is_possible), "a node has an impossible rate")
        Damaged.unless(np.all(self.outputs >= 0), "an estimate is negative")

    def described(self, at: Ints) -> Fields:
        figures = self.node_figures() | {"deviance": self.stats[:, DEVIANCE]}
        names = *_NAMES, "rate_low", "rate_high"
        return {name: figures[name][at].tolist() for name in names}

    def answers(self, at: Ints) -> list[str]:
        return texts_of(brief, self.decisions[at])

    def rate_text(self, rate: float) -> str:
        return brief(rate)

    def certainties(self, at: Ints) -> list[str]:
        return [text and f"({text})" for text in self._intervals(at)]

    def supports(self, at: Ints) -> list[str]:
        amounts = super().supports(at)
        if self.target.exposure:
            amounts = texts_of(lambda own: f"exposure {weight_text(own)}", self.exposure[at])
        return list(map("{} in {}".format, self._event_texts(at), amounts))

    def outline_columns(self, at: Ints) -> list[list[str]]:
        amounts = self.weight_column(at)
        if self.target.exposure:
            amounts = ["exposure", *texts_of(weight_text, self.exposure[at])]
        events = ["events", *texts_of(weight_text, self.events[at])]
        return [amounts, events, ["rate", *self.answers(at)], ["95%", *self._intervals(at)]]

    def note(self) -> str:
        per = f"unit of {self.target.exposure}" if self.target.exposure else "row"
        rates = "with few events are pulled towards the root's."
        return (
            f"A rate is the count per {per}, beside the 95% Poisson interval of the training "
            f"rows. Rates {rates if self.estimates is None else ESTIMATED}"
        )

    def rule_figures(self, at: Ints) -> list[str]:
        return list(map("{}, 95% interval {}".format, self._event_texts(at), self._intervals(at)))

    def predicted_name(self, quoted: Callable[[str], str] = str) -> str:
        name, exposure = quoted(self.target.name), self.target.exposure
        return f"{name} per unit of {quoted(exposure)}" if exposure else name

    def loss_name(self, loss: Loss) -> str:
        return "mean deviance"

    def measure(self, loss: Loss = "errors") -> Measure:
        return MEASURES["deviance"]

    def measures(self, loss: Loss) -> list[Measure]:
        return [MEASURES[self.figures[0]], self.measure()]

    def _event_texts(self, at: Ints) -> list[str]:
        events = texts_of(weight_text, self.events[at])
        return ["1 event" if text == "1" else f"{text} events" for text in events]

    def _intervals(self, at: Ints) -> list[str]:
        bounds = poisson_interval(self.events[at], self.exposure[at])
        ends = zip(*(texts_of(brief, own) for own in bounds), self.exposure[at], strict=True)
        return [f"{low}–{high}" if exposure else "" for low, high, exposure in ends]

    def _sums(self, data: Dataset, routed: Iterable[Pieces], terms: list[Floats]) -> list[Floats]:
        """Total each term, by weight, over the rows that reach each node."""
        sums = np.zeros((len(self.parent), len(terms)))
        for rows, leaves, shares in routed:
            weights = data.weights[rows] * shares
            for at, term in enumerate(terms):
                sums[:, at] += np.bincount(leaves, weights * term[rows], len(sums))
        return list(self._sum_up(sums).T.copy())


def deviances(events: Floats, exposures: Floats, rates: Floats | float) -> Floats:
    """Work out the Poisson deviance of each count from what its rate and exposure expect."""
    expected = exposures * np.maximum(rates, _LEAST_RATE)
    surprise = np.divide(events, expected, out=np.ones(len(events)), where=events > 0)
    return 2 * np.maximum(events * np.log(surprise) - events + exposures * rates, 0)


def _rate_of(data: Dataset) -> float:
    return ratio(float(data.weights @ data.targets), float(data.weights @ data.units)) or 0.0


def _null_deviances(data: Dataset) -> Floats:
    """Work out each row's deviance from the rate of them all."""
    losses = deviances(data.targets, data.units, _rate_of(data))
    return np.where(losses > 1e-14 * data.targets, losses, 0)
