"""Recognise labels that are periods of time, and whether any period between them is missing."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise

_YEAR = re.compile(r"(?:19|20)\d\d")
_PART_OF_YEAR = re.compile(r"(\d{4})[- ]?(?:Q([1-4])|W(\d\d))|(\d{4})-(\d\d)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].{5,22})?")
_MINUTE, _HOUR, _DAY_LONG = 60, 3_600, 86_400
_STEPS = {_MINUTE, 5 * _MINUTE, 15 * _MINUTE, 30 * _MINUTE, _HOUR, _DAY_LONG, 7 * _DAY_LONG}
_MONTH_STEPS = {1, 3, 12}


def moment(label: str) -> datetime | None:
    """When a year, quarter, month, week, day or time starts, on its own clock."""
    try:
        if _YEAR.fullmatch(label):
            return datetime(int(label), 1, 1)
        if _DAY.fullmatch(label):
            return datetime.fromisoformat(label).replace(tzinfo=None)
        if found := _PART_OF_YEAR.fullmatch(label):
            year, quarter, week, months_year, month = found.groups()
            if week:
                return datetime.combine(date.fromisocalendar(int(year), int(week), 1), datetime.min.time())
            return datetime(int(year or months_year), int(month) if month else 3 * int(quarter) - 2, 1)
    except ValueError:
        pass  # shaped like a date, but not on the calendar
    return None


def unbroken(moments: Sequence[datetime]) -> bool:
    """Whether ascending moments are one calendar step apart, as a chart's even spacing would claim."""
    pairs = list(pairwise(moments))
    seconds = {(later - earlier).total_seconds() for earlier, later in pairs}
    if len(seconds) == 1 and seconds <= _STEPS:
        return True
    months = {12 * (later.year - earlier.year) + later.month - earlier.month for earlier, later in pairs}
    days = {each.day for each in moments}
    return len(months) == 1 and months <= _MONTH_STEPS and (len(days) == 1 or min(days) >= 28)
