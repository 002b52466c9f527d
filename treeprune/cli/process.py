"""Readies the process: its standard streams, and the signals that ask it to stop."""

import codecs
import io
import os
import signal
import sys
from types import FrameType

_FALLBACK = "treeprune-lookalikes"
# For a stream whose encoding lacks them.
_LOOKALIKES = {
    letter: plain
    for letters, plain in {
        "│": "|", "├": "+", "└": "`", "─━−–—": "-", "█▉▊▋▌": "#", "▍▎▏": " ", "●★": "*", "○": "o",
        "…": "~", "·": ".", "×": "x", "“”": '"', "‘’": "'", "²": "2", "±": "+-",
        "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "←": "<-", "◀": "<",
        "α": "alpha", "λ": "lambda", "χ": "chi", "Σ": "sum",
    }.items()
    for letter in letters
}  # fmt: skip


class Stopped(KeyboardInterrupt):
    """A signal that ends the work as Ctrl-C does, so that temporary files are removed."""

    def __init__(self, number: int) -> None:
        self.number = number


def ready_streams() -> None:
    """Make a closed stream fail as any other does, and let every stream write any text."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            wrong_way = os.open(os.devnull, os.O_WRONLY if mode == "r" else os.O_RDONLY)
            setattr(sys, name, os.fdopen(wrong_way, mode))
    codecs.register_error(_FALLBACK, _lookalike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_FALLBACK)


def stop_on_signals() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup asks for it to be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)


def _stop(number: int, frame: FrameType | None) -> None:
    raise Stopped(number)


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_LOOKALIKES.get(letter) or ascii(letter)[1:-1] for letter in letters), error.end
