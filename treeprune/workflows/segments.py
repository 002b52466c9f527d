"""The table of a tree's leaves. Where the target has events, they are segments, riskiest first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model
from treeprune.tree.paths import Paths
from treeprune.tree.scores import node_figures


@dataclass(frozen=True)
class Segments:
    tree: Model
    # Indices of nodes, in the table's order.
    leaves: list[int]
    # By part and then by name, in that order too.
    figures: dict[Part, dict[str, Floats]]

    @property
    def has_events(self) -> bool:
        return self.tree.outcome.risks is not None

    def rules(self, most: int | None = None) -> list[str]:
        return list(map(Paths(self.tree).rule, self.leaves[:most]))

    def descriptions(self) -> dict[str, list[Any]]:
        """Give the columns that do not depend on the rows: each leaf, its rule and its answer."""
        outcome = self.tree.outcome
        columns = {
            "leaf": self.tree.nodes.ids[self.leaves].tolist(),
            "rule": self.rules(),
            "prediction": outcome.named(outcome.decisions[self.leaves]),
        }
        return (
            columns
            if outcome.risks is None
            else columns | {"risk": outcome.risks[self.leaves].tolist()}
        )

    def columns(self) -> dict[str, list[Any]]:
        """Give the whole table by column, with each figure named after its part."""
        return self.descriptions() | {
            f"{part}_{'rows' if name == 'weight' else name}": values.tolist()
            for part, figures in self.figures.items()
            for name, values in figures.items()
        }


def segments(tree: Model, parts: Mapping[Part, Dataset]) -> Segments:
    """Tabulate the leaves on these rows. Without training rows, the tree's own counts serve."""
    leaves, risks = tree.nodes.widest_leaves(), tree.outcome.risks
    if risks is not None:
        leaves.sort(key=(-risks).tolist().__getitem__)
    by_node = {Part.TRAIN: tree.outcome.node_figures()}
    by_node |= {part: node_figures(tree, data) for part, data in parts.items()}
    return Segments(tree, leaves, {part: _by_leaf(own, leaves) for part, own in by_node.items()})


def _by_leaf(by_node: dict[str, Floats], leaves: list[int]) -> dict[str, Floats]:
    figures = {name: values[leaves] for name, values in by_node.items()}
    if "events" in figures:
        with np.errstate(invalid="ignore"):  # there may be no events
            figures["lift"] = figures["rate"] / by_node["rate"][0]
            for name, own in {"rows": figures["weight"], "events": figures["events"]}.items():
                figures[f"cumulative_{name}"] = np.cumsum(own) / np.cumsum(own)[-1]
    return figures
