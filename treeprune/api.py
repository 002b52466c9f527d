"""treeprune from Python. Each call takes the settings of its command, and frames or paths."""

import io
import os
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from treeprune.data.dataset import Dataset
from treeprune.errors import InputError, listing
from treeprune.export import formats
from treeprune.reading.numbers import number_text
from treeprune.render.terminal.comparison import comparison_csv
from treeprune.render.terminal.outline import outline
from treeprune.settings.commands import COMMANDS, settings_of
from treeprune.settings.config import make_settings
from treeprune.settings.run import METHODS, Settings, annotations, names_in
from treeprune.support.arrays import Floats, Ints
from treeprune.support.files import check_outputs, write_file
from treeprune.tree import file
from treeprune.tree.model import Model
from treeprune.tree.routing import Predictions
from treeprune.tree.scores import Scorer, Summary
from treeprune.workflows import compare as comparing
from treeprune.workflows import evaluate as evaluating
from treeprune.workflows import fit as fitting
from treeprune.workflows import grow as growing
from treeprune.workflows import predict as predicting
from treeprune.workflows import prune as pruning
from treeprune.workflows.parts import read_for

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = pd.DataFrame | FilePath


def _takes(command: str, *without: str) -> list[str]:
    """A call takes the settings of its command, but for those that shape files and tables."""
    left_out = {*COMMANDS[command]["Output"], *without}
    return [name for name in settings_of(command) if name not in left_out]


# These calls return a tree and no scores, so they have no use for what only scores it.
_GROW, _PRUNE, _FIT = (
    _takes("grow", "test"),
    _takes("prune", "test"),
    _takes("fit", "test", "folds"),
)
_COMPARE, _APPLY = _takes("compare"), _takes("predict", "data")


class Tree(Model):
    """An immutable decision tree, as `grow`, `prune`, `fit` and `load` return it."""

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(*(getattr(model, field.name) for field in fields(Model)))

    @property
    def classes(self) -> NDArray[Any]:
        """In the order of `predict_proba`. Numbers or booleans, if they are all written as such."""
        names = self.schema.target.classes
        if names and set(names) <= {"False", "True"}:
            return np.array([name == "True" for name in names])
        try:
            if all(re.fullmatch(r"0|-?[1-9][0-9]*", name) for name in names):
                return np.array([int(name) for name in names], np.int64)
            numbers = np.array([float(name) for name in names])
        except (ValueError, OverflowError):
            return np.array(names, object)
        is_plain = np.isfinite(numbers).all() and tuple(map(number_text, numbers)) == names
        return numbers if is_plain else np.array(names, object)

    def predict(self, data: Data, **settings: object) -> NDArray[Any]:
        """Each row's class or value. Columns are matched by name."""
        batches = self._predictions("predict", data, settings)
        if not self.classifies:
            return _joined([made.values for made in batches])
        return self.classes[_joined([made.labels for made in batches])]

    def predict_proba(self, data: Data, **settings: object) -> Floats:
        """Rows by `classes`."""
        if not self.classifies:
            raise InputError("A regression tree has no class probabilities. Use predict.")
        batches = self._predictions("predict_proba", data, settings)
        return _joined([made.probabilities for made in batches])

    def apply(self, data: Data, **settings: object) -> Ints:
        """The id of each row's leaf or, if the row is blended, of the split that shares it out."""
        batches = self._predictions("apply", data, settings)
        return self.nodes.ids[_joined([made.reached for made in batches])]

    def score(self, data: Data, **settings: object) -> float:
        """Accuracy or R² on all the rows; NaN if it is undefined. `evaluate` says more."""
        checked = _settings("score", _APPLY, settings, data=data)
        rows = read_for(self, evaluating.given_data(checked), checked)
        headline = Scorer.of(self, rows).score().headline
        return np.nan if headline is None else headline

    def save(self, path: FilePath) -> None:
        file.save(self, self._output(path))

    def export(
        self, to: str | None = None, path: FilePath | None = None, **settings: object
    ) -> str | bytes:
        """The tree in a format, which defaults to that of the path's suffix. Only PNG is bytes."""
        output = None if path is None else self._output(path)
        to = make_settings(to=to).to or formats.format_of(output)
        checked = _settings(f"export to {to}", formats.FORMATS[to].takes, settings)
        content = formats.export(self, to, checked)
        if output:
            write_file(output, content)
        return content

    def __str__(self) -> str:
        return "\n".join(outline(self, None, None, shutil.get_terminal_size().columns))

    def _repr_svg_(self) -> str:
        return str(self.export("svg"))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle never carries the training rows."""
        return type(self), (self.schema, self.nodes, self.recipe, self.training, self.steps)

    def _predictions(
        self, call: str, data: Data, given: dict[str, object]
    ) -> Iterator[Predictions]:
        batches = predicting.predict(self, _settings(call, _APPLY, given, data=data))
        return (batch.predictions for batch in batches)

    def _output(self, path: FilePath) -> Path:
        output = make_settings(output=path).output
        if output is None:
            raise InputError("Name the file to write.")
        check_outputs([output], self.training.tables if self.training else [])
        return output


def grow(data: Data, target: str | None = None, **settings: object) -> Tree:
    """Grow a tree. It is the full tree unless you stop it early, or name methods in `prune`."""
    checked = _settings("grow", _GROW, settings, data=data, target=target)
    _refuse_idle(settings, pruning.within_budget(checked.prune, checked))
    if settings.get("favor") is not None and checked.algorithm != "distilled":
        raise InputError("favor applies only with algorithm='distilled'.")
    return grown(checked)


def grown(settings: Settings) -> Tree:
    """As `grow`, from settings that are already checked."""
    return _detached([growing.grow(settings, scored=False).tree])[0]


def prune(tree: Tree, method: str | Sequence[str] | None = None, **settings: object) -> Tree:
    """A pruned copy of the tree. The default method is ccp."""
    checked = _settings("prune", _PRUNE, settings, method=method)
    _refuse_idle(settings, pruning.chain_for(checked))
    return Tree.of(pruning.prune(_as_tree(tree), checked, scored=False).tree)


def fit(data: Data, target: str | None = None, **settings: object) -> Tree:
    """The best readable tree."""
    checked = _settings("fit", _FIT, settings, data=data, target=target)
    if settings.get("estimate") is not None and checked.estimate:
        raise InputError("fit returns only the tree. For an estimate, use compare(methods='fit').")
    return _detached([fitting.fit(structs.replace(checked, estimate=False)).tree])[0]


def load(path: FilePath) -> Tree:
    source = make_settings(tree=path).tree
    if source is None:
        raise InputError("Name the tree file to load.")
    return Tree.of(file.load(source))


def evaluate(tree: Tree, data: Data, **settings: object) -> Summary:
    """The tree's size and scores. New rows are "test"; its own table is scored part by part."""
    checked = _settings("evaluate", _APPLY, settings, data=data)
    return evaluating.evaluate([("the tree", _as_tree(tree))], checked)[0].summary


