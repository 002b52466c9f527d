"""Finds the best readable tree, with an estimate of its score that no tuning has seen."""

from dataclasses import dataclass, replace

from msgspec import structs

from treeprune.data.parts import Part
from treeprune.growing.distilled.grower import Distilled
from treeprune.outcomes.scores import Score
from treeprune.settings.algorithms import DISTILLED
from treeprune.settings.run import Settings
from treeprune.tree.model import Model
from treeprune.tree.scores import score
from treeprune.workflows.cross_validation import cross_validate
from treeprune.workflows.decision import with_loss
from treeprune.workflows.grow import grow_by
from treeprune.workflows.runs import Procedure, Run
from treeprune.workflows.stability import Stability, stability
from treeprune.workflows.training import read_training


@dataclass(frozen=True)
class Fitted:
    """The run of `fit`, and the price of its tree's readability."""

    run: Run
    # The held-out score at some numbers of leaves, the tree's own among them.
    sizes: dict[int, Score]
    teacher: Score | None
    # If it was cross-validated.
    stability: Stability | None = None


def fit(settings: Settings) -> Fitted:
    """Distil a tree and, unless there are test rows, cross-validate the whole procedure."""
    table = read_training(settings, DISTILLED)
    data = table.usable
    settings = with_loss(settings, data.schema.target, data.schema.task, data.class_totals, True)
    procedure = Procedure(structs.replace(settings.growth, algorithm=DISTILLED.name))
    run = grow_by(procedure, table, settings)
    tree, test = run.tree, run.parts.find(Part.TEST)
    teacher = tree.teacher if isinstance(tree, Distilled) else None
    if not settings.estimate:
        return Fitted(run, {}, teacher)
    # By the leaves that it gives, each limit that is tried.
    limits = {_resized(tree, most).n_leaves: most for most in _other_sizes(tree.n_leaves)}
    limits.pop(tree.n_leaves, None)

    def variants(own: Model) -> list[Model]:
        return [own, *(_resized(own, most) for most in limits.values())]

    fold_trees: list[Model] = []

    def fold_variants(own: Model) -> list[Model]:
        fold_trees.append(Model(own.schema, own.nodes, own.recipe))  # without its teacher
        return variants(own)

    if test is not None:
        scores = [score(variant, test) for variant in variants(tree)]
    else:
        data = data.with_target(cutoff=tree.schema.target.cutoff)
        estimates = cross_validate(
            [procedure], data, settings, DISTILLED.folds, None, fold_variants
        )
        scores = [estimate.score for estimate in estimates]
        if estimates:
            run = replace(run, cross_validated=scores[0], scored_rows=estimates[0].rows)
    return Fitted(
        run,
        dict(sorted(zip([tree.n_leaves, *limits], scores, strict=False), key=lambda pair: pair[0])),
        teacher,
        stability(tree, fold_trees),
    )


def _other_sizes(leaves: int) -> list[int]:
    return [most for most in (leaves * 4, leaves * 2, leaves // 2, leaves // 4) if most > 1]


def _resized(tree: Model, most: int) -> Model:
    return replace(tree.resized(most), schema=tree.schema) if isinstance(tree, Distilled) else tree
