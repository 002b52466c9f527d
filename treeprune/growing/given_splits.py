"""Completes a split that a person asks for: its best cut, and where gaps and new levels go."""

import numpy as np

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError
from treeprune.growing.candidates import candidates
from treeprune.growing.presorted import Sample
from treeprune.growing.regrowth import unseen_as_gaps
from treeprune.support.advice import option
from treeprune.support.arrays import Floats, Mask
from treeprune.support.text import listing
from treeprune.tree.builder import counted, stump
from treeprune.tree.conditions import Condition
from treeprune.tree.model import Model
from treeprune.tree.nodes import ANY_VALUE, SHARED, Nodes
from treeprune.tree.questions import Question
from treeprune.tree.splits import Split
from treeprune.tree.thresholds import readable


def given_split(tree: Model, question: Question, rows: Dataset) -> tuple[Split, Nodes]:
    """Make the split for a node that holds these rows, and its stump."""
    values = rows.values[question.column]
    n_values = len(np.unique(values[~np.isnan(values)]))
    if question.is_open:
        options = [_best_cut(tree, question.column, rows)]
    else:
        options = _stated(tree, question, values)
    stumps = [counted(tree, stump(split, n_values), rows) for split in options]
    usable = [own for own in stumps if np.count_nonzero(own.nodes.weight[1:]) > 1]
    if not usable:
        raise InputError(_empty_branch(options[0], stumps[0].nodes.weight[1:] == 0, values))
    best = max(usable, key=lambda own: float(own.gains()[0]))
    split = (readable(best, rows) if question.is_open else best).splits()[0]
    _check_order(split, best.counted.outputs[1:, -1])
    if tree.recipe.missing == "fractional" and question.codes is None:
        unseen = SHARED
    elif question.codes is None:
        unseen = int(np.argmax(best.nodes.weight[1:]))
    else:
        unseen = 1  # a new level is not among those that were named
    split = split._replace(unseen_branch=unseen)
    return split, stump(split, n_values)


def _check_order(split: Split, values: Floats) -> None:
    """Refuse a split that goes against a monotone column, given the values of its sides."""
    column = split.column
    if not column.direction or split.threshold == ANY_VALUE:
        return
    if split.codes and max(split.codes[0]) > min(split.codes[1]):
        raise InputError(
            f"{column.name} is monotone, so name its lowest levels, up to the cut. Their order "
            f"is {listing(column.levels, 12)}."
        )
    if column.direction * (values[1] - values[0]) < 0:
        raise InputError(
            f"{column.name} is monotone, and the rows go the other way at this cut. Choose "
            "another, or name the column alone to take its best."
        )


def _best_cut(tree: Model, at: int, rows: Dataset) -> Split:
    column = tree.schema.columns[at]
    alone = unseen_as_gaps(rows.with_one_column(at))
    split = candidates(alone, tree.recipe, Sample.of(alone))[1][0].split
    if split is None:
        raise InputError(
            f"{column.name} offers no cut there under the tree's settings. State one in "
            f"{option('split')}, or choose another column: `treeprune splits` lists them."
        )
    return split._replace(column_index=at)


def _stated(tree: Model, question: Question, values: Floats) -> list[Split]:
    """List the splits that fit the question: two, if the rows must decide where gaps go."""
    column = tree.schema.columns[question.column]
    codes: tuple[tuple[int, ...], ...] = ()
    if question.codes is not None:
        every = np.arange(column.n_codes)
        present = every if column.ordered else np.intersect1d(every, values).astype(int)
        codes = question.codes, tuple(np.setdiff1d(present, question.codes).tolist())
    split = Split(column, question.column, question.threshold, codes, range(1, 3), 1, 1, False)
    if question.gap is not None:
        gaps = [question.gap]
    elif column.fill is not None:
        gaps = [int(not _goes_first(question, np.array([column.fill]))[0])]
    elif tree.recipe.missing == "fractional":
        gaps = [SHARED]
    elif not np.isnan(values).any():
        return [split]
    else:
        first = _goes_first(question, values[~np.isnan(values)])
        # Gaps must not fill a branch that no value takes, and so hide a mistaken bound.
        gaps = [0] if first.all() else [0, 1] if first.any() else [1]
    return [split._replace(gap_branch=gap, saw_gaps=True) for gap in gaps]


def _goes_first(question: Question, values: Floats) -> Mask:
    if question.threshold is not None:
        return values <= question.threshold
    return np.isin(values, question.codes or ())


def _empty_branch(split: Split, is_empty: Mask, values: Floats) -> str:
    column, known = split.column, np.unique(values[~np.isnan(values)])
    if not len(known):
        there = f"{column.name} is always missing"
    elif column.kind == "category":
        names = [column.levels[int(code)] for code in known if 0 <= code < len(column.levels)]
        there = f"{column.name} has {listing(names) or 'only rare levels'}"
    else:
        low, high = map(column.text_of, known[[0, -1]].tolist())
        there = f"{column.name} runs from {low} to {high}"
    # Where only gaps could take a branch, they are what it lacks.
    sides = split._replace(saw_gaps=split.threshold == ANY_VALUE)
    branch = Condition.seen_on(sides, int(np.argmax(is_empty)))
    which = "the other branch" if not (branch.codes or branch.unseen) else branch.rule()
    return f"No training row would take {which}. There, {there}. Choose another split."
