"""The report of a run: its table, size against error, and the tree at any size."""

from typing import Any

import numpy as np

from treeprune.render import captions
from treeprune.render.excerpt import Excerpt, branch
from treeprune.render.report import chart, html, pruned_branches
from treeprune.render.report.save_command import SaveCommand, save_command
from treeprune.render.templating import fill
from treeprune.render.terminal import comparison, pruning
from treeprune.settings.run import METHODS, Settings
from treeprune.workflows.compare import Comparison
from treeprune.workflows.curve import Curve, Run, curve
from treeprune.workflows.prune import Pruned


def report(result: Pruned | Comparison, settings: Settings) -> str:
    """That of a comparison shows the recommended tree."""
    run = result if isinstance(result, Pruned) else result.entries[result.recommended].product
    path, how = curve(run), save_command(run, settings.output)
    grown = html.held(branch(run.original), path.strength)
    plot = chart.chart(path, run.tree.n_leaves)
    steps = run.tree.steps[len(run.original.steps) :]
    data = {
        "grown": html.cards(grown),
        "sizes": _sizes(path, how),
        "firstSize": path.first_sizes()[grown.indices].tolist(),
        "strength": captions.each(pruned_branches.figure, path.strength[grown.indices]),
        "plot": {"places": plot.places, "heights": [line.heights for line in plot.lines]},
        "own": _own(run, grown, path) | {"place": plot.own_place},
    }
    return fill(
        "report.html",
        **html.surroundings(grown, run.tree),
        data=data,
        table=_table(result),
        own_name="Recommended tree" if isinstance(result, Comparison) else "This run’s tree",
        measure=_measure(run, path),
        plot=plot,
        frame=chart,
        rules=[
            (f"{step.method} ({METHODS[step.method]})", verdict.rule)
            for step, verdict in zip(steps, run.verdicts, strict=True)
        ],
        advice=how.note,
    )


def _table(result: Pruned | Comparison) -> dict[str, Any]:
    if isinstance(result, Pruned):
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


def _measure(run: Run, path: Curve) -> str:
    if not run.tree.classifies:
        return "mean squared error"
    errors = "cost per row" if run.tree.schema.target.costs else "error rate"
    return {"brier": "Brier loss", "log": "log loss"}.get(path.loss, errors)


def _sizes(path: Curve, how: SaveCommand) -> list[dict[str, Any]]:
    return [
        {
            "leaves": leaves,
            "label": captions.leaf_count(leaves),
            "alpha": f"{alpha:.15g}",
            "errors": [pruned_branches.figure(errors[at]) for errors in path.errors.values()],
            "command": how.command(alpha, leaves),
        }
        for at, (alpha, leaves) in enumerate(zip(path.alphas, path.leaves.tolist(), strict=True))
    ]


def _own(run: Run, grown: Excerpt, path: Curve) -> dict[str, Any]:
    """The run's tree has its own cards, as raising moves nodes and shrinking changes them."""
    tree = run.tree
    nearest = int(np.argmin(abs(path.leaves - tree.n_leaves)))
    cut = run.original.collapse(path.first_sizes() > nearest, "ccp")
    on_path = np.array_equal(cut.nodes.ids, tree.nodes.ids) and np.allclose(
        cut.outputs, tree.outputs, rtol=1e-12, atol=0
    )
    errors = {name: values[nearest] for name, values in path.errors.items() if on_path}
    errors |= path.own_errors
    own: dict[str, Any] = {
        "label": captions.leaf_count(tree.n_leaves),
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
