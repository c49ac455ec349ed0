"""The shapes of what goes inside blocks: text, controls, form inputs and rich text."""

from collections.abc import Iterator

from bot.sandbox.slack.reading import options
from bot.sandbox.slack.rules import (
    Json,
    Rule,
    array,
    boolean,
    enum,
    number,
    one_of,
    repeats,
    shape,
    string,
    typed,
)


def _texts(most: int) -> dict[str, Rule]:
    return {
        "plain_text": shape({"text": string(most)}, {"emoji": boolean}),
        "mrkdwn": shape({"text": string(most)}, {"verbatim": boolean}),
    }


def any_text(most: int = 3000) -> Rule:
    return typed(_texts(most))


def plain_text(most: int = 3000) -> Rule:
    return typed(_texts(most), ["plain_text"])


ID = string(255)
URL = string(3000, pattern=r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+")
COUNT = number(0, whole=True)
IMAGE_SOURCE = {
    "image_url": URL,
    "slack_file": shape({}, {"id": string(pattern="F[A-Z0-9]{8,}"), "url": URL}, one_of("id", "url")),
}
_CONFIRM = shape(
    {"title": plain_text(100), "text": any_text(300), "confirm": plain_text(30), "deny": plain_text(30)},
    {"style": enum("primary", "danger")},
)
_CONTROL = {"action_id": ID, "confirm": _CONFIRM}
_INPUT = {**_CONTROL, "placeholder": plain_text(150), "focus_on_load": boolean}
_TYPED_INPUT = {
    **_INPUT,
    "dispatch_action_config": shape(
        {"trigger_actions_on": array(enum("on_enter_pressed", "on_character_entered"))}
    ),
}
_LABELLED = {"accessibility_label": string(75)}
_FEEDBACK = shape({"text": plain_text(75), "value": string(2000)}, _LABELLED)
_OPTION = shape({"text": plain_text(75), "value": string(150)}, {"description": plain_text(75), "url": URL})
_RICH_OPTION = shape({"text": any_text(75), "value": string(150)}, {"description": any_text(75)})
_DECIMAL = string(pattern=r"-?\d*\.?\d+")


def _menu(element: Json) -> Iterator[str]:
    yield from one_of("options", "option_groups")(element)
    offered = options(element)
    if repeats(option["value"] for option in offered):
        yield "option values must be unique"
    initial = (
        [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])
    )
    if any(option not in offered for option in initial):
        yield "initial option must match one of the options"


def _initial_fits(element: Json) -> Iterator[str]:
    if len(element.get("initial_value", "")) > element.get("max_length", 3000):
        yield "initial_value must not be longer than max_length"


ELEMENTS: dict[str, Rule] = {
    **_texts(3000),
    "image": shape({"alt_text": string(2000)}, IMAGE_SOURCE, one_of(*IMAGE_SOURCE)),
    "button": shape(
        {"text": plain_text(75)},
        {**_CONTROL, **_LABELLED, "value": string(2000), "url": URL, "style": enum("primary", "danger")},
    ),
    "feedback_buttons": shape(
        {"positive_button": _FEEDBACK, "negative_button": _FEEDBACK}, {"action_id": ID}
    ),
    "icon_button": shape(
        {"icon": enum("trash"), "text": plain_text(75)},
        {**_CONTROL, **_LABELLED, "value": string(2000), "visible_to_user_ids": array(ID, 10)},
    ),
    "overflow": shape({"options": array(_OPTION, 5)}, _CONTROL, _menu),
    "static_select": shape(
        {},
        {
            **_INPUT,
            "options": array(_OPTION, 100),
            "option_groups": array(shape({"label": plain_text(75), "options": array(_OPTION, 100)}), 100),
            "initial_option": _OPTION,
        },
        _menu,
    ),
    "radio_buttons": shape(
        {"options": array(_RICH_OPTION, 10)},
        {**_CONTROL, "initial_option": _RICH_OPTION, "focus_on_load": boolean},
        _menu,
    ),
    "checkboxes": shape(
        {"options": array(_RICH_OPTION, 10)},
        {**_CONTROL, "initial_options": array(_RICH_OPTION), "focus_on_load": boolean},
        _menu,
    ),
    "timepicker": shape(
        {}, {**_INPUT, "initial_time": string(pattern=r"([01]\d|2[0-3]):[0-5]\d"), "timezone": string()}
    ),
    "datepicker": shape({}, {**_INPUT, "initial_date": string(pattern=r"\d{4}-\d\d-\d\d")}),
    "number_input": shape(
        {"is_decimal_allowed": boolean},
        {**_TYPED_INPUT, "initial_value": _DECIMAL, "min_value": _DECIMAL, "max_value": _DECIMAL},
    ),
    "plain_text_input": shape(
        {},
        {
            **_TYPED_INPUT,
            "initial_value": string(3000, least=0),
            "multiline": boolean,
            "min_length": number(0, 3000, whole=True),
            "max_length": number(1, 3000, whole=True),
        },
        _initial_fits,
    ),
    "conversations_select": shape(
        {},
        {
            **_INPUT,
            "initial_conversation": ID,
            "default_to_current_conversation": boolean,
            "response_url_enabled": boolean,
            "filter": shape(
                {},
                {
                    "include": array(enum("im", "mpim", "private", "public")),
                    "exclude_external_shared_channels": boolean,
                    "exclude_bot_users": boolean,
                },
            ),
        },
    ),
}
PICKERS = ("static_select", "radio_buttons", "checkboxes", "timepicker", "datepicker", "conversations_select")

_STYLE = {"style": shape({}, dict.fromkeys(("bold", "italic", "strike", "code", "underline"), boolean))}
_INLINE: dict[str, Rule] = {
    "text": shape({"text": string()}, _STYLE),
    "link": shape({"url": URL}, {**_STYLE, "text": string(), "unsafe": boolean}),
    "emoji": shape({"name": string()}, {**_STYLE, "unicode": string()}),
    "user": shape({"user_id": ID}, _STYLE),
    "usergroup": shape({"usergroup_id": ID}, _STYLE),
    "channel": shape({"channel_id": ID}, _STYLE),
    "broadcast": shape({"range": enum("here", "channel", "everyone")}, _STYLE),
    "date": shape({"timestamp": COUNT, "format": string()}, {**_STYLE, "url": URL, "fallback": string()}),
}
_BORDER = {"border": number(0, 1, whole=True)}
_RUNS: dict[str, Rule] = {
    "rich_text_section": shape({"elements": array(typed(_INLINE))}),
    "rich_text_quote": shape({"elements": array(typed(_INLINE))}, _BORDER),
    "rich_text_preformatted": shape(
        {"elements": array(typed(_INLINE, ["text", "link"]))}, {**_BORDER, "language": string()}
    ),
}
_RUNS["rich_text_list"] = shape(
    {"style": enum("bullet", "ordered"), "elements": array(typed(_RUNS, ["rich_text_section"]))},
    {**_BORDER, "indent": number(0, 8, whole=True), "offset": COUNT},
)
RICH_TEXT = shape({"elements": array(typed(_RUNS))}, {"block_id": ID})
