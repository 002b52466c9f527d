"""Times to an event, some censored: a node predicts its relative hazard, and has a survival curve.

The tree is one of counts. A row's count is its event flag, and its exposure is the cumulative
hazard of all the training rows at its time (LeBlanc and Crowley, 1992).
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.errors import Damaged, notices
from treeprune.outcomes.base import ESTIMATED, Fields, Pieces, Predictions
from treeprune.outcomes.counts import Counts
from treeprune.outcomes.follow_up import Curves, FollowUp
from treeprune.outcomes.scores import Score
from treeprune.reading.numbers import number_text
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Ints, Mask, as_runs, from_runs, whole_if_exact
from treeprune.support.figures import percent, significant, texts_of, weight_text

# A leaf's lists in the tree file.
_LISTS = "times", "ended", "censored"


class Survival(Counts):
    task = "survival"
    figures = ("concordance", "deviance", "d2", "actual_to_expected")
    unblended = ("median",)

    def curves(self, at: Ints) -> Curves:
        """Estimate these nodes' curves, from the rows below each. An empty one has its parent's."""
        assert self.follow_up is not None
        sources = np.where(self.weight[at] > 0, at, self.parent[at])
        by_time = self.follow_up.take(np.argsort(self.follow_up.times, kind="stable"))
        owners, entries = self._gathered(by_time.node, sources)
        return Curves.of(by_time.take(entries)._replace(node=owners), len(at))

    def output_columns(self) -> dict[str, Floats]:
        return self._leaf_columns

    @cached_property
    def _leaf_columns(self) -> dict[str, Floats]:
        is_leaf = np.bincount(self.parent[1:], minlength=len(self.parent)) == 0
        place = np.cumsum(is_leaf) - 1
        figures = self._curve_figures(self.curves(np.flatnonzero(is_leaf)))
        return {name: np.where(is_leaf, own[place], 0) for name, own in figures.items()}

    def _curve_figures(self, curves: Curves) -> dict[str, Floats]:
        chances = {f"survival_{number_text(time)}": curves.at(time) for time in self.target.at}
        return {"median": curves.medians()} | chances

    @classmethod
    def check_rows(cls, data: Dataset) -> None:
        assert data.durations is not None
        super().check_rows(data)
        warn_of_late_times(data.schema.target.at, data.durations)

    @classmethod
    def follow_up_of(cls, data: Dataset, routed: Iterable[Pieces]) -> FollowUp | None:
        assert data.durations is not None
        rows, leaves, shares = map(np.concatenate, zip(*routed, strict=True))
        weights, is_event = data.weights[rows] * shares, data.targets[rows]
        entries = FollowUp(
            leaves, data.durations[rows], weights * is_event, weights * (1 - is_event)
        )
        return entries.take(np.flatnonzero(weights))

    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        score = super().score(made, data, detail)
        rows = self.follow_up_of(
            data, [Pieces(np.arange(len(data)), made.entry, np.ones(len(data)))]
        )
        assert rows is not None
        return _with_concordance(score, rows, made.decisions)

    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        assert self.follow_up is not None
        score = super().training_score(rows, is_leaf)
        return _with_concordance(score, self.follow_up, self.decisions)

    def fields(self, nodes: slice) -> Fields:
        assert self.follow_up is not None
        first, stop, _ = nodes.indices(len(self.parent))
        is_own = (first <= self.follow_up.node) & (self.follow_up.node < stop)
        node, *columns = self.follow_up.take(np.flatnonzero(is_own)).merged()
        lengths = np.bincount(node - first, minlength=stop - first)
        runs = (as_runs(whole_if_exact(own), lengths) for own in columns)
        return super().fields(nodes) | dict(zip(_LISTS, runs, strict=True))

    @classmethod
    def follow_up_from(cls, field: Callable[[str], list[Any]]) -> FollowUp | None:
        lengths, columns = zip(*(from_runs(field(n), np.float64) for n in _LISTS), strict=True)
        Damaged.unless(all(np.array_equal(own, lengths[0]) for own in lengths), "times are lacking")
        return FollowUp(np.repeat(np.arange(len(lengths[0])), lengths[0]), *columns)

    def check(self, is_leaf: Mask) -> None:
        super().check(is_leaf)
        assert self.follow_up is not None
        node, _, events, censored = self.follow_up
        for amounts, own in ((events, self.events), (events + censored, self.weight)):
            adds_up = np.allclose(np.bincount(node, amounts, len(own)), own * is_leaf, 1e-6, 0)
            Damaged.unless(adds_up and np.all(events + censored), "the times do not add up")

    def described(self, at: Ints) -> Fields:
        figures = self._curve_figures(self.curves(at))
        return super().described(at) | {name: own.tolist() for name, own in figures.items()}

    def answers(self, at: Ints) -> list[str]:
        return [f"×{hazard}" for hazard in super().answers(at)]

    def certainties(self, at: Ints) -> list[str]:
        return [f"median {median}" for median in _median_texts(self.curves(at))]

    def outline_columns(self, at: Ints) -> list[list[str]]:
        curves = self.curves(at)
        return [
            self.weight_column(at),
            ["events", *texts_of(weight_text, self.events[at])],
            ["hazard", *self.answers(at)],
            ["median", *_median_texts(curves)],
            *([f"S({number_text(t)})", *texts_of(percent, curves.at(t))] for t in self.target.at),
        ]

    def note(self) -> str:
        notes = [
            f"Hazards (×) of {self.target.event} are relative to all training rows. Medians of "
            f"{self.target.name} are Kaplan–Meier's, and > marks one that was not reached."
        ]
        if self.target.at:
            notes.append("S(t) is the share without an event by time t.")
        if self.estimates is not None:
            notes.append(f"Hazards {ESTIMATED}")
        return " ".join(notes)

    def rule_figures(self, at: Ints) -> list[str]:
        return list(map("{}, {}".format, self._event_texts(at), self.certainties(at)))

    def predicted_name(self, quoted: Callable[[str], str] = str) -> str:
        return f"the relative hazard of {quoted(self.target.event or '')}"

    def scale_texts(self, values: Floats) -> list[str]:
        return [f"×{self.rate_text(value)}" for value in values.tolist()]


def warn_of_late_times(at: tuple[float, ...], durations: Floats) -> None:
    if max(at, default=0) > (last := float(durations.max())):
        notices.warning(
            f"{option('at', number_text(max(at)))} is beyond the last time in training, "
            f"{number_text(last)}, so it gets the survival at that time. Check its unit."
        )


def _with_concordance(score: Score, rows: FollowUp, hazards: Floats) -> Score:
    score.concordance = rows.concordance(hazards)
    if score.concordance is None:  # or D² would pass for the headline
        score.d2 = None
    return score


def _median_texts(curves: Curves) -> list[str]:
    pairs = zip(curves.medians().tolist(), curves.ends().tolist(), strict=True)
    return [significant(own, 4) if own == own else f">{significant(end, 4)}" for own, end in pairs]
