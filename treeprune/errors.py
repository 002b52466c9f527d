"""The one error that users see, and the channel for what they should merely know."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

notices = logging.getLogger("treeprune")
_quiet = ContextVar("quiet", default=False)
notices.addFilter(lambda record: not _quiet.get())


class InputError(ValueError):
    """Bad input or usage. The message names the place and the fix."""


@contextmanager
def quiet() -> Iterator[None]:
    """Drop the notices of work that only repeats what the user has been told."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(wrong.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Choose from: {listing(by_folded.values(), 16)}."


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"
