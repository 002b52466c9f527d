"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from treeprune.support.context import assigned

Item = TypeVar("Item")
Advance = Callable[[float], None]
Watcher = Callable[[str, float], AbstractContextManager[Advance]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def task(description: str, total: float) -> Iterator[Advance]:
    """Report progress through the function that is yielded. Tasks within it do not show."""
    if (watch := watcher.get()) is None:
        yield lambda amount: None
        return
    with watch(description, total) as advance, assigned(watcher, None):
        yield advance


def steps(
    description: str, items: Sequence[Item], lengths: Sequence[float] | None = None
) -> Iterator[Item]:
    """Yield each item as a step of one task. Tasks within a step fill in its length."""
    if (watch := watcher.get()) is None:
        yield from items
        return
    lengths = lengths or [1.0] * len(items)
    with watch(description, sum(lengths)) as advance:
        for item, length in zip(items, lengths, strict=True):
            step = _Step(advance, length)
            with assigned(watcher, step.watch):
                yield item
            advance(step.left)


@dataclass
class _Step:
    """Watches the tasks within a step, and scales their progress to what is left of it."""

    advance: Advance
    left: float

    @contextmanager
    def watch(self, description: str, total: float) -> Iterator[Advance]:
        rate = self.left / (total or 1)

        def advance(amount: float) -> None:
            done = min(amount * rate, self.left)
            self.left -= done
            self.advance(done)

        yield advance
