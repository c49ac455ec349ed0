"""Filling in a view's inputs, with the checks that Slack's client makes before anything is sent."""

import re
from decimal import Decimal
from typing import Any

from bot.sandbox.slack.model import Json, View
from bot.sandbox.slack.reading import identified, options

# For each input: the field that presets it, and the field that reports it.
_FIELDS = {
    "plain_text_input": ("initial_value", "value"),
    "number_input": ("initial_value", "value"),
    "static_select": ("initial_option", "selected_option"),
    "radio_buttons": ("initial_option", "selected_option"),
    "checkboxes": ("initial_options", "selected_options"),
    "timepicker": ("initial_time", "selected_time"),
    "datepicker": ("initial_date", "selected_date"),
    "conversations_select": ("initial_conversation", "selected_conversation"),
}


def inputs(view: View) -> dict[str, tuple[Json, Json]]:
    """Each block that takes a value, with its element, by block id."""
    return {
        block_id: (block, element)
        for block_id, block in identified(view.blocks)
        for element in [block.get("element"), block.get("accessory"), *block.get("elements", [])]
        if element and element["type"] in _FIELDS
    }


def _current(view: View, block_id: str, element: Json) -> Any:
    empty: list[Json] | None = [] if element["type"] == "checkboxes" else None
    return view.values.get(block_id, element.get(_FIELDS[element["type"]][0])) or empty


def state(view: View) -> Json:
    return {
        block_id: {
            element.get("action_id", "auto"): {
                "type": element["type"],
                _FIELDS[element["type"]][1]: _current(view, block_id, element),
            }
        }
        for block_id, (_, element) in inputs(view).items()
    }


def enter(view: View, block_id: str, value: Any) -> None:
    """Enter a plain value: text, a number, an id, an option's value or label, a list of those, or None."""
    available = inputs(view)
    if block_id not in available:
        raise LookupError(f"No input {block_id!r} in this view, only {list(available)}")
    element = available[block_id][1]
    if value is None or value == "":
        view.values[block_id] = None
    elif element["type"] == "checkboxes":
        view.values[block_id] = [_option(element, each) for each in value]
    elif element["type"] in ("static_select", "radio_buttons"):
        view.values[block_id] = _option(element, value)
    elif _accepts(element, str(value)):
        view.values[block_id] = str(value)
    else:
        raise ValueError(f"Slack would not let a person enter {value!r} in {block_id!r}")


def require_complete(view: View) -> None:
    for block_id, (block, element) in inputs(view).items():
        if block["type"] == "input" and not block.get("optional") and not _current(view, block_id, element):
            raise ValueError(f"Slack would not submit this form: {block_id!r} is required")


def replace(view: View, content: Json) -> None:
    """What was entered survives an update only in inputs that keep their block id and action id."""
    before = {block_id: element.get("action_id") for block_id, (_, element) in inputs(view).items()}
    view.content = content
    view.errors = {}
    view.values = {
        block_id: view.values[block_id]
        for block_id, (_, element) in inputs(view).items()
        if block_id in view.values and before.get(block_id) == element.get("action_id")
    }


def _option(element: Json, wanted: Any) -> Json:
    offered = options(element)
    by_name = {each["text"]["text"]: each for each in offered} | {each["value"]: each for each in offered}
    if str(wanted) not in by_name:
        raise LookupError(f"No option {wanted!r}, only {list(by_name)}")
    return by_name[str(wanted)]


def _accepts(element: Json, text: str) -> bool:
    match element["type"]:
        case "plain_text_input":
            return bool(element.get("min_length", 0) <= len(text) <= element.get("max_length", 3000))
        case "timepicker":
            return bool(re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", text))
        case "number_input":
            if not re.fullmatch(r"-?\d*\.?\d+" if element["is_decimal_allowed"] else r"-?\d+", text):
                return False
            least, most = (Decimal(element.get(bound, text)) for bound in ("min_value", "max_value"))
            return least <= Decimal(text) <= most
    return True
