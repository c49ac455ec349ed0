"""When a schedule runs, on its owner's clock."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from itertools import count
from typing import assert_never
from zoneinfo import ZoneInfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Every(StrEnum):
    HOURLY = "hourly"
    DAILY = "daily"
    WEEKDAYS = "weekdays"
    WEEKLY = "weekly"
    MONTHLY = "monthly"


@dataclass(frozen=True, slots=True)
class Timetable:
    """`weekday` counts from Monday as 0. A `day` past a month's end means its last day."""

    every: Every
    hour: int
    minute: int
    zone: str
    weekday: int = 0
    day: int = 1

    def __post_init__(self) -> None:
        for name, low, high in (("hour", 0, 23), ("minute", 0, 59), ("weekday", 0, 6), ("day", 1, 31)):
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"The {name} must be between {low} and {high}.")
        Every(self.every)
        _zone(self.zone)

    def next_run(self, after: float) -> float:
        """The first run strictly later than `after`, both in epoch seconds.

        A time that the clocks repeat runs at its first occurrence. One that they skip runs as long after
        the jump as it would have been without it: 01:30 becomes 02:30.
        """
        zone = _zone(self.zone)
        if self.every == Every.HOURLY:
            minutes = count((int(after // 60) + 1) * 60, 60)
            return float(next(at for at in minutes if datetime.fromtimestamp(at, zone).minute == self.minute))
        # Yesterday's run is still ahead when a jump has pushed it past midnight.
        today = datetime.fromtimestamp(after, zone).date()
        days = filter(self._runs_on, (today + timedelta(days=n) for n in count(-1)))
        runs = (datetime.combine(day, time(self.hour, self.minute), zone).timestamp() for day in days)
        return next(run for run in runs if run > after)

    def describe(self) -> str:
        at = f"at {self.hour:02}:{self.minute:02}"
        match self.every:
            case Every.HOURLY:
                words = f"Hourly at :{self.minute:02}"
            case Every.DAILY:
                words = f"Daily {at}"
            case Every.WEEKDAYS:
                words = f"Weekdays {at}"
            case Every.WEEKLY:
                words = f"{WEEKDAYS[self.weekday]}s {at}"
            case Every.MONTHLY:
                words = f"Monthly on {_day_of_month(self.day)} {at}"
            case _:
                assert_never(self.every)
        return f"{words} ({self.zone})"

    def _runs_on(self, day: date) -> bool:
        match self.every:
            case Every.WEEKDAYS:
                return day.weekday() < 5
            case Every.WEEKLY:
                return day.weekday() == self.weekday
            case Every.MONTHLY:
                return day.day == min(self.day, monthrange(day.year, day.month)[1])
            case _:
                return True


def local_time(at: float, zone: str) -> str:
    """Such as "Mon 4 Jan, 09:00"."""
    moment = datetime.fromtimestamp(at, _zone(zone))
    return f"{moment:%a} {moment.day} {moment:%b, %H:%M}"


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"“{name}” is not a time zone. Use a name such as Europe/Lisbon.") from None


def _day_of_month(day: int) -> str:
    if day == 31:
        return "the last day"
    suffix = "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"the {day}{suffix}" + (" (or February's last day)" if day > 28 else "")
