"""A file for each kind of target. Each owns its statistics, predictions, losses and words."""

from treeprune.data.schema import Schema
from treeprune.outcomes.base import Outcome
from treeprune.outcomes.classes import Classes, is_imbalanced
from treeprune.outcomes.counts import Counts
from treeprune.outcomes.numbers import Numbers
from treeprune.outcomes.quantiles import Medians, Quantiles
from treeprune.outcomes.risks import Risks
from treeprune.outcomes.survival import Survival
from treeprune.settings.fields import Task
from treeprune.support.arrays import Floats

_KINDS: tuple[type[Outcome], ...] = (Classes, Numbers, Counts, Survival, Quantiles)
OUTCOMES: dict[Task, type[Outcome]] = {kind.task: kind for kind in _KINDS}


def kind_of(schema: Schema, root: Floats) -> type[Outcome]:
    """Choose the outcome for a tree with these statistics at its root."""
    kind = OUTCOMES[schema.task]
    if kind is Classes and (schema.target.positive or (len(root) == 2 and is_imbalanced(root))):
        return Risks
    return Medians if schema.target.quantile == 0.5 else kind
