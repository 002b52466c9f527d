"""Settles what a tree is for: the loss that sizes it, its event, and its cut-off."""

from typing import Any

from msgspec import structs

from treeprune.data.schema import Target
from treeprune.errors import InputError, notices
from treeprune.outcomes import OUTCOMES
from treeprune.outcomes.classes import event_of
from treeprune.reading.levels import UNSEEN, Codebook
from treeprune.settings.fields import Names, Task
from treeprune.settings.methods import methods_reading
from treeprune.settings.options import DecisionOptions
from treeprune.settings.run import Settings
from treeprune.support.advice import option, suggestion
from treeprune.support.arrays import Floats
from treeprune.support.figures import percent


def with_loss(
    settings: Settings, target: Target, task: Task, totals: Floats, is_used: bool
) -> Settings:
    """Fill in the default loss for classes of these weights, and say so if it is not errors."""
    loss = settings.pruning.loss or OUTCOMES[task].default_loss(totals)
    if is_used and settings.pruning.loss is None and loss != "errors":
        largest = f"{target.classes[totals.argmax()]} is {percent(totals.max() / totals.sum())}"
        notices.info(
            f"As {largest} of the rows, trees are sized by log loss. {option('loss', 'errors')} "
            "counts mistakes instead."
        )
    pruning = structs.replace(settings.pruning, loss=loss)
    growth = structs.replace(settings.growth, loss=loss)
    return structs.replace(settings, pruning=pruning, growth=growth)


def decided(target: Target, totals: Floats, options: DecisionOptions) -> dict[str, Any]:
    """Give the changes to a target that name its event and set its cut-off."""
    given = [name for name, value in structs.asdict(options).items() if value is not None]
    if not given:
        return {}
    if not target.classes or (given[-1] != "positive" and len(target.classes) != 2):
        wanted = "classes" if given[-1] == "positive" else "two classes"
        raise InputError(
            f"{option(given[-1])} needs {wanted}, and {target.name} has "
            f"{len(target.classes) or 'numbers'}."
        )
    if options.positive is None:
        event = event_of(target, totals) or 0
    elif (
        event := Codebook({name: at for at, name in enumerate(target.classes)}).code(
            options.positive
        )
    ) == UNSEEN:
        advice = suggestion(options.positive, target.classes)
        raise InputError(
            f"{option('positive')}: the target has no class {options.positive!r}. {advice}"
        )
    positive, cutoff = target.classes[event], options.cutoff
    if given == ["positive"] and target.cutoff is not None:  # the saved decision stays
        cutoff = target.cutoff if positive == target.positive else 1 - target.cutoff
    return {"positive": positive, "cutoff": cutoff}


def reads_loss(chain: Names) -> bool:
    return not set(chain).isdisjoint(methods_reading("loss"))
