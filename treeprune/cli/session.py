"""A command's surroundings: notices and progress on standard error, and the exit status."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from time import monotonic
from typing import TextIO

import typer

from treeprune.cli.process import Stopped
from treeprune.errors import InputError, notices
from treeprune.support import progress
from treeprune.support.advice import uses_flags
from treeprune.support.context import assigned

GATE_FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
# Work that ends sooner than this shows no progress. A log gets a line at most this often.
_PATIENCE, _LOG_INTERVAL = 0.5, 10.0


def tell(message: str, label: str = "", style: str = "dim") -> None:
    """Print a line on standard error. If nobody reads it, the work still goes on."""
    from treeprune.render.terminal.style import Screen, plain

    text = plain(label, f"bold {style}") + plain(message, "" if label else style)
    try:
        Screen(stderr=True).print(text, soft_wrap=True)
    except OSError:
        _abandon(sys.stderr)


def output_failed(error: OSError) -> int:
    """Say what failed, unless the reader has merely seen enough, and give the exit status."""
    _abandon(sys.stdout)
    if isinstance(error, BrokenPipeError):
        return PIPE_CLOSED
    return _failed(f"{error.filename or 'Output failed'}: {error.strerror}.")


def _failed(message: str) -> int:
    tell(message, "Error: ", "red")
    return BAD_INPUT


def _abandon(stream: TextIO) -> None:
    """Discard a failed stream, which Python would otherwise try again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Notices(logging.Handler):
    """Prints each distinct notice once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) in self._said:
            return
        self._said.add(message)
        if record.levelno >= logging.WARNING:
            tell(message, "Warning: ", "yellow")
        else:
            tell(message)


@contextmanager
def session(quiet: bool) -> Iterator[None]:
    """Show notices and progress while a command runs, and turn its errors into exit statuses."""
    handler, level = _Notices(), notices.level
    notices.addHandler(handler)
    notices.setLevel(logging.WARNING if quiet else logging.INFO)
    bars = ExitStack()  # an error can leave a task open, and its bar must still go
    watcher: progress.Watcher | None = None
    if not quiet:
        watcher = partial(_bar, bars) if sys.stderr.isatty() else _log
    try:
        with assigned(progress.watcher, watcher), assigned(uses_flags, True), bars:
            yield
        sys.stdout.flush()
    except InputError as error:
        raise typer.Exit(_failed(str(error))) from None
    except MemoryError:
        message = "Out of memory. Use fewer rows or columns, or --max-depth."
        raise typer.Exit(_failed(message)) from None
    except KeyboardInterrupt as stop:
        tell("Interrupted.")
        raise typer.Exit(128 + stop.number if isinstance(stop, Stopped) else INTERRUPTED) from None
    except OSError as error:
        raise typer.Exit(output_failed(error)) from None
    finally:
        notices.removeHandler(handler)
        notices.setLevel(level)


@contextmanager
def _bar(bars: ExitStack, description: str, total: float) -> Iterator[progress.Advance]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, start = bar.add_task(description, total=total), monotonic()

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if not bar.live.is_started and monotonic() - start > _PATIENCE:
            stack.callback(bar.stop)  # first, in case Ctrl-C comes as it starts
            bar.start()

    with bars.enter_context(ExitStack()) as stack:
        yield advance


@contextmanager
def _log(description: str, total: float) -> Iterator[progress.Advance]:
    done, start = 0.0, monotonic()
    last = start

    def advance(amount: float) -> None:
        nonlocal done, last
        done += amount
        if done and monotonic() - last > _LOG_INTERVAL:
            last = monotonic()
            left = timedelta(seconds=round((last - start) * max(total / done - 1, 0)))
            tell(f"{description}: {done / total:.0%}, about {left} left")

    yield advance
