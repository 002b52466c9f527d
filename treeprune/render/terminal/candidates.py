"""The terminal table of a node's candidate splits."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType

from treeprune.render.edges import candidate_text
from treeprune.render.terminal.style import section, table
from treeprune.support.figures import number, p_text, share
from treeprune.workflows.splits import NodeSplits

_NAMES = {
    "entropy": "entropy",
    "gini": "Gini",
    "sse": "variance",
    "poisson": "deviance",
    "absolute": "loss",
}


def candidate_sections(result: NodeSplits) -> Iterator[RenderableType]:
    name, split = _NAMES[result.criterion], result.node.split
    tied = sum(candidate.best for candidate in result.candidates) > 1
    shown = share if result.criterion in ("gini", "entropy") else number
    figures, rows = _figures(result, shown), []
    for at, candidate in enumerate(result.candidates):
        chosen = split is not None and split.column.name == candidate.column
        marks = ["◀ chosen"] if chosen else []
        if candidate.best and (tied or not chosen):
            marks.append("tie" if tied else "best")
        cells = [texts[at] for texts in figures.values()]
        rows.append([candidate.column, candidate_text(candidate.split), *cells, ", ".join(marks)])
    node, notes = result.node, []
    if "luck" in figures:
        notes.append("Luck is what so many levels would gain on noise. It is taken from the gain.")
    if tied:
        notes.append("A tie goes to the column listed first.")
    yield section(
        f"Node {node.id}: {number(node.weight)} rows, {name} {shown(result.impurity)}",
        table(["column", "split", *figures, ""], rows, labels=2),
        note=" ".join(notes),
    )


def _figures(result: NodeSplits, shown: Callable[[float | None], str]) -> dict[str, list[str]]:
    """Write the figures by which the algorithm chooses, under their headings."""
    found = result.candidates
    if any(own.p_value is not None for own in found):
        return {"p-value": [p_text(own.p_value) for own in found]}
    figures = {"gain": [own.gain for own in found]}
    if any(own.luck is not None for own in found):
        figures["luck"] = [own.luck for own in found]
    if result.criterion == "entropy":
        figures["split info"] = [own.split_info for own in found]
        figures["gain ratio"] = [own.gain_ratio for own in found]
    else:
        after = [
            None if own.gain is None else max(result.impurity - own.gain - (own.luck or 0), 0)
            for own in found
        ]
        figures[f"{_NAMES[result.criterion]} after"] = after
    return {name: list(map(shown, values)) for name, values in figures.items()}
