"""A split's branches in the data's own words."""

from collections.abc import Mapping, Sequence

import numpy as np

from treeprune.render.captions import questions
from treeprune.render.excerpt import Excerpt, fold
from treeprune.support.figures import percent
from treeprune.tree.conditions import Condition
from treeprune.tree.nodes import NO_GAPS, SHARED
from treeprune.tree.splits import Split

# The most levels that a branch names, unless more are asked for.
MOST_LEVELS = 8
# The training weight of each code, by the index of its column.
LevelWeights = Mapping[int, Sequence[float]]


def edge_texts(
    excerpt: Excerpt, most: int = MOST_LEVELS, level_weights: LevelWeights | None = None
) -> list[str]:
    """Word the branch into each node, with at `most` so many levels, and any share of the gaps."""
    shares, texts = excerpt.tree.nodes.branch_shares(), [""]
    for split in excerpt.splits().values():
        weights = (level_weights or {}).get(split.column_index, ())
        for branch, child in enumerate(split.children):
            text = Condition.seen_on(split, branch).label(most, weights)
            is_blended = split.saw_gaps and split.gap_branch == SHARED and shares[child] > 0
            texts.append(f"{text} or {percent(shares[child])} of missing" if is_blended else text)
    return texts


def conditions(
    excerpt: Excerpt, most: int = MOST_LEVELS, level_weights: LevelWeights | None = None
) -> list[str]:
    """Word the condition that leads to each node, with its column's name."""
    asked, texts = questions(excerpt), edge_texts(excerpt, most, level_weights)
    pairs = zip(excerpt.parent[1:].tolist(), texts[1:], strict=True)
    return [_way_to_top(excerpt, most), *(f"{asked[parent]} {text}" for parent, text in pairs)]


def candidate_text(split: Split | None) -> str:
    """Word a column's best split by its first branch or, if it has over two, by their number."""
    if split is None:
        return "no split"
    count = len(split.children)
    return Condition.seen_on(split, 0).label(4) if count == 2 else f"{count} branches"


def shortened(text: str, most: int) -> str:
    """Cut a long text in the middle, since a branch's last words say where gaps go."""
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def gap_note(excerpt: Excerpt) -> str:
    """Say where gaps go at the splits whose branches do not say."""
    tree, splits = excerpt.tree, excerpt.indices[excerpt.is_open]
    if not np.any(tree.nodes.gap[splits] == NO_GAPS):
        return ""
    if tree.recipe.missing == "fractional":
        return "Where no branch says so, a gap takes every branch, and the results are blended."
    return "Where no branch says so, a gap takes the branch with the most rows."


def _way_to_top(excerpt: Excerpt, most: int) -> str:
    tree, top = excerpt.tree, int(excerpt.indices[0])
    if top == 0:
        return "all rows"
    family = fold(tree, int(tree.nodes.ids[tree.nodes.parent[top]]), depth=1)
    return f"{questions(family)[0]} {edge_texts(family, most)[top - int(family.indices[1]) + 1]}"
