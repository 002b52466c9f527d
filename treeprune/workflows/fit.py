"""The best readable tree, with an estimate of its score that no tuning has seen."""

from msgspec import structs

from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.workflows.grow import grow_from
from treeprune.workflows.prune import Pruned
from treeprune.workflows.training import read_training
from treeprune.workflows.trials import Procedure, cross_validate


def fit(settings: Settings) -> Pruned:
    """Unless there are test rows, the "test" score is that of the whole procedure over folds."""
    settings = structs.replace(settings, algorithm="distilled", prune=())
    with threads.limited_to(settings.jobs):
        data = read_training(settings)
        result = grow_from(data, settings)
        if settings.estimate and "test" not in result.after.scores:
            estimates = cross_validate(
                [Procedure("distilled")], data, settings, settings.folds or 5
            )
            for score, _ in estimates or []:
                result.after.scores["test"] = score
    return result
