"""A tree as a list of rules, one for each leaf."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from treeprune.support.figures import number
from treeprune.support.text import counted
from treeprune.tree.conditions import as_word
from treeprune.tree.model import Model
from treeprune.tree.nodes import SHARED
from treeprune.tree.paths import Paths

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
    nodes, leaves = tree.nodes, tree.nodes.widest_leaves()
    tests = {leaf: "\n  and  ".join(texts) for leaf, texts in Paths(tree).of_every_leaf()}
    target, shown = tree.outcome.predicted_name(as_word), cache(number)
    answers = [
        as_word(answer) if isinstance(answer, str) else f"{answer:.10g}"
        for answer in tree.outcome.named(tree.outcome.decisions)
    ]
    ids, weights = nodes.ids.tolist(), nodes.weight.tolist()
    for leaf, figures in zip(leaves, tree.outcome.rule_figures(np.array(leaves)), strict=True):
        weight = weights[leaf]
        support = "no training rows"
        if weight:
            rows = f"{shown(weight)} {'row' if weight == 1 else 'rows'}"
            support = f"coverage {weight / weights[0]:.1%} ({rows}), {figures}"
        conditions = tests.pop(leaf) or "always"
        yield f"Leaf {ids[leaf]}: {support}\n  if   {conditions}\n  then {target} = {answers[leaf]}"


def _notes(tree: Model) -> Iterator[str]:
    if (target := tree.schema.target).cutoff is not None:
        yield f"A risk of {target.cutoff:g} or more is called {as_word(str(target.positive))}."
    if (tree.nodes.gap_branch == SHARED).any() or (tree.nodes.fallback == SHARED).any():
        yield _BLENDING
    for column in (tree.schema.columns[at] for at in tree.used_columns):
        if column.pooled:
            names = ", ".join(map(as_word, column.pooled))
            yield f"The rare levels of {as_word(column.name)}: {names}"
