"""Critical-value pruning: a subtree goes if none of its splits scores above the critical value."""

import numpy as np

from treeprune.data.parts import Part
from treeprune.errors import InputError
from treeprune.outcomes.classes import Classes
from treeprune.pruning.chi2 import chi_squared
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.tree import path
from treeprune.tree.model import Model
from treeprune.tree.subtrees import ROUNDING


def judge(tree: Model, evidence: Evidence) -> Verdict:
    options = evidence.options
    has_classes = isinstance(tree.outcome, Classes)
    name = options.split_score or ("chi2" if has_classes else "gain")
    if name == "chi2" and not has_classes:
        raise InputError(f"χ² needs classes. For {tree.task} use {option('split_score', 'gain')}.")
    score = chi_squared(tree)[0] if name == "chi2" else tree.gains()
    strength = np.where(tree.protected, np.inf, tree.nodes.max_up(score))
    critical, curve = options.critical_value, None
    if critical is None:
        validation = evidence.rows(Part.VALIDATION, "cvp", f"Or give {option('critical_value')}.")
        curve = path.choose(tree, strength, [(tree, strength, validation)], evidence.loss, within=0)
        critical = float(curve.strengths[curve.chosen])
    return Verdict(
        tree,
        f"prune if the best score in the subtree is at most the critical value, {critical:.4g}",
        cut=strength <= critical * ROUNDING,
        figures={"score": score, "best in subtree": strength},
        settings={"split_score": name, "critical_value": critical},
        path=curve,
    )
