"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Watcher = Callable[[str, float], AbstractContextManager[Advance]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def task(description: str, total: float) -> Iterator[Advance]:
    """Report progress through the function that is yielded. Only the outermost task shows."""
    watch = watcher.get()
    if watch is None:
        yield lambda amount: None
        return
    token = watcher.set(None)
    try:
        with watch(description, total) as advance:
            yield advance
    finally:
        watcher.reset(token)
