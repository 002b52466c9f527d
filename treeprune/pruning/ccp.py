"""Cost-complexity pruning: each leaf costs alpha, and the weakest links go first."""

import numpy as np

from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict, at_most, pruned_subtree_costs
from treeprune.settings.fields import Loss
from treeprune.support.advice import option
from treeprune.support.arrays import Floats
from treeprune.support.figures import weight_text
from treeprune.tree import path
from treeprune.tree.model import Model
from treeprune.tree.subtrees import ROUNDING, link_strengths


def judge(tree: Model, evidence: Evidence) -> Verdict:
    options = evidence.options
    loss, alpha, curve = evidence.loss, options.alpha, None
    strength = link_strengths(tree, loss)
    used: dict[str, object] = {"loss": loss}
    if alpha is None:
        # Most of log loss's standard error is the rows' own noise, which all sizes share.
        within = options.se if options.se is not None else 0.25 if loss == "log" else 0.5
        trials = (
            (trial, link_strengths(trial, loss), held_out)
            for trial, held_out in evidence.trials(tree, "ccp", f"Or give {option('alpha')}.")
        )
        curve = path.choose(tree, strength, trials, loss, within)
        alpha = float(curve.strengths[curve.chosen])
        used |= {
            "se": within,
            "choose_by": "folds" if evidence.chooses_by_folds else "validation",
        }
    return Verdict(
        tree,
        f"prune if (as leaf − as subtree) / {weight_text(tree.root.weight)} rows / (leaves − 1) "
        f"is at most alpha = {alpha:.4g}",
        cut=strength <= alpha * ROUNDING,
        figures=_figures(tree, loss, alpha),
        settings=used | {"alpha": alpha},
        top_down=True,
        path=curve,
    )


def _figures(tree: Model, loss: Loss, alpha: float) -> dict[str, Floats]:
    """Compare each node as a leaf with its subtree, once the weaker links below it are cut."""
    as_leaf, rows = tree.outcome.training_losses(loss), tree.root.weight
    price = min(alpha * rows, 2 * as_leaf.max())  # any higher cuts the same, and rounds worse
    costs = pruned_subtree_costs(tree, as_leaf + price)
    leaves = pruned_subtree_costs(tree, np.where(at_most(as_leaf + price, costs), 1.0, np.inf))
    leaves[tree.nodes.is_leaf] = np.nan
    as_subtree = costs - price * leaves
    as_subtree[as_subtree < 1e-12 * costs] = 0
    saved = np.maximum(as_leaf - as_subtree, 0) / rows / (leaves - 1)
    return {"as leaf": as_leaf, "as subtree": as_subtree, "leaves": leaves, "saved per leaf": saved}