def compare(data: Data, target: str | None = None, **settings: object) -> pd.DataFrame:
    """A row for each method, with its size, its held-out scores and its `tree`."""
    result = comparing.compare(_settings("compare", _COMPARE, settings, data=data, target=target))
    text = io.StringIO(comparison_csv(result))
    table = pd.read_csv(text, dtype={"recommended": bool})
    trees = _detached([entry.product.tree for entry in result.entries])
    return table.assign(tree=np.array(trees, object))


def _settings(
    call: str, takes: Collection[str], given: dict[str, object], **own: object
) -> Settings:
    """`own` holds the call's named arguments."""
    for name in given:
        if name not in takes:
            make_settings(**{name: None})  # suggests a name, if this is no setting at all
            raise InputError(
                f"{name} does not apply to {call}, which takes: {listing(takes, 60) or 'none'}."
            )
    return make_settings(**given, **own)


def _refuse_idle(given: dict[str, object], chain: Sequence[str]) -> None:
    """Refuse the settings of methods that will not run. Each one's help begins by naming them."""
    for name in names_in("Pruning"):
        opening = annotations()[name].__metadata__[-1].description.partition(":")[0]
        readers = [word for word in re.findall(r"\w+", opening) if word in METHODS]
        if given.get(name) is not None and not set(readers) & set(chain):
            raise InputError(f"{name} applies only when pruning by {' or '.join(readers)}.")


def _as_tree(tree: object) -> Model:
    if not isinstance(tree, Model):
        raise InputError(f"Expected a tree, not a {type(tree).__name__}. `load` reads a saved one.")
    return tree


def _detached(models: list[Model]) -> list[Tree]:
    """The trees, with their own copy of any rows that are still views of the user's frames."""
    copies: dict[int, Floats] = {}

    def owned(array: Floats) -> Floats:
        if array.base is not None and id(array) not in copies:
            copies[id(array)] = array.copy("K")
        return copies.get(id(array), array)

    def detached(rows: Dataset) -> Dataset:
        weights = None if rows.row_weights is None else owned(rows.row_weights)
        return Dataset(rows.schema, owned(rows.values), owned(rows.targets), weights)

    return [
        Tree.of(
            replace(m, memory={part: detached(rows) for part, rows in m.memory.items() if rows})
        )
        for m in models
    ]


def _joined(pieces: list[NDArray[Any]]) -> NDArray[Any]:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
