"""The gates that a CI job can fail on."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.errors import InputError
from treeprune.outcomes.scores import Score
from treeprune.settings.fields import Loss
from treeprune.settings.options import Gates
from treeprune.support.advice import flag, option
from treeprune.support.arrays import Floats
from treeprune.support.text import counted
from treeprune.tree.model import Model
from treeprune.tree.routing import predict
from treeprune.workflows.recognition import Sorted
from treeprune.workflows.significance import corrected_t_test

_SIGNIFICANCE = 0.05


def failures(tree: Model, score: Score, part: Part, gates: Gates, name: str) -> Iterator[str]:
    """Word each gate that a score misses. A gate's name is min or max, and then its figure."""
    limits, figures = structs.asdict(gates), (*tree.outcome.figures, "drift")
    fitting = [gate for gate in limits if gate.partition("_")[2] in figures]
    for gate, limit in limits.items():
        if limit is None:
            continue
        bound, _, figure = gate.partition("_")
        if gate not in fitting:
            others = ", ".join(map(option, fitting))
            raise InputError(f"{option(gate)} does not apply to {tree.task}. Use {others}.")
        if figure == "cost" and not tree.schema.target.costs:
            raise InputError(f"{option(gate)} needs a tree that was grown with {option('costs')}.")
        if figure in ("precision", "recall") and tree.outcome.risks is None:
            raise InputError(
                f"{option(gate)} needs the class that it is about. Give {option('positive')}."
            )
        require_held_out(part is not Part.TRAIN, gate, name)
        value = getattr(score, figure)
        if value is None:
            yield f"{part} {figure} is undefined, so it cannot meet {flag(gate)} {limit:g}"
        elif (limit - value if bound == "min" else value - limit) > 1e-12 * abs(limit):
            yield f"{part} {figure} {value:.6g} misses {flag(gate)} {limit:g}"


def require_held_out(has_rows: bool, gate: str, name: str) -> None:
    if not has_rows:
        raise InputError(
            f"{option(gate)} has nothing to judge, as these are training rows of {name}. Give "
            f"other rows, or grow the tree with {option('test_fraction', 0.25)}."
        )


def worse_than(new: tuple[Model, Sorted], old: tuple[Model, Sorted], name: str) -> Iterator[str]:
    """Test whether a tree loses more than the baseline, on the rows that neither has seen."""
    (tree, ours), (baseline, theirs) = new, old
    target, other = tree.schema.target, baseline.schema.target
    if (target.name, tree.task, len(ours.data)) != (other.name, baseline.task, len(theirs.data)):
        raise InputError(f"{name} predicts another target, so it cannot be the baseline.")
    rows = np.intersect1d(ours.held_out, theirs.held_out)
    require_held_out(len(rows) > 0, "baseline", f"the tree or of {name}")
    loss, weights = tree.outcome.default_loss(tree.nodes.stats[0]), ours.data.weights[rows]
    # Both are charged the new tree's costs, or else they would not be measured alike.
    losses = [_losses(tree, model, own.data.take(rows), loss) for model, own in (new, old)]
    t, p = corrected_t_test(weights * (losses[0] - losses[1]), test_to_train=0)
    if t > 0 and p / 2 < _SIGNIFICANCE:
        mine, its = (f"{np.average(own, weights=weights):.4g}" for own in losses)
        yield (
            f"{tree.outcome.loss_name(loss)} {mine} is worse than {its} of the baseline {name}, "
            f"on {counted(len(rows), 'row')} (p = {p / 2:.2g})"
        )


def _losses(judge: Model, tree: Model, data: Dataset, loss: Loss) -> Floats:
    same_classes = judge.schema.target.classes == tree.schema.target.classes
    return (judge if same_classes else tree).outcome.row_losses(
        predict(tree, data.values), data, loss
    )
