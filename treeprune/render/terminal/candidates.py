"""The terminal table of a node's candidate splits."""

from rich.console import RenderableType

from treeprune.growing.candidates import Candidate
from treeprune.render.terminal.style import section, table
from treeprune.support.figures import number, share
from treeprune.tree.conditions import Condition
from treeprune.workflows.splits import NodeSplits

_NAMES = {"entropy": "entropy", "gini": "Gini", "sse": "variance", "poisson": "deviance"}


def split_text(candidate: Candidate) -> str:
    if candidate.split is None:
        return "no split"
    count = len(candidate.split.children)
    return Condition.seen_on(candidate.split, 0).label(4) if count == 2 else f"{count} branches"


def candidates_section(result: NodeSplits) -> RenderableType:
    name, split = _NAMES[result.criterion], result.node.split
    tied = sum(candidate.best for candidate in result.candidates) > 1
    shown = share if result.criterion in ("gini", "entropy") else number
    rows = []
    for candidate in result.candidates:
        chosen = split is not None and split.column.name == candidate.column
        marks = ["◀ chosen"] if chosen else []
        if candidate.best and (tied or not chosen):
            marks.append("tie" if tied else "best")
        figures = [
            candidate.gain,
            None if candidate.gain is None else result.impurity - candidate.gain,
        ]
        if result.criterion == "entropy":
            figures[1:] = candidate.split_info, candidate.gain_ratio
        rows.append(
            [candidate.column, split_text(candidate), *map(shown, figures), ", ".join(marks)]
        )
    names = ["split info", "gain ratio"] if result.criterion == "entropy" else [f"{name} after"]
    node = result.node
    return section(
        f"Node {node.id}: {number(node.weight)} rows, {name} {shown(result.impurity)}",
        table(["column", "split", "gain", *names, ""], rows, labels=2),
        note="A tie goes to the column listed first." if tied else "",
    )
