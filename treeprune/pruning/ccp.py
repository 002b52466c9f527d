"""Cost-complexity pruning: each leaf costs alpha, and the weakest links go first."""

from treeprune.pruning import path
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.tree.subtrees import ROUNDING, link_strengths


def judge(tree: Model, evidence: Evidence) -> Verdict:
    options = evidence.options
    loss, alpha, curve = options.loss, options.alpha, None
    strength = link_strengths(tree, loss)
    used: dict[str, object] = {"loss": loss}
    if alpha is None:
        trials = (
            (trial, link_strengths(trial, loss), held_out)
            for trial, held_out in evidence.trials(tree, "ccp", f"Or give {option('alpha')}.")
        )
        curve = path.choose(tree, strength, trials, loss, options.se)
        alpha = float(curve.strengths[curve.chosen])
        used |= {
            "se": options.se,
            "choose_by": "folds" if evidence.chooses_by_folds else "validation",
        }
    return Verdict(
        tree,
        f"prune if the loss saved per row and added leaf is at most alpha = {alpha:.4g}",
        cut=strength <= alpha * ROUNDING,
        figures={"leaves": tree.nodes.sum_up(tree.nodes.is_leaf), "saved per leaf": strength},
        settings=used | {"alpha": alpha},
        top_down=True,
        path=curve,
    )
