"""treeprune from Python. Each call takes the settings of its command, and frames or paths."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from treeprune.data.dataset import Dataset
from treeprune.data.detaching import detached
from treeprune.data.parts import Part
from treeprune.errors import InputError
from treeprune.export import formats
from treeprune.outcomes.base import Predictions
from treeprune.pruning.verdict import Verdict
from treeprune.render.json.changes import diff_object
from treeprune.render.json.results import splits_object
from treeprune.render.terminal.outline import outline
from treeprune.settings.commands import COMMANDS, settings_of
from treeprune.settings.config import make_settings
from treeprune.settings.formats import FORMATS
from treeprune.settings.run import Settings
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints, joined
from treeprune.support.files import check_outputs, write_file
from treeprune.support.text import listing
from treeprune.tree import file, scores
from treeprune.tree.history import Step
from treeprune.tree.importance import importances
from treeprune.tree.model import Model
from treeprune.tree.scores import Summary
from treeprune.workflows import compare as comparing
from treeprune.workflows import diff as diffing
from treeprune.workflows import edit as editing
from treeprune.workflows import evaluate as evaluating
from treeprune.workflows import fit as fitting
from treeprune.workflows import grow as growing
from treeprune.workflows import predict as predicting
from treeprune.workflows import prune as pruning
from treeprune.workflows import refit as refitting
from treeprune.workflows import scikit
from treeprune.workflows.decision import decided
from treeprune.workflows.parts import given_data, read_for
from treeprune.workflows.runs import Run
from treeprune.workflows.segments import segments
from treeprune.workflows.splits import splits
from treeprune.workflows.training import TrainingTable

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = pd.DataFrame | FilePath


def _takes(command: str, *without: str) -> list[str]:
    """List a command's settings, but for those that shape files and tables."""
    left_out = {*COMMANDS[command]["Output"], *without}
    return [name for name in settings_of(command) if name not in left_out]


