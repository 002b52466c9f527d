"""Reads a training table, and says what defaults shaped its tree."""

from treeprune import kernels
from treeprune.data.dataset import Dataset
from treeprune.data.inference import infer_dataset
from treeprune.data.leaks import suspect_columns
from treeprune.errors import InputError, notices
from treeprune.outcomes import OUTCOMES
from treeprune.reading.expected import Expected
from treeprune.reading.table import read_table
from treeprune.settings.algorithms import ALGORITHMS, Algorithm
from treeprune.settings.run import Settings
from treeprune.support.advice import option
from treeprune.support.text import counted, listing
from treeprune.tree.model import Model
from treeprune.workflows.decision import decided

_SLOW_CELLS = 5000


def read_training(settings: Settings, algorithm: Algorithm | None = None) -> Dataset:
    """Read every labelled row of the table, under a schema that is not yet fitted."""
    if settings.tables.data is None:
        raise InputError("No data was given. Name a CSV file, or set `data` in the config.")
    expected = Expected(target=settings.column_options.target)
    table = read_table(settings.tables.data, settings.reading, expected)
    algorithm = algorithm or ALGORITHMS[settings.growth.algorithm]
    data = infer_dataset(table, settings.column_options, settings.reading, algorithm)
    OUTCOMES[data.schema.task].check_rows(data)
    data = data.with_target(**decided(data.schema.target, data.class_totals, settings.decision))
    if data.values.size > _SLOW_CELLS and not kernels.compiled():
        notices.warning(
            "The kernels are not compiled, so this may take a hundred times as long. Install a "
            "C compiler, and then install treeprune again."
        )
    if suspects := suspect_columns(data):
        which = f"each of {listing(suspects)}" if len(suspects) > 1 else suspects[0]
        notices.warning(
            f"Possible leak: {which} alone predicts {data.schema.target.name} almost "
            f"perfectly. If it is not known at prediction time, leave it out with {option('drop')}."
        )
    return data


def announce(tree: Model) -> None:
    """State the defaults that shaped the tree."""
    assert tree.training is not None
    held, rows = tree.training.holdout, tree.training.fingerprint.rows
    if parts := [f"{count:,} for {part}" for part, count in held.counts().items()]:
        notices.info(
            f"Of {counted(rows, 'row')}, held out {' and '.join(parts)} (seed {held.seed})."
        )
    if pooled := [column.name for column in tree.schema.columns if column.pooled]:
        notices.info(f"Pooled the rare levels of {listing(pooled)} (see {option('min_level')}).")
