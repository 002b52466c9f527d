"""Times of day and durations as people write them, held as seconds."""

import re
import unicodedata

DAY = 86_400

_SECONDS = r"[0-5]\d(?:\.\d+)?"
_TIME_OF_DAY = re.compile(
    rf"(?P<hour>\d+)(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>{_SECONDS}))?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?)?",
    re.ASCII,
)
_STOPWATCH = re.compile(
    r"(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)"
    rf"(?:(?P<hours>\d+):(?=[0-5]\d:))?(?P<minutes>\d+):(?P<seconds>{_SECONDS})",
    re.ASCII,
)
_SPELLED = re.compile(
    r"(?P<sign>-?)p?(?:(?P<days>\d+(?:\.\d+)?) ?(?:d|days?),? ?)?t?"
    r"(?:(?P<hours>\d+(?:\.\d+)?) ?(?:h|hrs?|hours?),? ?)?"
    r"(?:(?P<minutes>\d+(?:\.\d+)?) ?(?:m|mins?|minutes?),? ?)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?) ?(?:s|secs?|seconds?))?(?<=[a-z])(?<![pt])",
    re.ASCII,
)


def parse_time(text: str) -> float | None:
    """Read 17:30, 17:30:00 or 5:30 pm as seconds since midnight. Timetables go on past 24:00."""
    if not (parts := _TIME_OF_DAY.fullmatch(unicodedata.normalize("NFKC", text).lower())):
        return None
    hour = float(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    return hour * 3600 + float(parts["minute"] or 0) * 60 + float(parts["second"] or 0)


def parse_duration(text: str) -> float | None:
    """Read 1:30:00, 90:00, 1h 30m, PT1H30M or 0 days 01:30:00 as seconds."""
    text = unicodedata.normalize("NFKC", text).lower()
    if not (parts := _STOPWATCH.fullmatch(text) or _SPELLED.fullmatch(text)):
        return None
    days, hours, minutes, seconds = (
        float(parts[name] or 0) for name in ("days", "hours", "minutes", "seconds")
    )
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return -total if parts["sign"] else total


def duration_text(seconds: float) -> str:
    """Write a duration as hours, minutes and seconds: 1:30:00."""
    whole_minutes, seconds_left = divmod(round(abs(seconds), 6), 60)
    minutes = int(whole_minutes)
    rest = f"{seconds_left:09.6f}".rstrip("0").removesuffix(".")
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02}:{rest}"


def time_text(seconds: float) -> str:
    """Write a time of day, with its seconds unless they are zero: 09:00."""
    hours, _, rest = duration_text(seconds).partition(":")
    return f"{hours:0>2}:{rest.removesuffix(':00')}"
