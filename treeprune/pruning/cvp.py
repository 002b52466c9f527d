"""Critical-value pruning: a subtree goes if none of its splits scores above the critical value."""

from treeprune.errors import InputError
from treeprune.pruning import path
from treeprune.pruning.chi2 import chi_squared
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.tree.losses import split_gains
from treeprune.tree.model import Model
from treeprune.tree.subtrees import ROUNDING


def judge(tree: Model, evidence: Evidence) -> Verdict:
    settings = evidence.settings
    name = settings.split_score or ("chi2" if tree.classifies else "gain")
    if name == "chi2" and not tree.classifies:
        raise InputError("χ² needs classes. For regression use --split-score gain.")
    score = chi_squared(tree)[0] if name == "chi2" else split_gains(tree)
    strength = tree.nodes.max_up(score)
    critical, curve = settings.critical_value, None
    if critical is None:
        validation = evidence.rows("validation", "cvp", "Or give --critical-value.")
        curve = path.choose(tree, strength, [(tree, strength, validation)], settings.loss, within=0)
        critical = float(curve.strengths[curve.chosen])
    return Verdict(
        tree,
        f"prune if the best score in the subtree is at most the critical value, {critical:.4g}",
        cut=strength <= critical * ROUNDING,
        figures={"score": score, "best in subtree": strength},
        settings={"split_score": name, "critical_value": critical},
        path=curve,
    )
