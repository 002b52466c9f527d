"""Sets the times at which a saved survival tree gives its figures."""

from treeprune.errors import InputError
from treeprune.outcomes.survival import warn_of_late_times
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.tree.model import Model


def at_times(tree: Model, settings: Settings) -> Model:
    """Have a survival tree give its figures at any times that are asked for."""
    times, follow_up = tuple(dict.fromkeys(settings.column_options.at)), tree.nodes.follow_up
    if times in ((), tree.schema.target.at):
        return tree
    if follow_up is None:
        raise InputError(f"{option('at')} is for survival trees, and this one is for {tree.task}.")
    warn_of_late_times(times, follow_up.times)
    return tree.with_target(at=times)
