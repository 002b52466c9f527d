"""What every kind of target must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeprune.data.dataset import Dataset
from treeprune.data.schema import Target
from treeprune.kernels import walks
from treeprune.outcomes.follow_up import FollowUp
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.outcomes.scores import Pool, Score
from treeprune.settings.fields import CriterionName, Loss, Task
from treeprune.support.arrays import Floats, Ints, Mask, ranges
from treeprune.support.figures import rate_text, texts_of, value_texts, weight_text
from treeprune.support.sparse import Matrix, SparseRows

# A field of every node's record in the tree file, by name.
Fields: TypeAlias = dict[str, list[Any]]

_BATCH_CELLS = 200_000
ESTIMATED = "are the tree's estimates, not those of the training rows alone."


class Pieces(NamedTuple):
    """Rows, or shares of them, and the leaves that they reach."""

    rows: Ints
    leaves: Ints
    shares: Floats


# Some rows, and where they land.
Routed: TypeAlias = tuple[Dataset, Iterable[Pieces]]


class NodeLosses(NamedTuple):
    """By node, over the rows that reach it: their weight, their loss, and its square."""

    weight: Floats
    loss: Floats
    squares: Floats


@dataclass(frozen=True)
class Predictions:
    """A table of distinct outputs and each row's entry in it, which spares rows × classes.

    The table has an entry for every node, and then one for every blended row.
    """

    # By row: its leaf or the first split that shared it out, and its entry.
    reached: Ints
    entry: Ints
    # By entry: its outputs, the training weight behind them, and what is predicted.
    outputs: Matrix
    support: Floats
    decisions: NDArray[Any]
    # By entry, if they were asked for: the outcome's `output_columns`.
    columns: Floats | None = None
    # By row, what its rate is multiplied by to predict a count.
    exposures: Floats | None = None

    @cached_property
    def values(self) -> NDArray[Any]:
        """Each row's class index or number."""
        values = self.decisions[self.entry]
        return values if self.exposures is None else values * self.exposures

    @property
    def probabilities(self) -> Floats:
        """Each row's outputs."""
        if isinstance(self.outputs, SparseRows):
            return np.asarray(self.outputs[self.entry])
        return self.outputs.take(self.entry, axis=0)


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The target's statistics in each node of a tree, and all that follows from them.

    Only a subclass, and the kernel that sums its nodes, know what the columns of `stats` are.
    """

    task: ClassVar[Task]
    # The losses that it can be pruned by.
    losses: ClassVar[tuple[Loss, ...]]
    # The fields of Score that it fills, the headline and the loss first, and a leaf's own.
    figures: ClassVar[tuple[str, ...]]
    leaf_figure: ClassVar[str]
    # The output columns that are no average, so that a blended row has none.
    unblended: ClassVar[tuple[str, ...]] = ()

    target: Target
    criterion: CriterionName
    parent: Ints
    weight: Floats
    held_stats: Matrix
    # Outputs to give in place of those that follow from `stats`.
    estimates: Floats | None
    follow_up: FollowUp | None = None

    @cached_property
    def stats(self) -> Floats:
        return np.asarray(self.held_stats)

    # Predictions

    @cached_property
    def outputs(self) -> Floats:
        """Each node's class probabilities or, in one column, its value."""
        if self.estimates is not None:
            return self.estimates
        outputs, empty = self.own_outputs(), self.weight == 0
        outputs[empty] = outputs[self.parent[empty]]
        return outputs

    @property
    def held_outputs(self) -> Matrix:
        """The outputs, in a form that is sparse if `held_stats` is."""
        return self.outputs

    def outputs_at(self, at: Ints) -> Floats:
        """Give these nodes' outputs. With many classes, that spares working out all the others'."""
        return np.asarray(self.held_outputs[at])

    def batches(self, at: Ints) -> list[Ints]:
        """Part these nodes into runs whose outputs take little room."""
        step = _BATCH_CELLS // (len(self.target.classes) or 1)
        return [at[first : first + step] for first in range(0, len(at) or 1, step)]

    @cached_property
    def decisions(self) -> NDArray[Any]:
        """Each node's class index or number."""
        return self.decide(self.outputs)

    @abstractmethod
    def own_outputs(self) -> Floats:
        """Work out each node's outputs from its training rows alone."""

    def decide(self, outputs: Floats) -> NDArray[Any]:
        """Turn each row of outputs into a prediction."""
        return outputs[:, 0]

    def named(self, decisions: NDArray[Any]) -> list[Any]:
        """Give predictions as files show them."""
        return decisions.tolist()

    def typed(self, decisions: NDArray[Any]) -> NDArray[Any]:
        """Give predictions as Python users expect them."""
        return decisions

    def output_columns(self) -> dict[str, Floats]:
        """Give by node the columns that `predict` writes between the prediction and the leaf."""
        return {}

    def output_names(self) -> list[str]:
        return list(self.output_columns())

    def utilities(self, outputs: Floats) -> tuple[Floats, float]:
        """Give the amounts that a blend must add up to decide, and how near is a tie."""
        return outputs, 0.0

    @property
    def shown_output(self) -> Ints | int:
        """The column of each node's outputs that stands for them all."""
        return 0

    def bounded(self, outputs: Floats) -> Floats:
        """Bring outputs that rounding has moved back into their range."""
        return outputs

    # Losses and scores

    @classmethod
    def default_loss(cls, totals: Floats) -> Loss:
        """Choose the loss that sizes a tree, given the weight of any classes."""
        return "errors"

    @classmethod
    def check_rows(cls, data: Dataset) -> None:
        """Refuse rows that no tree can be grown on."""
        return

    @abstractmethod
    def impurities(self) -> Floats:
        """Weigh each node's impurity, by the criterion that grew the tree."""

    @abstractmethod
    def training_losses(self, loss: Loss = "errors") -> Floats:
        """Total what each node, as a leaf, loses on its training rows."""

    @abstractmethod
    def losses_on(
        self, data: Dataset, routed: Iterable[Pieces], loss: Loss, unit: float = 1.0
    ) -> NodeLosses:
        """Total what each node, as a leaf, loses on the rows that reach it, in some unit."""

    @property
    def loss_unit(self) -> float:
        """A unit in which the squares of losses stay in range."""
        return 1.0

    @abstractmethod
    def row_losses(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> Floats:
        """Work out each row's loss, before its weight."""

    def total_loss(self, made: Predictions, data: Dataset, loss: Loss = "errors") -> float:
        return float(np.sum(data.weights * self.row_losses(made, data, loss)))

    @abstractmethod
    def recount(self, data: Dataset, routed: Iterable[Pieces]) -> tuple[Floats, Floats]:
        """Take each node's weight and statistics from these rows."""

    @classmethod
    def follow_up_of(cls, data: Dataset, routed: Iterable[Pieces]) -> FollowUp | None:
        """Take the leaves' survival times from these rows, if they have any."""
        return None

    @abstractmethod
    def score(self, made: Predictions, data: Dataset, detail: bool) -> Score:
        """Score predictions for rows that have some weight."""

    @abstractmethod
    def training_score(self, rows: int, is_leaf: Mask) -> Score:
        """Score the training rows from the leaves' statistics, as if no row were shared."""

    @classmethod
    @abstractmethod
    def pooled(cls, folds: Pool, data: Dataset) -> Score:
        """Make one score from those of folds that cover the data."""

    @abstractmethod
    def node_figures(self, rows: Routed | None = None) -> dict[str, Floats]:
        """Give each node's "weight", its `leaf_figure` and any others, on these or training rows.

        A figure is NaN where no row arrives. With "events" and a "rate", leaves are segments.
        """

    @property
    def risks(self) -> Floats | None:
        """The rate of events that each node predicts, if the target has events."""
        return None

    # The tree file

    @abstractmethod
    def fields(self, nodes: slice) -> Fields:
        """Write these nodes' statistics as fields of their records."""

    @classmethod
    @abstractmethod
    def from_fields(
        cls, target: Target, field: Callable[[str], list[Any]]
    ) -> tuple[Floats, Matrix]:
        """Read the nodes' weights and statistics back."""

    @classmethod
    def follow_up_from(cls, field: Callable[[str], list[Any]]) -> FollowUp | None:
        """Read any survival times back."""
        return None

    @abstractmethod
    def check(self, is_leaf: Mask) -> None:
        """Raise Damaged unless the statistics could have come from rows."""

    # Words. `at` holds the indices of the nodes that are shown.

    @abstractmethod
    def described(self, at: Ints) -> Fields:
        """Give the nodes' statistics by name, for JSON and Python."""

    @abstractmethod
    def answers(self, at: Ints) -> list[str]:
        """Say what each node predicts."""

    @abstractmethod
    def certainties(self, at: Ints) -> list[str]:
        """Say how sure each node is."""

    @abstractmethod
    def outline_columns(self, at: Ints) -> list[list[str]]:
        """Make the columns that describe the nodes in a terminal, each under its heading."""

    @abstractmethod
    def note(self) -> str:
        """Explain the nodes' figures, where they are not plain."""

    @abstractmethod
    def rule_figures(self, at: Ints) -> list[str]:
        """Word how well each node does on its training rows, for its rule."""

    def supports(self, at: Ints) -> list[str]:
        """Word the training rows behind each node."""
        weights = texts_of(weight_text, self.weight[at])
        if self._is_weighted:
            return [f"weight {weight}" for weight in weights]
        return ["1 row" if weight == "1" else f"{weight} rows" for weight in weights]

    def weight_column(self, at: Ints) -> list[str]:
        return ["weight" if self._is_weighted else "rows", *texts_of(weight_text, self.weight[at])]

    @property
    def _is_weighted(self) -> bool:
        return bool(self.target.weight or self.target.counted_class_weights)

    @abstractmethod
    def loss_name(self, loss: Loss) -> str:
        """Name a loss per unit of weight."""

    @abstractmethod
    def measure(self, loss: Loss = "errors") -> Measure:
        """Choose the figure by which a report shows a loss."""

    def measures(self, loss: Loss) -> list[Measure]:
        """List the figures by which a report judges a tree, the plainest first."""
        return list(dict.fromkeys([self.measure(), self.measure(loss), MEASURES[self.figures[0]]]))

    @property
    def event_name(self) -> str:
        """What a risk tree watches for. Other trees have no such name."""
        return ""

    def predicted_name(self, quoted: Callable[[str], str] = str) -> str:
        """Say what a node's answer is, with the names of columns quoted."""
        return quoted(self.target.name)

    def rate_text(self, rate: float) -> str:
        """Write a rate of events."""
        return rate_text(rate)

    def scale_texts(self, values: Floats) -> list[str]:
        """Write values of `colour_scale`, for a legend."""
        return value_texts(values)

    @property
    def colour_scale(self) -> Floats | None:
        """The number that each node is coloured by, or None to colour it by class."""
        return self.outputs[:, 0]

    def _gathered(self, leaves: Ints, at: Ints) -> tuple[Ints, Ints]:
        """Pair each of these nodes, by its place in `at`, with the items below it, in order."""
        parent = self.parent
        sizes = self._sum_up(np.bincount(leaves, minlength=len(parent)).astype(np.float64))
        # Laid out depth first, a node's items follow those of its elder siblings.
        before = np.cumsum(sizes) - sizes
        starts = before - before[np.searchsorted(parent, parent)]
        walks.sum_down(parent, starts[:, None])
        counts, order = sizes[at].astype(np.int64), np.argsort(starts[leaves], kind="stable")
        items = order[ranges(starts[at].astype(np.int64), counts)]
        owners = np.repeat(np.arange(len(at)), counts)
        offsets = owners * len(leaves)
        return owners, np.sort(offsets + items) - offsets

    def _walked_losses(
        self, values: Floats, data: Dataset, routed: Iterable[Pieces], scale: float = 1.0,
        quantile: float = 0.0,
    ) -> NodeLosses:  # fmt: skip
        """Total the squared errors about each node's value or, given a quantile, pinball losses."""
        weight, sums = np.zeros(len(values)), np.zeros((len(values), 2))
        for rows, leaves, shares in routed:
            weights, targets = data.weights[rows] * shares, data.targets[rows] / scale
            weight += np.bincount(leaves, weights, len(values))
            walks.add_losses(self.parent, values / scale, leaves, targets, weights, quantile, sums)
        return NodeLosses(self._sum_up(weight), *sums.T.copy())

    def _sum_up(self, values: Floats) -> Floats:
        """Add to each node's values, in place, those of its descendants."""
        walks.sum_up(self.parent, values.reshape(len(self.parent), -1))
        return values


def per_weight(totals: Floats, weight: Floats) -> Floats:
    return totals / np.where(weight > 0, weight, np.nan)
