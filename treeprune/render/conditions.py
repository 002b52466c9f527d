"""A split's branches in the data's own words."""

from treeprune.data.dates import format_value
from treeprune.errors import listing
from treeprune.tree.nodes import ANY_VALUE
from treeprune.tree.view import Split


def branch_texts(split: Split, most: int = 8) -> list[str]:
    """What follows the column's name on each branch, such as "≤ 2.5 or missing".

    At most `most` categories are named on a branch.
    """
    column = split.column
    if split.threshold == ANY_VALUE:
        return ["is known", "is missing"]
    if split.threshold is None:
        texts = [_among(split, codes, most) for codes in split.codes]
    else:
        shown = format_value(column, split.threshold)
        texts = [f"≤ {shown}", f"> {shown}"]
    if split.saw_gaps and (gaps := split.gap_branch) is not None:
        texts[gaps] = f"{texts[gaps]} or missing" if texts[gaps] else "is missing"
    return texts


def _among(split: Split, codes: tuple[int, ...], most: int) -> str:
    column = split.column
    names = [column.levels[code] for code in codes if code < len(column.levels)]
    if len(names) < len(codes):
        names.insert(min(most - 1, len(names)), f"({len(column.pooled):,} rare levels)")
    if len(names) > 1:
        return f"in {{{listing(names, most)}}}"
    return f"= {names[0]}" if names else ""
