"""The report of a run: its table, size against error, and the tree at any size."""

from typing import Any

import numpy as np

from treeprune.render.excerpt import Excerpt, branch
from treeprune.render.report import chart, html, pruned_branches
from treeprune.render.report.save_command import SaveCommand, save_command
from treeprune.render.templating import fill
from treeprune.render.terminal import comparison, pruning
from treeprune.settings.methods import METHODS
from treeprune.settings.run import Settings
from treeprune.support.figures import texts_of
from treeprune.support.text import leaf_count
from treeprune.workflows.compare import Comparison
from treeprune.workflows.curve import Curve, curve
from treeprune.workflows.runs import Run


def report(result: Run | Comparison, settings: Settings) -> str:
    """Write the report. That of a comparison shows the recommended tree."""
    run = result if isinstance(result, Run) else result.entries[result.recommended].run
    path, how = curve(run, settings), save_command(run, settings)
    grown = html.held(branch(run.original), path.strength)
    plot = chart.chart(path, run.tree.n_leaves)
    data = {
        "grown": html.cards(grown),
        "sizes": _sizes(path, how),
        "firstSize": path.first_sizes()[grown.indices].tolist(),
        "strength": texts_of(pruned_branches.figure, path.strength[grown.indices]),
        "plot": {"places": plot.places, "heights": [line.heights for line in plot.lines]},
        "own": _own(run, grown, path) | {"place": plot.own_place},
    }
    return fill(
        "report.html",
        **html.surroundings(grown, run.tree),
        data=data,
        table=_table(result),
        own_name="Recommended tree" if isinstance(result, Comparison) else "This run’s tree",
        measure=run.tree.outcome.loss_name(path.loss),
        plot=plot,
        frame=chart,
        rules=[(str(METHODS[step.method]), verdict.rule) for step, verdict in run.steps],
        advice=how.note,
    )


def _table(result: Run | Comparison) -> dict[str, Any]:
    if isinstance(result, Run):
        header, rows = pruning.summary_rows(result)
        title = "Before and after pruning" if result.before else "Size and scores"
        return {
            "title": title,
            "header": header,
            "rows": rows,
            "labels": 1,
            "marked": -1,
            "note": "",
        }
    header, rows = comparison.comparison_rows(result)
    return {
        "title": comparison.comparison_title(result),
        "header": header,
        "rows": rows,
        "labels": 2,
        "marked": result.recommended,
        "note": comparison.LEGEND,
    }


def _sizes(path: Curve, how: SaveCommand) -> list[dict[str, Any]]:
    return [
        {
            "leaves": leaves,
            "label": leaf_count(leaves),
            "alpha": f"{alpha:.15g}",
            "errors": [pruned_branches.figure(errors[at]) for errors in path.errors.values()],
            "command": how.command(alpha, leaves),
        }
        for at, (alpha, leaves) in enumerate(zip(path.alphas, path.leaves.tolist(), strict=True))
    ]


def _own(run: Run, grown: Excerpt, path: Curve) -> dict[str, Any]:
    """Describe the run's tree, with its own cards, as raising and shrinking change nodes."""
    tree = run.tree
    nearest = int(np.argmin(abs(path.leaves - tree.n_leaves)))
    cut = run.original.collapse(path.first_sizes() > nearest, "ccp")
    on_path = np.array_equal(cut.nodes.ids, tree.nodes.ids) and np.allclose(
        cut.outcome.outputs, tree.outcome.outputs, rtol=1e-12, atol=0
    )
    errors = {name: values[nearest] for name, values in path.errors.items() if on_path}
    errors |= path.own_errors
    own: dict[str, Any] = {
        "label": leaf_count(tree.n_leaves),
        "nearest": nearest,
        "onPath": on_path,
        "errors": [
            pruned_branches.figure(errors[name]) if name in errors else "" for name in path.errors
        ],
    }
    if run.verdicts:
        pruned = html.held(branch(tree), tree.nodes.weight)
        shown = np.append(tree.nodes.ids[pruned.indices], run.original.nodes.ids[grown.indices])
        own |= {
            "cards": html.cards(pruned, beside=grown),
            "lost": pruned_branches.lost_branches(grown, pruned),
            "reasons": pruned_branches.reasons(run, shown),
        }
    return own
