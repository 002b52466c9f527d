"""What the report adds for a survival tree: its leaves' curves in one chart, and their table."""

from typing import NamedTuple

import numpy as np

from treeprune.outcomes.survival import Survival
from treeprune.render.pictures.curves import curve_paths, last_time
from treeprune.render.report.chart import Chart, time_chart
from treeprune.render.report.tables import Row, Table
from treeprune.tree.model import Model
from treeprune.tree.paths import Paths

# More curves than this cannot be told apart.
_MOST_CURVES = 12


class LeafCurve(NamedTuple):
    node: int
    path: str
    colour: str


class SurvivalSection(NamedTuple):
    table: Table
    plot: Chart
    curves: list[LeafCurve]


def survival_section(tree: Model) -> SurvivalSection | None:
    """Describe the largest leaves, riskiest first."""
    if not isinstance(outcome := tree.outcome, Survival):
        return None
    leaves = np.array(tree.nodes.widest_leaves()[:_MOST_CURVES])
    leaves = leaves[np.argsort(-outcome.decisions[leaves], kind="stable")]
    ids, rules = tree.nodes.ids[leaves].tolist(), map(Paths(tree).rule, leaves.tolist())
    header, *cells = map(list, zip(*outcome.outline_columns(leaves), strict=True))
    note = f"These are training rows, which flatter a tree. {outcome.note()}"
    if len(leaves) < tree.n_leaves:
        note += f" These are the {len(leaves)} largest of {tree.n_leaves:,} leaves."
    rows = [Row(r, "", own, node=node) for node, r, own in zip(ids, rules, cells, strict=True)]
    # From red to blue, with neighbours apart in lightness too.
    hues = np.linspace(0, 250, len(leaves)).tolist()
    colours = (f"hsl({hue:.0f} 70% {48 - 16 * (at % 2)}%)" for at, hue in enumerate(hues))
    return SurvivalSection(
        Table("Leaves, riskiest first", ["rule", *header], rows, note),
        time_chart(last_time(outcome), outcome.target.name),
        list(map(LeafCurve, ids, curve_paths(outcome, leaves, places=1), colours)),
    )
