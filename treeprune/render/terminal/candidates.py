"""The terminal table of a node's candidate splits."""

from rich.console import RenderableType

from treeprune.growing.candidates import Candidate
from treeprune.render.edges import branch_texts
from treeprune.render.terminal.style import number, section, share, table
from treeprune.workflows.splits import NodeSplits

_NAMES = {"entropy": "entropy", "gini": "Gini", "sse": "variance"}


def split_text(candidate: Candidate) -> str:
    if candidate.split is None:
        return "no split"
    texts = branch_texts(candidate.split, most=4)
    return texts[0] if len(texts) == 2 else f"{len(texts)} branches"


def candidates_section(result: NodeSplits) -> RenderableType:
    name, split = _NAMES[result.criterion], result.node.split
    tied = sum(candidate.best for candidate in result.candidates) > 1
    shown = number if result.criterion == "sse" else share
    rows = []
    for candidate in result.candidates:
        chosen = split is not None and split.column.name == candidate.column
        marks = ["◀ chosen"] * chosen + ["tie" if tied else "best"] * (
            candidate.best and (tied or not chosen)
        )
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
