"""Tells the user why a tree has no splits, and what else could be tried."""

from treeprune.errors import notices
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.workflows.decision import reads_loss
from treeprune.workflows.runs import Run


def warn_if_only_root(run: Run, settings: Settings) -> None:
    if run.tree.n_leaves == 1:
        notices.warning(f"Only the root is left: {_cause(run, settings)}.")


def _cause(run: Run, settings: Settings) -> str:
    tree, recipe = run.tree, run.tree.recipe
    if (settings.pruning.max_leaves or recipe.max_leaves) == 1:
        return f"{option('max_leaves', 1)} allows no more"
    for step, verdict in reversed(run.steps):
        if verdict.judged.n_leaves == 1:
            continue
        if path := verdict.path:
            best = path.held_out[:-1].min(initial=path.held_out[-1])
            name = tree.outcome.loss_name(path.loss)
            figures = f"{name} {path.held_out[-1]:.4g} at the root, {best:.4g} at best"
            return f"no larger tree did clearly better on held-out rows ({figures}){_on_loss(run)}"
        figures = ", ".join(f"{name} {values[0]:.5g}" for name, values in verdict.figures.items())
        advice = _on_loss(run) if reads_loss((step.method,)) else _on_method(run, step.method)
        return f"{step.method} cut it by the rule “{verdict.rule}” ({figures}){advice}"
    if not tree.schema.columns:
        return "there is no column to split on"
    if recipe.max_depth == 0:
        return f"{option('max_depth', 0)} allows no split"
    limits = [
        option(name, float(f"{limit:g}") if limit % 1 else int(limit))
        for name in ("min_leaf", "min_split", "min_gain")
        if (limit := getattr(recipe, name))
    ]
    under = f" under {' and '.join(limits)}" if limits else ""
    return {
        "pure": "every training row has the same target",
        "too small": f"there are too few training rows to split{under}",
        "no split": f"no column offers a split{under}",
        "no gain": f"no split gains enough{under}",
        "not significant": f"no column is significant, and {option('significance')} sets the bar",
        "fit": f"no split{under} predicts new rows clearly better than none{_on_loss(run)}",
    }.get(tree.root.reason or "", "it was pruned before")


def _on_loss(run: Run) -> str:
    """Explain the loss, if it is what hides a rare class."""
    if run.loss != "errors" or not run.has_rare_class:
        return ""
    return ". Counting errors ignores a split that changes only the risk of a rare class"


def _on_method(run: Run, method: str) -> str:
    if method in ("small", "manual", "chi2") or not run.has_rare_class:
        return ""
    return f". {method} favours the commonest class, while ccp keeps splits that change the risk"
