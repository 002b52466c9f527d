"""A split's branches in the data's own words."""

from math import ulp

import numpy as np

from treeprune.data.schema import Column
from treeprune.errors import counted, listing
from treeprune.reading.dates import format_value
from treeprune.render.captions import percent, questions
from treeprune.render.excerpt import Excerpt, fold
from treeprune.render.terminal.style import visible
from treeprune.tree.nodes import ANY_VALUE, NO_GAPS, SHARED
from treeprune.tree.view import Node, Split

# Rounding to these digits may move a threshold by these ulps, if it is below this size. Midpoints
# of values either side of zero are the noisier: that of -10.1 and 10.2 is 0.04999999999999982.
_NOISE = ((6, 256, 1e6), (15, 2, 1e14))


def branch_texts(split: Split, most: int = 8) -> list[str]:
    """What follows the column's name on each branch, such as "≤ 2.5 or missing".

    At most `most` categories are named on a branch.
    """
    if split.threshold is None:
        texts = [_among(split.column, codes, most) for codes in split.codes]
    else:
        texts = _sides(split.column, split.threshold)
    if split.saw_gaps and (gaps := split.gap_branch) is not None:
        texts[gaps] = _or_missing(texts[gaps])
    return texts


def edge_texts(excerpt: Excerpt, most: int = 8) -> list[str]:
    """The text of the branch into each node, with its share of any blended gaps.

    It reads the arrays, as a view of every split would take seconds in a large tree.
    """
    tree, nodes = excerpt.tree, excerpt.tree.nodes
    splits, texts = excerpt.indices[excerpt.is_open], [""]
    known: dict[tuple[int, int, bytes, bytes], list[str]] = {}
    arrays = splits, nodes.column[splits], nodes.threshold[splits]
    for index, at, threshold in zip(*(array.tolist() for array in arrays), strict=True):
        column = tree.schema.columns[at]
        if column.kind != "category":
            texts += _sides(column, threshold)
            continue
        listed = slice(nodes.code_starts[index], nodes.code_starts[index + 1])
        grouping = nodes.codes[listed].tobytes(), nodes.code_branches[listed].tobytes()
        if (key := (at, int(nodes.n_children[index]), *grouping)) not in known:
            split = Node(tree, index).split
            assert split is not None
            known[key] = [visible(_among(column, codes, most)) for codes in split.codes]
        texts += known[key]
    children = excerpt.indices[1:]
    parents = nodes.parent[children]
    gaps = nodes.gap[parents]
    for at in np.flatnonzero(gaps == children - nodes.first_child[parents]).tolist():
        texts[at + 1] = _or_missing(texts[at + 1])
    blended = np.flatnonzero((gaps == SHARED) & (nodes.weight[children] > 0))
    shares = nodes.weight[children[blended]] / nodes.weight[parents[blended]]
    for at, share in zip(blended.tolist(), shares.tolist(), strict=True):
        texts[at + 1] += f" or {percent(share)} of missing"
    return texts


def conditions(excerpt: Excerpt, most: int = 8) -> list[str]:
    """The condition that leads to each node, with its column's name."""
    asked, texts = questions(excerpt), edge_texts(excerpt, most)
    pairs = zip(excerpt.parent[1:].tolist(), texts[1:], strict=True)
    return [_way_to_top(excerpt, most), *(f"{asked[parent]} {text}" for parent, text in pairs)]


def gap_note(excerpt: Excerpt) -> str:
    """Where gaps go at the splits whose branches do not say."""
    tree, splits = excerpt.tree, excerpt.indices[excerpt.is_open]
    if not np.any(tree.nodes.gap[splits] == NO_GAPS):
        return ""
    if tree.recipe.missing == "fractional":
        return "Where no branch says so, a gap takes every branch, and the results are blended."
    return "Where no branch says so, a gap takes the branch with the most rows."


def threshold_text(column: Column, threshold: float) -> str:
    """Without float noise: 0.3815, where the midpoint came to 0.38150000000000006."""
    for digits, ulps, largest in _NOISE:
        rounded = float(f"{threshold:.{digits}g}")
        if abs(rounded - threshold) <= ulps * ulp(threshold) and abs(threshold) < largest:
            return format_value(column, rounded)
    return format_value(column, threshold)


def _way_to_top(excerpt: Excerpt, most: int) -> str:
    tree, top = excerpt.tree, int(excerpt.indices[0])
    if top == 0:
        return "all rows"
    family = fold(tree, int(tree.nodes.ids[tree.nodes.parent[top]]), depth=1)
    return f"{questions(family)[0]} {edge_texts(family, most)[top - int(family.indices[1]) + 1]}"


def _sides(column: Column, threshold: float) -> list[str]:
    if threshold == ANY_VALUE:
        return ["is known", "is missing"]
    shown = threshold_text(column, threshold)
    return [f"≤ {shown}", f"> {shown}"]


def _or_missing(text: str) -> str:
    return "is missing" if text in ("", "is missing") else f"{text} or missing"


def _among(column: Column, codes: tuple[int, ...], most: int) -> str:
    names = [column.levels[code] for code in codes if code < len(column.levels)]
    if len(codes) > 1:
        names = [f"“{name}”" if "," in name else name for name in names]
    has_pool = len(names) < len(codes)
    if has_pool:
        names.insert(min(most - 1, len(names)), counted(len(column.pooled), "rare level"))
    if len(names) > 1 or has_pool:
        return f"in {{{listing(names, most)}}}"
    return f"= {names[0]}" if names else ""
