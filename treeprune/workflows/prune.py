"""Pruning a tree, and scoring it before and after."""

from dataclasses import dataclass

from treeprune.errors import notices
from treeprune.pruning import methods
from treeprune.pruning.evidence import Evidence
from treeprune.pruning.verdict import Verdict
from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary, summarise
from treeprune.workflows.parts import Parts


@dataclass(frozen=True)
class Pruned:
    """The result of grow, prune and fit. With nothing pruned, there is no `before`."""

    original: Model
    tree: Model
    before: Summary | None
    after: Summary
    verdicts: list[Verdict]
    parts: Parts


def prune(tree: Model, settings: Settings, scored: bool = True) -> Pruned:
    chain = chain_for(settings)
    methods.check_task(chain, tree.task, settings)
    with threads.limited_to(settings.jobs):
        return apply_chain(tree, chain, Parts(tree, settings), scored)


def chain_for(settings: Settings) -> tuple[str, ...]:
    """The methods that `prune` applies."""
    implied = "manual" if settings.nodes else "budget" if settings.max_leaves else "ccp"
    return within_budget(settings.method or (implied,), settings)


def within_budget(chain: tuple[str, ...], settings: Settings) -> tuple[str, ...]:
    """A limit on leaves holds whatever the methods. It comes before any shrinking."""
    if settings.max_leaves is None or "budget" in chain:
        return chain
    at = len(chain) - (chain[-1:] == ("shrink",))
    return (*chain[:at], "budget", *chain[at:])


def apply_chain(
    original: Model, chain: tuple[str, ...], parts: Parts, scored: bool = True
) -> Pruned:
    """Unless they are `scored`, the summaries hold only sizes."""
    summary = parts.summary if scored else lambda tree: summarise(tree, {})
    before = summary(original)
    tree, verdicts = methods.apply(original, chain, Evidence(parts.settings, parts))
    if tree.n_leaves == 1:
        notices.warning(f"Only the root is left: {_why_only_root(tree, verdicts)}.")
    if not chain:
        return Pruned(original, tree, None, before, [], parts)
    return Pruned(original, tree, before, summary(tree), verdicts, parts)


def _why_only_root(tree: Model, verdicts: list[Verdict]) -> str:
    for verdict in reversed(verdicts):
        if verdict.judged.n_leaves == 1:
            continue
        if path := verdict.path:
            best = path.held_out[:-1].min(initial=path.held_out[-1])
            return (
                f"no larger tree did clearly better on held-out rows (loss {path.held_out[-1]:.4g} "
                f"at the root, {best:.4g} at best). For rare classes try --loss brier or "
                "--class-weight balanced"
                if tree.classifies
                else "no larger tree did clearly better on held-out rows"
            )
        figures = ", ".join(f"{name} {values[0]:.5g}" for name, values in verdict.figures.items())
        return f"{tree.root.reason} cut it by the rule “{verdict.rule}” ({figures})"
    return {
        "pure": "every training row has the same target",
        "too small": "there is too little training weight for --min-split or --min-leaf",
        "max depth": "--max-depth is 0",
        "no split": "no column offers a split that is allowed",
        "no gain": "no split gains enough",
        "fit": "no split saves enough to pay for its leaves. Try --favor accuracy",
    }.get(tree.root.reason or "", "it was pruned before")
