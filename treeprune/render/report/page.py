"""The report of a run: what was found, its tables and charts, and the tree at any size."""

from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.outcomes.measures import Measure
from treeprune.render import captions
from treeprune.render.excerpt import Excerpt, branch
from treeprune.render.report import findings, html, reasons, tables
from treeprune.render.report.cards import PART_NAMES, cards
from treeprune.render.report.chart import size_chart
from treeprune.render.report.pruned_branches import lost_branches
from treeprune.render.report.risks import RiskSection, risk_section
from treeprune.render.report.save_command import SaveCommand, SaveCommands
from treeprune.render.report.standings import Standing, standings
from treeprune.render.report.survival import survival_section
from treeprune.render.templating import fill
from treeprune.settings.run import Settings
from treeprune.support.figures import texts_of
from treeprune.support.text import leaf_count
from treeprune.workflows.compare import Comparison
from treeprune.workflows.curve import UNPRUNED, Curve, curve
from treeprune.workflows.runs import Run


def report(result: Run | Comparison, settings: Settings) -> str:
    """Write the report. That of a comparison shows the recommended tree."""
    run = result if isinstance(result, Run) else result.entries[result.recommended].run
    path, tree = curve(run, settings), run.tree
    parts = (Part.VALIDATION, Part.TEST)
    held_out = {part: rows for part in parts if (rows := run.parts.find(part)) is not None}
    measure, scored = run.original.outcome.measure(path.loss), standings(run, path)
    lead = findings.fairest(scored)
    has_segments = tree.outcome.event_name and tree.n_leaves > 1
    risks = risk_section(tree, held_out) if has_segments else None
    sentences = [captions.purpose(tree), _performance(run, lead, risks)]
    if isinstance(result, Comparison):
        training = run.after.scores[Part.TRAIN]
        wanted = dict.fromkeys([lead.measure, measure])
        measures = [own for own in wanted if own.of_score(training) is not None]
        sentences.append(findings.recommendation(result, measures[-1], settings.pruning.max_leaves))
        table = tables.comparison_table(result, measures)
        # Its folds scored the methods. Within each, a method had the default number.
        sampling = structs.replace(settings.sampling, folds=None)
        settings = structs.replace(settings, sampling=sampling)
    else:
        table = tables.scores_table(run, scored, lead)

    commands = SaveCommands(run, settings)
    own_scores = _scores(path, path.nearest, measure) if path.has_own else {}
    own_scores |= {part: measure.of_loss(loss) for part, loss in path.own_errors.items()}
    own_scores |= {own.part: own.after for own in scored if own.measure == measure}
    plot = size_chart(path, measure, tree.n_leaves, own_scores)
    grown = html.held(branch(run.original), path.strength)
    pruned = grown if tree is run.original else html.held(branch(tree), tree.nodes.weight)
    own = _size(tree.n_leaves, own_scores, measure, commands.own())
    own |= {"nearest": path.nearest, "onPath": path.has_own}
    data = html.tree_data(grown, partial(run.parts.find, Part.TRAIN), held_out) | {
        "sizes": _sizes(run, path, measure, commands),
        "firstSize": path.first_sizes()[grown.indices].tolist(),
        "strength": texts_of(reasons.figure, path.strength[grown.indices]),
        "lines": {line.name: line.points for line in plot.lines},
        "own": own | _pruning(run, grown, pruned, held_out),
    }
    return fill(
        "report.html",
        **html.surroundings(grown, tree, pruned),
        findings=sentences,
        data=data,
        table=table,
        own_name="Recommended tree" if isinstance(result, Comparison) else "This run’s tree",
        measure=measure.name,
        plot=plot,
        risks=risks,
        survival=survival_section(tree),
        part_names=PART_NAMES,
        bars=tables.importance_bars(tree),
    )


def _performance(run: Run, lead: Standing, risks: RiskSection | None) -> str:
    """Say how well the tree does. Segments say it most plainly, if their rows are as fair."""
    sentences = [findings.performance(run, lead), *findings.caveats(run, lead.part)]
    if risks and risks.finding:
        if risks.part is lead.part:
            sentences[0] = risks.finding
        else:
            sentences.append(risks.finding)
    return " ".join(sentences)


def _scores(path: Curve, at: int, measure: Measure) -> dict[Part, float]:
    return {part: measure.of_loss(losses[at]) for part, losses in path.errors.items()}


def _size(
    leaves: int, scores: dict[Part, float], measure: Measure, command: SaveCommand
) -> dict[str, Any]:
    """Describe a tree for the slider's controls."""
    texts = {PART_NAMES[part]: measure.text(value) for part, value in scores.items()}
    return {"label": leaf_count(leaves), "scores": texts, "command": command}


def _sizes(run: Run, path: Curve, measure: Measure, commands: SaveCommands) -> list[dict[str, Any]]:
    """Describe each tree of the path, with the step of pruning that leads to it."""
    sizes = []
    for at, (alpha, leaves) in enumerate(zip(path.alphas, path.leaves.tolist(), strict=True)):
        size = _size(leaves, _scores(path, at, measure), measure, commands.on_path(alpha, leaves))
        if alpha != UNPRUNED:
            settings = {"alpha": alpha, "loss": path.loss}
            size["step"] = reasons.step("ccp", ["strength"], settings, run.original.outcome)
        sizes.append(size)
    return sizes


def _pruning(
    run: Run, grown: Excerpt, pruned: Excerpt, held_out: dict[Part, Dataset]
) -> dict[str, Any]:
    """Describe any pruning. Its tree has its own cards, as raising and shrinking change nodes."""
    if pruned is grown:
        return {}
    return {
        "cards": cards(pruned, partial(run.parts.find, Part.TRAIN), held_out, beside=grown),
        "lost": lost_branches(grown, pruned),
        "steps": reasons.steps(run),
        "decisions": reasons.decisions(run, np.array(pruned.ids + grown.ids)),
    }
