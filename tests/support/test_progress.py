"""What long work reports."""

from contextlib import contextmanager
from itertools import count

import pandas as pd
import pytest
from builders import written

from treeprune.cli import session
from treeprune.reading import table
from treeprune.support import progress


@pytest.fixture
def reported():
    """Each task's description and total, and then the amounts that it advanced by."""
    found = []

    @contextmanager
    def watch(description, total):
        found.append((description, total))
        yield found.append

    token = progress.watcher.set(watch)
    yield found
    progress.watcher.reset(token)


def test_a_task_within_a_step_fills_in_that_steps_length(reported):
    for name in progress.steps("All", ["short", "long"], [1, 8]):
        if name == "long":
            with progress.task("Part", 100) as advance:
                advance(25)
                with progress.task("Hidden", 1) as hidden:
                    hidden(1)
                advance(50)
    assert reported == [("All", 9), 1, 2, 4, 2]


def test_a_log_gives_the_time_left(cli, monkeypatch):
    frame = pd.DataFrame({"x": range(400), "y": [0, 0, 1, 1] * 100})
    cli("grow -t y --max-depth 2 -o tree.json", written(frame))
    monkeypatch.setattr(table, "_CHUNK_CELLS", 200)
    clock = count(step=30)
    monkeypatch.setattr(session, "monotonic", lambda: next(clock))
    lines = cli("predict tree.json --data data.csv").stderr.splitlines()
    # The clock is read twice for a line, so each quarter takes a minute.
    assert lines[:2] == ["Reading: 25%, about 0:03:00 left", "Reading: 50%, about 0:02:00 left"]
