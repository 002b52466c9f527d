"""Growing a tree from a table, and pruning it in the same run."""

from treeprune.data.dataset import Dataset
from treeprune.pruning import methods
from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.workflows.parts import Parts
from treeprune.workflows.prune import Pruned, apply_chain, within_budget
from treeprune.workflows.training import announce, grow_on, holdout_for, read_training


def grow(settings: Settings, scored: bool = True) -> Pruned:
    with threads.limited_to(settings.jobs):
        return grow_from(read_training(settings), settings, scored)


def grow_from(data: Dataset, settings: Settings, scored: bool = True) -> Pruned:
    # A distilled tree is grown to its size.
    distilled = settings.algorithm == "distilled"
    chain = settings.prune if distilled else within_budget(settings.prune, settings)
    methods.check_task(chain, data.schema.task, settings)
    holdout = holdout_for(len(data), settings, methods.needs_validation(chain, settings))
    tree, train = grow_on(data, holdout, settings)
    announce(tree)
    parts = Parts(tree, settings, {"train": train})
    result = apply_chain(tree, chain, parts, scored)
    tree.memory.update(validation=parts.find("validation"), test=parts.find("test"))
    return result
