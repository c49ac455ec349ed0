"""Whether a scheduled run is posted, and what an alert says."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from bot.core.answer import Answer
from bot.core.changes import Changes
from bot.core.columns import measure_columns
from bot.core.table import Table
from bot.core.values import Cell, Number, dumps

_NAMED_ROWS = 3
_MAX_NAME_CHARS = 60
_NUMERIC_TEXT = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_NO_ROWS = (
    "I can't tell whether the result changed: this answer has no rows to compare. "
    "To get it anyway, edit the schedule in my Home tab to post every time."
)
_QUERY_CHANGED = " The query changed since the last run, so the figures may not be comparable."


class When(StrEnum):
    ALWAYS = "always"
    CHANGED = "changed"
    ABOVE = "above"
    BELOW = "below"


class Watch(StrEnum):
    """What an alert remembers between runs. While it can't be judged, it remembers whether it had fired."""

    QUIET = ""
    FIRING = "firing"
    UNJUDGED = "unjudged"
    FIRING_UNJUDGED = "firing_unjudged"


@dataclass(frozen=True, slots=True)
class Rule:
    """`column` and `threshold` (from `parse_threshold`) serve only `ABOVE` and `BELOW`."""

    when: When
    column: str = ""
    threshold: str = ""

    def describe(self) -> str:
        if self.when == When.ALWAYS:
            return "Posts every time"
        if self.when == When.CHANGED:
            return "Posts when the result changes"
        return f"Posts when {self.column} goes {self.when} {self.threshold}"


@dataclass(frozen=True, slots=True)
class Verdict:
    """`state` is stored for the next run. Both texts are plain, and hold outside text."""

    state: str
    post: bool
    headline: str = ""
    tell_owner: str = ""


@dataclass(frozen=True, slots=True)
class _Reading:
    """One value in the watched column."""

    labels: tuple[Cell, ...]
    cell: Cell

    @property
    def value(self) -> Decimal | None:
        text = _text(self.cell)
        return Number(text).value if _NUMERIC_TEXT.fullmatch(text) else None

    def describe(self) -> str:
        name = " / ".join(_text(label) or "(empty)" for label in self.labels)
        if len(name) > _MAX_NAME_CHARS:
            # Cut between words, since part of an id would read as another id.
            name = name[:_MAX_NAME_CHARS].rpartition(" ")[0] + "…"
        return f"{name} ({_text(self.cell)})" if name else _text(self.cell)


def judge(rule: Rule, state: str, answer: Answer, changes: Changes | None) -> Verdict:
    """Decide on an answered run. `changes` is None when there is no earlier run to compare it with."""
    if rule.when == When.ALWAYS:
        return Verdict(Watch.QUIET, post=True)
    if rule.when == When.CHANGED:
        if changes and not changes.tables:
            # Silence would read as "no change" for as long as the schedule is paid for.
            return Verdict(Watch.UNJUDGED, post=False, tell_owner="" if state == Watch.UNJUDGED else _NO_ROWS)
        return Verdict(Watch.QUIET, post=changes is None or changes.changed)

    fired = state in (Watch.FIRING, Watch.FIRING_UNJUDGED)
    caveat = _QUERY_CHANGED if changes and changes.query_changed else ""
    condition = f"{rule.when} {rule.threshold}"
    tables = [table for table in answer.tables if _positions(table, rule.column)]
    readings = [reading for table in tables for reading in _readings(table, rule.column)]

    if crossed := _crossed(rule, readings):
        if fired:
            return Verdict(Watch.FIRING, post=False)
        partial = " Only part of the result was seen." if any(table.partial for table in tables) else ""
        headline = f"Alert: {rule.column} is {condition}: {_list(crossed)}.{partial}{caveat}"
        return Verdict(Watch.FIRING, post=True, headline=headline)
    if obstacle := _obstacle(rule, answer, tables, readings):
        told = state in (Watch.UNJUDGED, Watch.FIRING_UNJUDGED)
        notice = f"I can't tell whether {rule.column} is {condition}: {obstacle}.{caveat} I'll keep checking."
        unjudged = Watch.FIRING_UNJUDGED if fired else Watch.UNJUDGED
        return Verdict(unjudged, post=False, tell_owner="" if told else notice)
    if not fired:
        return Verdict(Watch.QUIET, post=False)
    now = f": {_list(readings)}" if len(readings) == 1 else ""
    headline = f"Alert over: {rule.column} is no longer {condition}{now}.{caveat}"
    return Verdict(Watch.QUIET, post=True, headline=headline)


def _positions(table: Table, column: str) -> list[int]:
    wanted = column.strip().casefold()
    return [at for at, name in enumerate(table.columns) if name.strip().casefold() == wanted]


def _readings(table: Table, column: str) -> list[_Reading]:
    """Nulls and blanks are left out."""
    watched = _positions(table, column)
    labels = sorted(set(range(len(table.columns))).difference(watched, measure_columns(table)))
    return [
        _Reading(tuple(row[label] for label in labels), row[at])
        for row in table.rows
        for at in watched
        if row[at] is not None and _text(row[at])
    ]


def _crossed(rule: Rule, readings: list[_Reading]) -> list[_Reading]:
    """The furthest past the threshold first. A value equal to it has not crossed."""
    limit, above = Decimal(rule.threshold), rule.when == When.ABOVE
    past = [
        (value, reading)
        for reading in readings
        if (value := reading.value) is not None and (value > limit if above else value < limit)
    ]
    return [reading for _, reading in sorted(past, key=lambda pair: pair[0], reverse=above)]


def _obstacle(rule: Rule, answer: Answer, tables: list[Table], readings: list[_Reading]) -> str:
    """Why seeing no crossing does not prove that there is none."""
    if not any(table.rows for table in tables or answer.tables):
        return "the result is empty"
    if not tables:
        return f"the result has no column named {rule.column}"
    if not readings:
        return "the column has no values"
    if any(reading.value is None for reading in readings):
        return "the column holds values that are not numbers"
    if any(table.partial for table in tables):
        return "only part of the result arrived, and no row in that part has crossed"
    return ""


def _list(readings: list[_Reading]) -> str:
    named = ", ".join(reading.describe() for reading in readings[:_NAMED_ROWS])
    rest = len(readings) - _NAMED_ROWS
    return f"{named} and {rest} more" if rest > 0 else named


def _text(cell: Cell) -> str:
    return " ".join(cell.split()) if isinstance(cell, str) else dumps(cell)
