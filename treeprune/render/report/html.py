"""A tree as a web page that folds and zooms.

The words and colours of the nodes are decided here. The page's script lays them out.
"""

from functools import partial
from typing import Any

from treeprune.data.dataset import Dataset
from treeprune.data.parts import Part
from treeprune.render import captions
from treeprune.render.edges import gap_note
from treeprune.render.excerpt import Excerpt, best_first, fold
from treeprune.render.pictures.colours import RAMP, scheme_for
from treeprune.render.pictures.curves import curve_note
from treeprune.render.report import form
from treeprune.render.report.cards import FindTraining, cards, figure_headings, leaf_sentences
from treeprune.render.templating import fill
from treeprune.settings.options import ReadingOptions
from treeprune.settings.run import Tables
from treeprune.support.arrays import Floats
from treeprune.tree.model import Model

# Enough for 6,000 leaves, in a file of a few megabytes.
MOST_NODES = 12_001


def to_html(tree: Model, node: int | None = None, depth: int | None = None) -> str:
    excerpt = held(fold(tree, node, depth), tree.nodes.weight)
    data = tree_data(excerpt, partial(_training_rows, tree), {}) | {"startsOpen": depth is not None}
    sentences = [captions.purpose(tree)]
    if excerpt.indices[0]:
        sentences.append(f"This page shows the branch from node #{excerpt.ids[0]}.")
    return fill("page.html", **surroundings(excerpt, tree), findings=sentences, data=data)


def _training_rows(tree: Model) -> Dataset | None:
    from treeprune.workflows.parts import Parts  # late, as reading needs pandas

    return Parts(tree, Tables(), ReadingOptions(), {}).find(Part.TRAIN)


def held(whole: Excerpt, priority: Floats) -> Excerpt:
    """Take what a page has room for."""
    return best_first(whole, priority, MOST_NODES)


def tree_data(
    excerpt: Excerpt, training: FindTraining, held_out: dict[Part, Dataset]
) -> dict[str, Any]:
    """Gather what the script of every page needs."""
    return {
        "grown": cards(excerpt, training, held_out),
        "headings": figure_headings(excerpt, held_out),
        "leafSentences": leaf_sentences(),
        "decisionRule": form.decision_rule(excerpt),
    }


def surroundings(excerpt: Excerpt, subject: Model, *others: Excerpt) -> dict[str, Any]:
    """Give the heading of a page about `subject`, and the legend, form and notes of excerpts."""
    scheme = scheme_for(excerpt)
    notes = [subject.outcome.note(), curve_note(subject.outcome), gap_note(excerpt)]
    if excerpt.folded.any():
        notes.append(
            f"This page holds {len(excerpt):,} of {excerpt.tree.n_nodes:,} nodes. For a branch "
            "that does not open, export it with --node ID."
        )
    event = subject.outcome.event_name
    fields = {field["column"]: field for own in (*others, excerpt) for field in form.fields(own)}
    return {
        "title": subject.schema.target.name,
        "subtitle": captions.heading(subject),
        "key_title": f"risk of {event}" if event else subject.outcome.predicted_name(),
        "has_classes": subject.schema.n_classes > 0,
        "has_risks": bool(event),
        "legend": scheme.legend(),
        "ramp": RAMP if scheme.is_scale else (),
        "fields": list(fields.values()),
        "notes": list(filter(None, notes)),
    }
