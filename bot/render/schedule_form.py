"""The form for a digest or an alert, and reading it back."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.core.alerts import Rule, When
from bot.core.thresholds import parse_threshold
from bot.core.timetable import WEEKDAYS, Every, Timetable, local_time
from bot.render.blocks import Block, context, paragraph, quote
from bot.render.forms import Form, field, menu, modal, text_input

_EVERY = {
    Every.HOURLY: "Every hour",
    Every.DAILY: "Every day",
    Every.WEEKDAYS: "Every weekday",
    Every.WEEKLY: "Every week",
    Every.MONTHLY: "Every month",
}
_WHEN = {
    When.ALWAYS: "Every time",
    When.CHANGED: "Only when the result changes",
    When.ABOVE: "When a figure goes above a number",
    When.BELOW: "When a figure goes below a number",
}
_CROSSINGS = (When.ABOVE, When.BELOW)
_DEFAULTS = {
    "every": Every.WEEKDAYS.value,
    "time": "09:00",
    "weekday": "0",
    "day": "1",
    "to": "dm",
    "when": When.ALWAYS.value,
}


class FormError(Exception):
    def __init__(self, field_name: str, message: str) -> None:
        super().__init__(message)
        self.field_name = field_name


def values_of(
    timetable: Timetable, rule: Rule, channel: str | None, columns: Sequence[str]
) -> dict[str, str]:
    return {
        "every": timetable.every,
        "time": f"{timetable.hour:02}:{timetable.minute:02}",
        "weekday": str(timetable.weekday),
        "day": str(timetable.day),
        "to": "channel" if channel else "dm",
        "channel": channel or "",
        "when": rule.when,
        "column": str(columns.index(rule.column)) if rule.column in columns else "",
        "threshold": rule.threshold,
    }


def timetable_in(entered: Mapping[str, str], zone: str) -> Timetable:
    values = _filled(entered)
    hour, minute = map(int, values["time"].split(":"))
    return Timetable(Every(values["every"]), hour, minute, zone, int(values["weekday"]), int(values["day"]))


def rule_in(entered: Mapping[str, str], columns: Sequence[str]) -> Rule:
    """Raises `FormError`."""
    values = _filled(entered)
    when = When(values["when"])
    if when not in _CROSSINGS:
        return Rule(when)
    try:
        return Rule(
            when, columns[int(values.get("column", "0"))], parse_threshold(values.get("threshold", ""))
        )
    except ValueError as error:
        raise FormError("threshold" if "threshold" in entered else "when", str(error)) from None


def channel_in(entered: Mapping[str, str]) -> str | None:
    """Raises `FormError`."""
    if entered.get("to") != "channel":
        return None
    if not entered.get("channel"):
        raise FormError("channel" if "channel" in entered else "to", "Pick a channel.")
    return entered["channel"]


def schedule_form(
    entered: Mapping[str, str], memo: Mapping[str, Any], now: float, warning: str = ""
) -> Block:
    """`memo` has the `question`, the person's `zone` and the result's `columns`."""
    values, zone, columns = _filled(entered), memo["zone"], memo["columns"]
    timetable = timetable_in(values, zone)
    blocks = [quote(memo["question"]), field("every", "How often", _menu(_EVERY, values["every"]), live=True)]
    if timetable.every is Every.WEEKLY:
        blocks.append(field("weekday", "On", _menu(dict(enumerate(WEEKDAYS)), values["weekday"]), live=True))
    if timetable.every is Every.MONTHLY:
        days = _menu({day: str(day) for day in range(1, 32)}, values["day"])
        blocks.append(field("day", "On day", days, hint="In a shorter month, its last day.", live=True))
    hint = "Only the minutes count." if timetable.every is Every.HOURLY else ""
    blocks += [
        field("time", "At", {"type": "timepicker", "initial_time": values["time"]}, hint=hint, live=True),
        context(f"Next run: {local_time(timetable.next_run(now), zone)} ({zone})"),
        field(
            "to",
            "Send it to",
            menu([("My DM", "dm"), ("A channel", "channel")], values["to"], "radio_buttons"),
            live=True,
        ),
    ]
    if values["to"] == "channel":
        picker: Block = {
            "type": "conversations_select",
            "filter": {"include": ["public", "private"], "exclude_external_shared_channels": True},
        }
        picker |= {"initial_conversation": values["channel"]} if "channel" in values else {}
        blocks.append(
            field("channel", "Channel", picker, hint="Everyone in it will see each result.", live=True)
        )
        blocks += [paragraph(warning, bold=True)] if warning else []
    whens = {when: label for when, label in _WHEN.items() if columns or when not in _CROSSINGS}
    blocks.append(field("when", "Post", _menu(whens, values["when"]), live=True))
    if values["when"] in _CROSSINGS:
        blocks += [
            field("column", "Figure", _menu(dict(enumerate(columns)), values.get("column"))),
            field("threshold", "Number", text_input(values.get("threshold", ""))),
        ]
    return modal(Form.SCHEDULE, "Schedule", "Save", blocks, memo)


def _filled(entered: Mapping[str, str]) -> dict[str, str]:
    return _DEFAULTS | {name: value for name, value in entered.items() if value}


def _menu(labels: Mapping[Any, str], chosen: str | None) -> Block:
    return menu(((label, str(value)) for value, label in labels.items()), chosen)