# These calls return a tree and no scores, so they have no use for what only scores it.
_GROW, _PRUNE, _FIT = (
    _takes("grow", "test"),
    _takes("prune", "test"),
    _takes("fit", "test", "folds"),
)
_COMPARE, _APPLY = _takes("compare"), _takes("predict", "data")
_EDIT = [*_takes("edit", "test"), "edits"]


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Model):
    """An immutable decision tree, as `grow`, `prune`, `fit` and `load` return it."""

    # The rows that it grew from, for pruning later. They are never saved.
    _rows: Mapping[Part, Dataset] = field(default_factory=dict)
    # What the methods that made it decided, by method.
    _verdicts: Sequence[tuple[Step, Verdict]] = ()

    @classmethod
    def of(
        cls, model: Model, rows: Mapping[Part, Dataset] | None = None,
        verdicts: Sequence[tuple[Step, Verdict]] = (),
    ) -> Self:  # fmt: skip
        parts = model.schema, model.nodes, model.recipe, model.training, model.steps
        return cls(*parts, model.edits, model.fixed, rows or {}, verdicts)

    @property
    def classes(self) -> NDArray[Any]:
        """In the order of `predict_proba`. Numbers or booleans, if they are all written as such."""
        return self.outcome.typed(np.arange(self.schema.n_classes))

    def predict(self, data: Data, **settings: object) -> NDArray[Any]:
        """Predict each row's class or value. Columns are matched by name."""
        batches = self._predictions("predict", data, settings)
        return self.outcome.typed(joined([made.values for made in batches]))

    def predict_proba(self, data: Data, **settings: object) -> Floats:
        """Predict each row's probability of each of the `classes`."""
        if not self.schema.n_classes:
            raise InputError(f"A {self.task} tree has no class probabilities. Use predict.")
        batches = self._predictions("predict_proba", data, settings)
        return joined([made.probabilities for made in batches])

    def predict_columns(self, data: Data, **settings: object) -> pd.DataFrame:
        """Tabulate what `treeprune predict` writes, such as rates, or survival `at` some times."""
        return predicting.as_frame(
            self, _settings("predict_columns", [*_APPLY, "at"], settings, data=data)
        )

    def apply(self, data: Data, **settings: object) -> Ints:
        """Find the id of each row's leaf or, for a blended row, of the split that shares it."""
        batches = self._predictions("apply", data, settings)
        return self.nodes.ids[joined([made.reached for made in batches])]

    def score(self, data: Data, **settings: object) -> float:
        """Give the accuracy, R², D² or concordance on all the rows; NaN if it is undefined."""
        with _call("score", _APPLY, settings, data=data) as checked:
            rows = read_for(self, given_data(checked), checked.reading)
            headline = scores.score(self, rows.with_target(counted_class_weights=())).headline
        return np.nan if headline is None else headline

    def segments(self, data: Data | None = None, **settings: object) -> pd.DataFrame:
        """Tabulate the leaves on training rows, beside any in `data`. The riskiest come first."""
        with _call("segments", [*_APPLY, "positive"], settings, data=data) as checked:
            tree = self.with_target(
                **decided(self.schema.target, self.nodes.stats[0], checked.decision)
            )
            parts = (
                {} if data is None else evaluating.evaluate([("the tree", tree)], checked)[0].parts
            )
            return pd.DataFrame(segments(tree, parts).columns())

    def importances(self) -> pd.DataFrame:
        """Tabulate each column's share of the fall in impurity, and its number of splits."""
        return pd.DataFrame(
            map(vars, importances(self)), columns=["column", "importance", "splits"]
        )

    def candidate_splits(self, node: int | None = None, **settings: object) -> pd.DataFrame:
        """Tabulate each column's best split at a node, as `treeprune splits` does."""
        with _call("candidate_splits", settings_of("splits"), settings, node=node) as checked:
            return pd.DataFrame(splits_object(splits(self, checked, self._rows))["candidates"])

    def decisions(self) -> pd.DataFrame:
        """Tabulate what the call that pruned this tree decided at each node, with the figures."""
        if self.steps and not self._verdicts:
            raise InputError("A saved tree keeps no decisions. Prune its original again.")
        records = [
            {"method": step.method, "node": decision.node, "action": decision.action}
            | decision.figures
            for step, verdict in self._verdicts
            for decision in verdict.decisions()
        ]
        return (
            pd.DataFrame(records) if records else pd.DataFrame(columns=["method", "node", "action"])
        )

    def save(self, path: FilePath) -> None:
        file.save(self, self._output(path))

    def export(
        self, to: str | None = None, path: FilePath | None = None, **settings: object
    ) -> str | bytes:
        """Export the tree, by default in the format of the path's suffix. Only PNG is bytes."""
        output = None if path is None else self._output(path)
        to = make_settings(to=to).to or formats.format_of(output)
        checked = _settings(f"export to {to}", [*FORMATS[to].options, "at"], settings)
        content = formats.export(self, to, checked)
        if output:
            write_file(output, content)
        return content

    def __str__(self) -> str:
        return "\n".join(outline(self, None, None, shutil.get_terminal_size().columns))

    def _repr_svg_(self) -> str:
        return str(self.export("svg"))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the tree file's content, which outlives changes to the code, and no rows."""
        return _unpickled, (b"".join(file.encoded(self)).decode(),)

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
    return grown(_settings("grow", _GROW, settings, data=data, target=target))


def grown(settings: Settings, table: TrainingTable | None = None) -> Tree:
    """Grow a tree from settings that are already checked."""
    with threads.limited_to(settings.jobs):
        return _detached([growing.grow(settings, table)])[0]


def prune(tree: Tree, method: str | Sequence[str] | None = None, **settings: object) -> Tree:
    """Prune a copy of the tree. The default method is ccp."""
    with _call("prune", _PRUNE, settings, method=method) as checked:
        rows = _as_tree(tree)._rows
        run = pruning.prune(tree, checked, rows)
        return Tree.of(run.tree, rows, run.steps)


def fit(data: Data, target: str | None = None, **settings: object) -> Tree:
    """Find the best readable tree."""
    with _call("fit", _FIT, settings, data=data, target=target) as checked:
        if checked.estimate and "estimate" in checked.explicit:
            raise InputError(
                "fit returns only the tree. For an estimate, use compare(methods='fit')."
            )
        return _detached([fitting.fit(structs.replace(checked, estimate=False)).run])[0]


