"""Dates as people write them, held as seconds since 1970."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from treeprune.reading.numbers import number_text
from treeprune.support.arrays import Floats

_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|gmt|(?P<zone>[-+]\d\d(?::?\d\d)?))?)?"
)
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<year>\d{4})[-年](?P<month>\d\d|\d(?=月))月?",
        rf"(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_YEAR}",
        # Whoever writes dots puts the day first. 1.2.10 is more likely a version.
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]+)[.,]?[- /]?{_YEAR}",
        rf"(?P<month>[a-z]+)\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
        r"(?P<month>[a-z]+)\.?[- ](?P<year>\d{4})",
    )
]


def parse_dates(texts: Sequence[str]) -> tuple[Floats, Floats]:
    """Read each text as seconds, day first and month first; NaN where it is no date."""
    day_first = _iso_seconds([text if _ISO.match(text) else None for text in texts])
    month_first = day_first.copy()
    rest = np.flatnonzero(np.isnan(day_first)).tolist()
    if found := {index: readings for index in rest if (readings := iso_readings(texts[index]))}:
        day_first[list(found)] = _iso_seconds([dmy for dmy, _ in found.values()])
        month_first[list(found)] = _iso_seconds([mdy for _, mdy in found.values()])
    return day_first, month_first


def seconds_of(moments: pd.Series) -> Floats:
    """Convert times to seconds since 1970. A time without a zone counts as UTC."""
    microseconds = pd.to_datetime(moments, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.asarray((microseconds - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def date_text(seconds: float) -> str:
    """Write a date, with its time unless that is midnight."""
    try:
        moment = _EPOCH + timedelta(seconds=seconds)
    except (OverflowError, ValueError):  # no calendar reaches it
        return number_text(seconds)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def _iso_seconds(texts: Sequence[str | None]) -> Floats:
    series = pd.Series(np.array(texts, object), dtype=object)
    return seconds_of(pd.to_datetime(series, format="ISO8601", utc=True, errors="coerce"))


def iso_readings(text: str) -> tuple[str, str] | None:
    """Write the text in ISO form, read day first and month first."""
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    if not (match := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    time = f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{parts['zone'] or ''}"

    def iso(day: str, month: str) -> str:
        return f"{year:04}-{_MONTHS.get(month, month):0>2}-{day:0>2}T{time}"

    if "first" in parts:
        return iso(parts["first"], parts["next"]), iso(parts["next"], parts["first"])
    only = iso(parts.get("day", "1"), parts["month"])
    return only, only
