"""What pruning took from a tree: where each lost branch hung, and why it went."""

from collections import defaultdict

import numpy as np

from treeprune.pruning.verdict import Verdict
from treeprune.render.excerpt import Excerpt
from treeprune.support.arrays import Ints, Mask
from treeprune.support.figures import number
from treeprune.tree.model import Model
from treeprune.workflows.runs import Run


def lost_branches(grown: Excerpt, pruned: Excerpt) -> dict[int, list[int]]:
    """Map places in the pruned tree to the places in the grown one of branches lost there."""
    nodes = grown.tree.nodes
    replacements = _replacements(grown.tree, pruned.tree)
    places = {node: at for at, node in enumerate(pruned.tree.nodes.ids[pruned.indices].tolist())}
    own, parents = replacements[grown.indices], replacements[nodes.parent[grown.indices]]
    lost = defaultdict(list)
    for at in np.flatnonzero((own < 0) & (parents >= 0)).tolist():
        if (replacement := int(parents[at])) in places:
            lost[places[replacement]].append(at)
    return dict(lost)


def reasons(run: Run, shown: Ints) -> dict[int, list[str]]:
    """Word each cut or raising at the ids shown, with the numbers behind it."""
    found = defaultdict(list)
    for step, verdict in run.steps:
        nodes = verdict.judged.nodes
        if (raised := verdict.actions.get("raise")) is not None and verdict.result is not None:
            replacements = _replacements(verdict.judged, verdict.result)
            for at in _among(raised, replacements, shown):
                action = f"Raised by {step.method} in place of #{nodes.ids[at]}"
                found[int(replacements[at])].append(f"{action}: {_figures(verdict, at)}")
        for at in _among(verdict.cut & verdict.considered, nodes.ids, shown):
            found[int(nodes.ids[at])].append(f"Cut by {step.method}: {_figures(verdict, at)}")
    return dict(found)


def _replacements(before: Model, after: Model) -> Ints:
    """Find the id that holds each node's place: its own, a raised descendant's, or -1."""
    ids = before.nodes.ids
    kept = np.isin(ids, after.nodes.ids)
    highest = -before.nodes.max_up(np.where(kept, -np.arange(len(ids)), -len(ids)).astype(float))
    return np.insert(ids, len(ids), -1)[highest.astype(np.int64)]


def _among(marked: Mask, ids: Ints, shown: Ints) -> list[int]:
    return np.flatnonzero(marked & np.isin(ids, shown)).tolist()


def _figures(verdict: Verdict, at: int) -> str:
    """Word a node's figures. A line may break between them, but not after a name."""
    named = (f"{name} {figure(values[at])}" for name, values in verdict.figures.items())
    return ", ".join(text.replace(" ", "\N{NO-BREAK SPACE}") for text in named)


def figure(value: float) -> str:
    """Write three digits, also of the small numbers that strengths and p-values are."""
    return f"{value:.3g}" if 0 < value < 1 else number(float(value), 3)
