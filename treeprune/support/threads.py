"""One pool of threads for the kernels, which release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from treeprune.support.context import assigned

if TYPE_CHECKING:
    from treeprune.support.arrays import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

# Waking a thread costs as much as visiting this many cells.
_LEAST_CELLS = 40_000
# Short tasks keep their data in the cache, and let Ctrl-C through.
_MOST_CELLS = 1_000_000

_CGROUP = Path("/sys/fs/cgroup")
# Where versions 2 and 1 of control groups give the quota and its period.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@cache
def usable_cores() -> int:
    """Count the cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in _QUOTA_FILES:
        try:
            words = " ".join((_CGROUP / file).read_text() for file in files).split()
            quota, period = map(int, words)
        except (OSError, ValueError):  # another version, or "max"
            continue
        if quota > 0:  # version 1 writes no limit as -1
            return min(cores or 1, -(-quota // period))
    return cores or 1


def allowed() -> int:
    """Count the threads that the work at hand may use."""
    return _jobs.get() or usable_cores()


def limited_to(jobs: int | None) -> AbstractContextManager[None]:
    return assigned(_jobs, jobs or _jobs.get())


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Do `work`, which must not call `each`, for every item. Each thread goes in order."""
    jobs = allowed()
    if jobs == 1 or len(items) < 2:
        return [work(item) for item in items]
    waiting, results = deque(enumerate(items)), {}

    def drain() -> None:
        while True:
            try:
                at, item = waiting.popleft()
            except IndexError:
                return
            results[at] = work(item)

    # The caller works too, which saves waking it.
    pool = _pool(jobs - 1, os.getpid())
    helpers = [pool.submit(drain) for _ in range(min(jobs, len(items)) - 1)]
    try:
        drain()
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[at] for at in range(len(items))]


def in_waves(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Do `work` for every item, on one thread each and only as many at once as threads."""
    jobs, context = allowed(), copy_context()
    context.run(_jobs.set, 1)
    for first in range(0, len(items), jobs):
        yield from each(lambda item: context.copy().run(work, item), items[first : first + jobs])


def in_blocks(work: Callable[[int, int], Result], count: int, cells: int) -> list[Result]:
    """Do `work(start, stop)` over blocks of range(count), which together visit `cells` cells."""
    if (blocks := min(blocks_for(cells), count)) <= 1:
        return [work(0, count)]
    bounds = [count * block // blocks for block in range(blocks + 1)]
    return each(lambda block: work(*block), list(pairwise(bounds)))


def in_runs(work: Callable[[int, int], Result], starts: "Ints") -> list[Result]:
    """Do `work(first, stop)` over even blocks of the runs that begin at `starts`."""
    if (blocks := blocks_for(2 * int(starts[-1]))) == 1:
        return [work(0, len(starts) - 1)]
    middles = starts.searchsorted([starts[-1] * block // blocks for block in range(1, blocks)])
    bounds = sorted({0, *middles.tolist(), len(starts) - 1})
    return each(lambda block: work(*block), list(pairwise(bounds)))


def blocks_for(cells: int, most: int = _MOST_CELLS) -> int:
    """Count the blocks of at most `most` cells: as many for each thread that is worth it."""
    jobs = min(allowed(), max(cells // _LEAST_CELLS, 1))
    return jobs * max(-(-cells // (most * jobs)), 1)


@cache
def _pool(jobs: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(jobs)
