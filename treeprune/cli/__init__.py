"""The command line. Commands import what they need as they run, so that --help is instant."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

import treeprune
from treeprune import kernels
from treeprune.cli import (
    columns,
    compare,
    diff,
    edit,
    evaluate,
    export,
    fit,
    grow,
    predict,
    prune,
    refit,
    show,
    splits,
)
from treeprune.cli.help import Command, Group
from treeprune.cli.process import ready_streams, stop_on_signals
from treeprune.cli.session import output_failed

app = typer.Typer(
    name="treeprune",
    cls=Group,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    fit.fit,
    grow.grow,
    prune.prune,
    edit.edit,
    refit.refit,
    diff.diff,
    compare.compare,
    evaluate.evaluate,
    predict.predict,
    show.show,
    export.export,
    splits.splits,
    columns.columns,
):
    app.command(cls=Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        engine = "compiled" if kernels.compiled() else "interpreted"
        print(f"treeprune {treeprune.__version__} ({engine} kernels)", flush=True)
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Grow decision trees from CSV files, prune them, and see what pruning did."""


def main() -> None:
    # Each saves start-up time: BLAS threads would only spin, and imports leave no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    ready_streams()
    stop_on_signals()
    try:
        app()
    except OSError as error:  # from --help or --version, which run outside a session
        sys.exit(output_failed(error))
