"""From a table to training rows: the hold-outs, and a schema fitted on what is left."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from treeprune import kernels
from treeprune.data.dataset import Dataset
from treeprune.data.fingerprint import Fingerprint
from treeprune.data.inference import infer_dataset
from treeprune.data.leaks import suspect_columns
from treeprune.data.preprocessing import fit_schema, recode
from treeprune.data.resampling import VALIDATION_SHARE, Holdout, share_of
from treeprune.data.schema import Schema
from treeprune.errors import InputError, counted, listing, notices
from treeprune.growing.algorithms import grow, recipe_for
from treeprune.growing.candidates import with_cuts
from treeprune.reading.table import read_table
from treeprune.settings.run import Settings, names_in
from treeprune.tree.history import Training
from treeprune.tree.model import Model

_SLOW_CELLS = 5000


def read_training(settings: Settings) -> Dataset:
    """Every labelled row of the table, under a schema that is not yet fitted."""
    if settings.data is None:
        raise InputError("No data was given. Name a CSV file, or set `data` in the config.")
    data = infer_dataset(read_table(settings.data, settings), settings)
    if data.values.size > _SLOW_CELLS and not kernels.compiled():
        notices.warning(
            "The kernels are not compiled, so this may take a hundred times as long. Install a "
            "C compiler, and then install treeprune again."
        )
    if suspects := suspect_columns(data):
        which = "each of " * (len(suspects) > 1) + listing(suspects)
        notices.warning(
            f"Possible leak: {which} alone predicts {data.schema.target.name} almost "
            "perfectly. If it is not known at prediction time, leave it out with --drop."
        )
    return data


def holdout_for(rows: int, settings: Settings, needs_validation: bool = False) -> Holdout:
    for part in ("validation", "test"):
        if getattr(settings, part) is not None and getattr(settings, f"{part}_fraction"):
            raise InputError(f"Give --{part} or --{part}-fraction, not both.")
    test, validation = (
        share_of(rows, f) for f in (settings.test_fraction, settings.validation_fraction)
    )
    if needs_validation and not validation and settings.validation is None:
        validation = share_of(rows - test, VALIDATION_SHARE)
    return Holdout(validation, test, settings.seed if validation or test else 0)


def fitted_schema(train: Dataset, settings: Settings) -> Schema:
    schema = fit_schema(train, settings)
    return with_cuts(recode(train, schema), settings.two_valued) if settings.two_valued else schema


def grow_on(data: Dataset, holdout: Holdout, settings: Settings) -> tuple[Model, Dataset]:
    """The tree that knows its table, and its training rows."""
    rows = holdout.parts(data)["train"]
    schema = fitted_schema(data.take(rows), settings)
    data = recode(data, schema)
    train = data.take(rows)
    tree = grow(train, recipe_for(settings, schema))
    given = ((name, getattr(settings, name)) for name in names_in("Reading"))
    training = Training(
        Fingerprint.of(data),
        holdout,
        path=lasting_path(settings.data),
        validation_path=lasting_path(settings.validation),
        test_path=lasting_path(settings.test),
        reading={name: value for name, value in given if value},
    )
    return replace(tree, training=training, memory={"table": data}), train


def announce(tree: Model) -> None:
    """State the defaults that shaped the tree."""
    assert tree.training is not None
    held, rows = tree.training.holdout, tree.training.fingerprint.rows
    parts = [
        f"{n:,} for {part}" for part, n in structs.asdict(held).items() if n and part != "seed"
    ]
    if parts:
        notices.info(
            f"Of {counted(rows, 'row')}, held out {' and '.join(parts)} (seed {held.seed})."
        )
    if pooled := [column.name for column in tree.schema.columns if column.pooled]:
        notices.info(f"Pooled the rare levels of {listing(pooled)} (see --min-level).")
    if tree.schema.target.weight and tree.root.weight < (rows - held.validation - held.test) / 10:
        notices.warning(
            "The weights average far below 1. Size limits and the count-based methods read them "
            "as numbers of rows, so scale them up if that is not meant."
        )


def lasting_path(source: object) -> str | None:
    """Where a source can be read again, if it is a file."""
    return str(source.resolve()) if isinstance(source, Path) and source.is_file() else None