def edit(tree: Tree, node: int | None = None, split: str | None = None, **settings: object) -> Tree:
    """Set a node's split in a copy of the tree, `regrow` or `round` it, or make some `edits`."""
    with _call("edit", _EDIT, settings, node=node, split=split) as checked:
        rows = _as_tree(tree)._rows
        return Tree.of(editing.edit(tree, checked, rows).tree, rows)


def refit(tree: Tree, data: Data, **settings: object) -> Tree:
    """Keep the tree's splits, and take counts and predictions from these rows."""
    with _call("refit", _APPLY, settings, data=data) as checked:
        result = refitting.refit(_as_tree(tree), checked)
        is_file = isinstance(checked.tables.data, Path)  # which may be larger than memory
        rows = result.data if is_file else detached(result.data, {})
        return Tree.of(result.tree, {Part.TRAIN: rows})


def diff(old: Tree, new: Tree, data: Data | None = None, **settings: object) -> dict[str, Any]:
    """List the `splits` and `predictions` that differ and, under `data`, the rows affected."""
    with _call("diff", _APPLY, settings, data=data) as checked:
        return diff_object(diffing.diff(_as_tree(old), _as_tree(new), checked))


def from_sklearn(model: Any, X: Any, y: Any) -> Tree:
    """Convert a fitted scikit-learn tree, given the rows that it was fitted on."""
    tree, rows = scikit.from_sklearn(model, X, y)
    return Tree.of(tree, {Part.TRAIN: rows})


def load(path: FilePath) -> Tree:
    source = make_settings(tree=path).tree
    if source is None:
        raise InputError("Name the tree file to load.")
    return Tree.of(file.load(source))


def evaluate(tree: Tree, data: Data, **settings: object) -> Summary:
    """Score a tree. New rows are "test", and its own table is scored part by part."""
    with _call("evaluate", [*_APPLY, "positive"], settings, data=data) as checked:
        return evaluating.evaluate([("the tree", _as_tree(tree))], checked)[0].summary


def compare(data: Data, target: str | None = None, **settings: object) -> pd.DataFrame:
    """Compare methods. Each has a row with its size, its held-out scores and its `tree`."""
    with _call("compare", _COMPARE, settings, data=data, target=target) as checked:
        result = comparing.compare(checked)
        table = pd.DataFrame(result.records())
    table = table.astype({name: float for name in table if table[name].isna().all()})
    return table.assign(tree=np.array(_detached([entry.run for entry in result.entries]), object))


def _unpickled(content: str) -> Tree:
    """Read a pickled tree. Pickles name this function, so it must keep its name and place."""
    return Tree.of(file.decoded(content, "The pickled tree"))


@contextmanager
def _call(
    call: str, takes: Collection[str], given: dict[str, object], **own: object
) -> Iterator[Settings]:
    """Check a call's settings, and keep its work within their limit on threads."""
    settings = _settings(call, takes, given, **own)
    with threads.limited_to(settings.jobs):
        yield settings


def _settings(
    call: str, takes: Collection[str], given: dict[str, object], **own: object
) -> Settings:
    """Check a call's settings. `own` holds its named arguments."""
    for name in given:
        if name not in takes:
            make_settings(**{name: None})  # suggests a name, if this is no setting at all
            raise InputError(
                f"{name} does not apply to {call}, which takes: {listing(takes, 60) or 'none'}."
            )
    return make_settings(**given, **own)


def _as_tree(tree: object) -> Tree:
    if not isinstance(tree, Tree):
        raise InputError(f"Expected a tree, not a {type(tree).__name__}. `load` reads a saved one.")
    return tree


def _detached(runs: list[Run]) -> list[Tree]:
    """Give each tree its own copy of any rows that are still views of the user's frames."""
    copies: dict[int, Floats] = {}
    return [
        Tree.of(
            run.tree,
            {part: detached(rows, copies) for part, rows in run.parts.find_all().items()},
            run.steps,
        )
        for run in runs
    ]
