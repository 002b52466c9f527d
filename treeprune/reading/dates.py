"""Dates as people write them, held as seconds since 1970."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

import numpy as np

from treeprune.reading.numbers import number_text
from treeprune.support.arrays import Floats

# Two-digit years fall in the hundred years from this one, as POSIX has it, unless they straddle it.
FIRST_YEAR = 1969
# More tables hold births in 1950 than plans for 2050.
_LATEST_YEAR = 2049
_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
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


def parse_dates(texts: Sequence[str], first_year: int) -> tuple[Floats, Floats]:
    """Read each text as seconds, day first and month first; NaN where it is no date."""
    readings = np.array([parse_date(text, first_year) for text in texts], np.float64)
    day_first, month_first = readings.reshape(-1, 2).T
    return day_first, month_first


def parse_date(text: str, first_year: int) -> tuple[float | None, float | None]:
    """Read a date as seconds, day first and month first. A time without a zone is in UTC."""
    if text[4:5] == text[7:8] == "-" and (seconds := _iso_seconds(text)) is not None:
        return seconds, seconds
    day_first, month_first = iso_readings(text, first_year) or ("", "")
    return _iso_seconds(day_first), _iso_seconds(month_first)


def first_year_of(texts: Sequence[str]) -> int:
    """Choose the hundred years for two-digit years, so that those of the texts form one run."""
    found = (_parts(text) for text in texts if text[4:5] != "-" or text[2:3] == "-")
    years = sorted({int(parts["year"]) for parts in found if parts and len(parts["year"]) == 2})
    if not years:
        return FIRST_YEAR
    usual = sorted((year - FIRST_YEAR) % 100 + FIRST_YEAR for year in years)
    gaps = np.diff(usual, append=usual[0] + 100)
    if 2 * gaps[-1] >= gaps.max() and usual[-1] <= _LATEST_YEAR:
        return FIRST_YEAR
    last = usual[int(gaps.argmax())]
    return last - (199 if last > _LATEST_YEAR else 99) + int(gaps.max()) // 2


def date_text(seconds: float) -> str:
    """Write a date, with its time unless that is midnight."""
    try:
        moment = _EPOCH + timedelta(seconds=seconds)
    except (OverflowError, ValueError):  # no calendar reaches it
        return number_text(seconds)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def _iso_seconds(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()  # noqa: UP017


def _parts(text: str) -> dict[str, str] | None:
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return match.groupdict() if match else None


def iso_readings(text: str, first_year: int = FIRST_YEAR) -> tuple[str, str] | None:
    """Write the text in ISO form, read day first and month first."""
    if not (parts := _parts(text)):
        return None
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = (year - first_year) % 100 + first_year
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
