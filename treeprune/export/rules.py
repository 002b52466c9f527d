"""A tree as a list of rules, one for each leaf."""

from collections.abc import Iterator
from functools import cache

from treeprune.errors import counted
from treeprune.render.paths import Paths, as_word
from treeprune.render.terminal.style import number
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.workflows.leaves import training_figures, widest_leaves

_BLENDING = (
    "A row that meets no rule has a gap or an unseen category at some test. It gets a blend of "
    "the rules below that test, each branch by its share of the training rows."
)


def to_rules(tree: Model) -> str:
    return "\n\n".join([_heading(tree), *_rules(tree), *_notes(tree)]) + "\n"


def _heading(tree: Model) -> str:
    return (
        f"{counted(tree.n_leaves, 'rule')} for {as_word(tree.schema.target.name)}, widest first. "
        f"No row meets two. Figures are from training ({number(tree.root.weight)} rows)."
    )


def _rules(tree: Model) -> Iterator[str]:
    nodes, trained = tree.nodes, training_figures(tree)
    tests = {leaf: "\n  and  ".join(texts) for leaf, texts in Paths(tree).of_every_leaf()}
    target, shown = as_word(tree.schema.target.name), cache(number)
    if tree.classifies:
        classes = [as_word(name) for name in tree.schema.target.classes]
        answers = [classes[label] for label in tree.labels.tolist()]
        quality = cache("precision {:.1%}".format)
    else:
        answers = [f"{value:.10g}" for value in tree.outputs[:, 0].tolist()]
        quality = cache(lambda rmse: f"RMSE {number(rmse)}")
    ids, weights, figures = nodes.ids.tolist(), nodes.weight.tolist(), trained.quality.tolist()
    for leaf in widest_leaves(tree):
        weight = weights[leaf]
        support = "no training rows"
        if weight:
            rows = f"{shown(weight)} {'row' if weight == 1 else 'rows'}"
            support = f"coverage {weight / weights[0]:.1%} ({rows}), {quality(figures[leaf])}"
        conditions = tests.pop(leaf) or "always"
        yield f"Leaf {ids[leaf]}: {support}\n  if   {conditions}\n  then {target} = {answers[leaf]}"


def _notes(tree: Model) -> Iterator[str]:
    if (tree.nodes.gap_branch == SHARED).any() or (tree.nodes.fallback == SHARED).any():
        yield _BLENDING
    for column in (tree.schema.columns[at] for at in tree.used_columns):
        if column.pooled:
            names = ", ".join(map(as_word, column.pooled))
            yield f"The rare levels of {as_word(column.name)}: {names}"
