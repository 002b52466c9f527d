"""Times of day and durations, as text and as seconds."""

import pytest

from treeprune.data.schema import Column
from treeprune.reading.clock import parse_duration, parse_time


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *((text, 63_000) for text in ("17:30", "17:30:00", "5:30 PM", "5:30p.m.", "17h30")),
        ("9am", 32_400),
        ("12:05 am", 300),
        ("00:00:01.5", 1.5),
        *((text, None) for text in ("9", "9:5", "9:60", "1:2:3", "9 apples", "9a", "noon")),
    ],
)
def test_times(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *((text, 5400) for text in ("1:30:00", "90:00", "1h 30m", "PT1H30M", "1.5 hours")),
        ("1 days 02:00:00", 93_600),
        ("2 days, 0:00:01", 172_801),
        ("-1 days +23:00:00", -3600),
        ("-0:01:00", -60),
        *((text, None) for text in ("90", "p", "pt", "-", "1:2", "h")),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("kind", "seconds", "text"),
    [
        ("time", 32_400, "09:00"),
        ("time", 61_230, "17:00:30"),
        ("duration", 5400, "1:30:00"),
        ("duration", 360_010.25, "100:00:10.25"),
        ("duration", -60, "-0:01:00"),
    ],
)
def test_columns_write_them(kind, seconds, text):
    assert Column("x", kind).text_of(seconds) == text
