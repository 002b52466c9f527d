"""The columns that an export gives for a row, named as `predict` names them."""

from collections.abc import Iterator, Sequence

from treeprune.errors import InputError
from treeprune.support.advice import option, suggestion
from treeprune.tree.model import Model

PREDICTION, LEAF = "prediction", "leaf"


def all_columns(tree: Model) -> list[str]:
    return [PREDICTION, *tree.outcome.output_names(), LEAF]


def chosen_columns(tree: Model, words: Sequence[str]) -> list[str]:
    """List the columns that these words name. `probability` names each class's."""
    names = all_columns(tree)
    stems = {name: name.partition("_")[0] for name in names}
    chosen: list[str] = []
    for word in words:
        found = [name for name in names if word == name or word.lower() == stems[name]]
        if not found:
            advice = suggestion(word, dict.fromkeys(stems.values()))
            raise InputError(f"{option('columns')}: a {tree.task} tree has no {word!r}. {advice}")
        chosen += found
    return list(dict.fromkeys(chosen))


def renamed(kept: list[str], own: list[str]) -> Iterator[str]:
    """Rename kept columns that clash with ours, since scripts look for those by name."""
    reserved = {name.casefold() for name in own}
    taken = reserved | {name.casefold() for name in kept}
    for name in kept:
        if name.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        yield name
