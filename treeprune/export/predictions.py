"""Predictions as CSV or JSON, in pieces that are written as they come."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from treeprune.errors import quiet
from treeprune.export.outputs import all_columns, renamed
from treeprune.reading.cells import cell_text
from treeprune.reading.numbers import number_text
from treeprune.settings.run import Settings
from treeprune.support.text import spreadsheet_safe
from treeprune.tree.conditions import as_word
from treeprune.tree.model import Model
from treeprune.tree.paths import Paths
from treeprune.workflows.predict import Batch, figures_of
from treeprune.workflows.survival_times import at_times

# Some spreadsheets split at semicolons and tabs, and would run what follows one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# Lines are joined a few at a time, since one line can be long.
_PIECE_ROWS = 10_000


class _Answer(NamedTuple):
    prediction: str | float
    # The outcome's output columns.
    figures: list[float]
    leaf: int
    rule: str | None


class _Answers:
    """Each row's answer as text. That of a leaf is written once, however many rows reach it."""

    def __init__(self, tree: Model, explain: bool, write: Callable[[_Answer], str]) -> None:
        self._tree, self._write = tree, write
        self._paths = Paths(tree) if explain else None
        self._by_leaf = np.empty(tree.n_nodes, object)
        self._is_written = np.zeros(tree.n_nodes, bool)

    def texts(self, batch: Batch, rows: slice) -> list[str]:
        reached = batch.predictions.reached[rows]
        # With exposures, the rows of one leaf differ.
        is_whole = self._tree.nodes.is_leaf[reached] & (batch.predictions.exposures is None)
        new = np.flatnonzero(is_whole & ~self._is_written[reached])
        leaves, first = np.unique(reached[new], return_index=True)
        self._by_leaf[leaves] = self._written(batch, (rows.start + new[first]).tolist())
        self._is_written[leaves] = True
        texts = self._by_leaf[reached]
        blended = np.flatnonzero(~is_whole)
        texts[blended] = self._written(batch, (rows.start + blended).tolist())
        return texts.tolist()

    def _written(self, batch: Batch, rows: list[int]) -> np.ndarray:
        tree, made = self._tree, batch.predictions
        predictions = tree.outcome.named(made.values[rows])
        figures = figures_of(tree, made, rows)
        leaves = tree.nodes.ids[made.reached[rows]].tolist()
        rules = (self._rule(batch, row) for row in rows)
        answers = map(_Answer, predictions, figures.tolist(), leaves, rules)
        return np.array(list(map(self._write, answers)), object)

    def _rule(self, batch: Batch, row: int) -> str | None:
        if self._paths is None:
            return None
        tree, made = self._tree, batch.predictions
        node = int(made.reached[row])
        if tree.nodes.is_leaf[node]:
            return self._paths.rule(node)
        at = int(tree.nodes.column[node])
        cause = "is missing" if batch.is_gap(tree, at, row) else "has a category unseen here"
        stop = f"{as_word(tree.schema.columns[at].name)} {cause}, so the branches are blended"
        if tree.schema.n_classes:
            label = made.values[row]
            chance = made.outputs[made.entry[row], label]
            stop += f": {as_word(tree.schema.target.classes[label])} with probability {chance:.4g}"
        return " and ".join([*self._paths.conditions(node), stop])


def predictions_csv(tree: Model, batches: Iterable[Batch], settings: Settings) -> Iterator[str]:
    """Write the kept columns, the prediction, the outcome's columns, the leaf and the rule."""
    with quiet():  # predicting gives any warning
        tree = at_times(tree, settings)

    def cell(text: str) -> str:
        if text.isalnum():
            return text
        text = text if settings.raw else spreadsheet_safe(text)
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    def line_end(answer: _Answer) -> str:
        prediction, figures, leaf, rule = answer
        first = cell(prediction) if isinstance(prediction, str) else _figure_text(prediction)
        last = [] if rule is None else [cell(rule)]
        return ",".join([first, *map(_figure_text, figures), str(leaf), *last])

    own = all_columns(tree)
    if settings.explain:
        own.append("rule")
    answers = _Answers(tree, settings.explain, line_end)
    for count, batch in enumerate(batches):
        if count == 0:
            yield ",".join(map(cell, [*renamed(list(batch.kept), own), *own])) + "\n"
        for rows in _pieces(batch):
            kept = (map(cell, _texts(column.iloc[rows])) for column in batch.kept.values())
            lines = map(",".join, zip(*kept, answers.texts(batch, rows), strict=True))
            yield "\n".join(lines) + "\n"


def predictions_json(tree: Model, batches: Iterable[Batch], settings: Settings) -> Iterator[str]:
    """Write one object, with a line for each row."""
    with quiet():
        tree, classes = at_times(tree, settings), tree.schema.target.classes
    names = classes or tree.outcome.output_names()

    def members(answer: _Answer) -> str:
        figures = dict(zip(names, answer.figures, strict=True))
        fields: dict[str, object] = {"prediction": answer.prediction}
        fields |= {"probabilities": figures} if classes else {"probabilities": None} | figures
        fields["leaf"] = answer.leaf
        if answer.rule is not None:
            fields["rule"] = answer.rule
        return _json(fields)[1:-1]

    answers = _Answers(tree, settings.explain, members)
    separator = "\n"
    for count, batch in enumerate(batches):
        if count == 0:
            yield f'{{"task":"{tree.task}","predictions":['
        for rows in _pieces(batch):
            texts = answers.texts(batch, rows)
            if batch.kept:
                cells = (_texts(column.iloc[rows]) for column in batch.kept.values())
                texts = [
                    f'{text},"kept":{_json(dict(zip(batch.kept, kept, strict=True)))}'
                    for text, *kept in zip(texts, *cells, strict=True)
                ]
            yield separator + "{" + "},\n{".join(texts) + "}"
            separator = ",\n"
    yield "\n]}\n"


def _figure_text(value: float) -> str:
    return "" if value != value else number_text(value)


def _pieces(batch: Batch) -> Iterator[slice]:
    starts = range(0, len(batch.predictions.reached), _PIECE_ROWS)
    return (slice(start, start + _PIECE_ROWS) for start in starts)


def _texts(column: pd.Series) -> list[str]:
    return [
        "" if is_gap else value if type(value) is str else cell_text(value)
        for value, is_gap in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
