"""The one error that users see, and the channel for what they should merely know."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

notices = logging.getLogger("treeprune")
_quiet = ContextVar("quiet", default=False)
notices.addFilter(lambda record: not _quiet.get())


class InputError(ValueError):
    """Bad input or usage. The message names the place and the fix."""


class Damaged(Exception):
    """A file's content is not a tree that treeprune could have saved."""

    @classmethod
    def unless(cls, condition: object, fault: str) -> None:
        if not condition:
            raise cls(fault)


@contextmanager
def quiet() -> Iterator[None]:
    """Drop the notices of work that only repeats what the user has been told."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)
