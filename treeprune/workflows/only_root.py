"""Tells the user why a tree has no splits."""

from treeprune.errors import notices
from treeprune.pruning.verdict import Verdict
from treeprune.support.advice import option
from treeprune.tree.model import Model
from treeprune.workflows.runs import Run


def warn_if_only_root(run: Run) -> None:
    if run.tree.n_leaves == 1:
        notices.warning(f"Only the root is left: {_why_only_root(run.tree, run.verdicts)}.")


def _why_only_root(tree: Model, verdicts: list[Verdict]) -> str:
    for verdict in reversed(verdicts):
        if verdict.judged.n_leaves == 1:
            continue
        if path := verdict.path:
            best = path.held_out[:-1].min(initial=path.held_out[-1])
            return (
                f"no larger tree did clearly better on held-out rows (loss {path.held_out[-1]:.4g} "
                f"at the root, {best:.4g} at best). For rare classes try "
                f"{option('loss', 'brier')} or {option('class_weight', 'balanced')}"
                if "brier" in tree.outcome.losses
                else "no larger tree did clearly better on held-out rows"
            )
        figures = ", ".join(f"{name} {values[0]:.5g}" for name, values in verdict.figures.items())
        return f"{tree.root.reason} cut it by the rule “{verdict.rule}” ({figures})"
    return {
        "pure": "every training row has the same target",
        "too small": f"too little weight for {option('min_split')} or {option('min_leaf')}",
        "max depth": f"{option('max_depth')} is 0",
        "no split": "no column offers a split that is allowed",
        "no gain": "no split gains enough",
        "fit": f"no split saves enough to pay for its leaves. Try {option('favor', 'accuracy')}",
    }.get(tree.root.reason or "", "it was pruned before")
