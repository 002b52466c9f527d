"""A file for each kind of target. Each owns its statistics, predictions, losses and words."""

from treeprune.outcomes.base import Outcome
from treeprune.outcomes.classes import Classes
from treeprune.outcomes.numbers import Numbers
from treeprune.settings.fields import Task

OUTCOMES: dict[Task, type[Outcome]] = {kind.task: kind for kind in (Classes, Numbers)}
