"""When work was handed in, as naive UTC, where the source truly says."""

import functools
import re
import zoneinfo
from datetime import UTC, date, datetime, time, timedelta

from dateutil import tz
from nbgrader.utils import parse_utc


def parse_stamp(text: str) -> datetime | None:
    """Return the time in a ``timestamp.txt`` or an exchange folder's name, as nbgrader reads it."""
    try:
        return parse_utc(text.strip())
    except (ValueError, OverflowError, TypeError):
        return None


def format_stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC"


def blackboard_time(attempt: str, receipt: str, zone: str | None) -> datetime | None:
    """Return the time of an attempt, or nothing if its zone is in doubt.

    File names hold a clock time, and the receipt ends its date with a zone's abbreviation. Where
    that is absent or has several meanings, as CST has, the course's ``zone`` decides. Failing that
    this computer's does, if it is one of the meanings.
    """
    try:
        clock = datetime.strptime(attempt, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    found = re.search(
        r"^Date Submitted:.* ([A-Z]{3,5})(?:([+-]\d\d?):?(\d\d)?)?\s*$", receipt, re.M
    )
    if found and found[2]:
        minutes = int(found[2][0] + (found[3] or "0"))
        return clock - timedelta(hours=int(found[2]), minutes=minutes)
    offsets = _offsets(clock.date()).get(found[1], set()) if found else set()
    if len(offsets) == 1:
        return clock - next(iter(offsets))
    if (zone or offsets) and (place := tz.gettz(zone)):
        local = clock.replace(tzinfo=place)
        if not offsets or local.utcoffset() in offsets:
            return local.astimezone(UTC).replace(tzinfo=None)
    return None


@functools.cache
def _zones() -> list[zoneinfo.ZoneInfo]:
    return [zoneinfo.ZoneInfo(name) for name in zoneinfo.available_timezones()]


@functools.lru_cache(maxsize=64)
def _offsets(day: date) -> dict[str | None, set[timedelta]]:
    """Return what each abbreviation means somewhere on ``day``, on which clocks may change."""
    meanings: dict[str | None, set[timedelta]] = {}
    for zone in _zones():
        for hour in (time.min, time.max):
            moment = datetime.combine(day, hour, zone)
            meanings.setdefault(moment.tzname(), set()).add(moment.utcoffset() or timedelta())
    return meanings
