"""What `fit` prints: its figures, its tree if that is small, and the price of readability."""

from collections.abc import Iterator
from shutil import get_terminal_size

from rich.console import RenderableType
from rich.text import Text

from treeprune.outcomes.scores import FIGURES
from treeprune.render.terminal.outline import outline
from treeprune.render.terminal.pruning import figure_texts, pruning_sections
from treeprune.render.terminal.stability import stability_section
from treeprune.render.terminal.style import section, table
from treeprune.support.advice import option
from treeprune.support.figures import number
from treeprune.tree.model import Model
from treeprune.workflows.fit import Fitted

_PRINTED_LEAVES = 20


def fit_sections(fitted: Fitted) -> Iterator[RenderableType]:
    yield from pruning_sections(fitted.run, explain=False)
    yield from small_tree(fitted.run.tree)
    if len(fitted.sizes) > 1:
        yield _sizes(fitted)
    if fitted.stability and fitted.stability.folds > 1:
        yield stability_section(fitted.stability, fitted.run.tree)


def small_tree(tree: Model) -> Iterator[RenderableType]:
    """Print the tree, if it fits a screen."""
    if 1 < tree.n_leaves <= _PRINTED_LEAVES:
        width = get_terminal_size().columns
        lines = outline(tree, None, tree.depth, width, with_importances=False)
        yield Text("\n".join([*lines, ""]), no_wrap=True, overflow="ignore")


def _sizes(fitted: Fitted) -> RenderableType:
    run, own = fitted.run, fitted.run.tree.n_leaves
    names = ["auc", "log_loss"] if run.shows_risk else run.tree.outcome.figures[:1]
    marks = {own: "◀ this tree"}
    rows = [
        [number(leaves), *figure_texts(score, names).values(), marks.get(leaves, "")]
        for leaves, score in fitted.sizes.items()
    ]
    note = f"{option('max_leaves', 'N')} asks for another size."
    if fitted.teacher:
        rows.append(["teacher", *figure_texts(fitted.teacher, names).values(), ""])
        note += " The teacher is the ensemble that the tree imitates, scored on out-of-bag rows."
    header = ["leaves", *(FIGURES[name].name for name in names), ""]
    return section(
        f"Other sizes, {'cross-validated' if run.cross_validated else 'on the test rows'}",
        table(header, rows, labels=0, marked=list(fitted.sizes).index(own)),
        note=note,
    )
