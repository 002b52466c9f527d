"""The one error that users see, and the channel for what they should merely know."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

notices = logging.getLogger("treeprune")
_quiet = ContextVar("quiet", default=False)
_as_warnings = ContextVar("as_warnings", default=False)


def _is_logged(record: logging.LogRecord) -> bool:
    if _as_warnings.get() and not _quiet.get() and record.levelno >= logging.WARNING:
        warnings.warn(record.getMessage(), UserWarning, stacklevel=1)
    return not (_quiet.get() or _as_warnings.get())


notices.addFilter(_is_logged)


class InputError(ValueError):
    """Bad input or usage. The message names the place and the fix."""


class Damaged(Exception):
    """A file's content is not a tree that treeprune could have saved."""

    @classmethod
    def unless(cls, condition: object, fault: str) -> None:
        if not condition:
            raise cls(fault)


def quiet() -> AbstractContextManager[None]:
    """Drop the notices of work that only repeats what the user has been told."""
    return _set(_quiet)


def as_warnings() -> AbstractContextManager[None]:
    """Raise warnings as Python's own, and drop lesser notices, which a search would repeat."""
    return _set(_as_warnings)


@contextmanager
def _set(switch: ContextVar[bool]) -> Iterator[None]:
    token = switch.set(True)
    try:
        yield
    finally:
        switch.reset(token)
