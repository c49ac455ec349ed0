"""Runs of calendar days, weeks, months, quarters or years: read from a question, written as SQL and words."""

import re
from dataclasses import dataclass
from datetime import date

from bot.sandbox.phrases import Reader

UNITS = ("day", "week", "month", "quarter", "year")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_MONTH_NAMES = re.findall(
    r"\w+", "january february march april may june july august september october november december"
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTH_NAMES)
_UNIT = "|".join(UNITS)


def ordinal(unit: str, day: date) -> int:
    """Which day, week (from Monday), month, quarter or year of the calendar a date is in."""
    if unit in _DAYS_IN:
        return (day.toordinal() - 1) // _DAYS_IN[unit]
    return (day.year * 12 + day.month - 1) // _MONTHS_IN[unit]


def _first_day(unit: str, number: int) -> date:
    if unit in _DAYS_IN:
        return date.fromordinal(number * _DAYS_IN[unit] + 1)
    year, month = divmod(number * _MONTHS_IN[unit], 12)
    return date(year, month + 1, 1)


@dataclass(frozen=True)
class Period:
    unit: str
    first: int
    length: int = 1
    named: bool = False

    @classmethod
    def latest(cls, unit: str, length: int, today: date) -> "Period":
        """Days run up to today; longer units are whole, so the last does not look like a slump."""
        return cls(unit, ordinal(unit, today) - length + (unit == "day"), length)

    @property
    def start(self) -> date:
        return _first_day(self.unit, self.first)

    @property
    def last_day(self) -> date:
        return date.fromordinal(_first_day(self.unit, self.first + self.length).toordinal() - 1)

    def conditions(self, column: str, today: date) -> list[str]:
        start = self._edge(self.first, today)
        if self.start == self.last_day:
            return [f"{column} = {start}"]
        return [f"{column} >= {start}", f"{column} < {self._edge(self.first + self.length, today)}"]

    def _edge(self, number: int, today: date) -> str:
        if self.named or self.unit == "quarter":
            return f"'{_first_day(self.unit, number)}'"
        shift = number - ordinal(self.unit, today)
        if self.unit == "week":
            return f"date(CURRENT_DATE, '{7 * shift - 6:+} days', 'weekday 1')"
        steps = [] if self.unit == "day" else [f"'start of {self.unit}'"]
        if shift:
            steps.append(f"'{shift:+} {self.unit}{'s' * (abs(shift) > 1)}'")
        return f"date(CURRENT_DATE, {', '.join(steps)})" if steps else "CURRENT_DATE"

    def __str__(self) -> str:
        if self.length > 1 or self.unit == "week":
            return f"from {self.start} to {self.last_day}"
        return {
            "day": f"on {self.start}",
            "month": f"in {self.start:%B %Y}",
            "quarter": f"in Q{self.first % 4 + 1} {self.start.year}",
            "year": f"in {self.start.year}",
        }[self.unit]


def read_period(reader: Reader, today: date, previous: Period | None) -> Period | None:
    if found := reader.take(rf"({_UNIT}) (before|earlier|after)|(?:previous|prior) ({_UNIT})"):
        unit = found[1] or found[3]
        if found[2] == "after":
            number = ordinal(unit, previous.last_day if previous else today) + 1
        else:
            number = ordinal(unit, previous.start if previous else today) - 1
        return Period(unit, number, named=bool(previous and previous.named))
    if found := reader.take(rf"(?:last|past) ([1-9]\d{{0,2}}) ({_UNIT})s?"):
        return Period.latest(found[2], int(found[1]), today)
    if found := reader.take(rf"(this|last|past) ({_UNIT})"):
        return Period(found[2], ordinal(found[2], today) - (found[1] != "this"))
    if found := reader.take("(today)|yesterday"):
        return Period("day", ordinal("day", today) - (not found[1]))
    if found := reader.take(rf"(?:({_MONTH})|q([1-4]))(?: (20\d\d))?"):
        if found[1]:
            unit, month = "month", [name[:3] for name in _MONTH_NAMES].index(found[1][:3]) + 1
        else:
            unit, month = "quarter", int(found[2]) * 3 - 2
        year = int(found[3] or today.year - (month > today.month))
        return Period(unit, ordinal(unit, date(year, month, 1)), named=True)
    if found := reader.take(r"20\d\d"):
        return Period("year", int(found[0]), named=True)
    return None
