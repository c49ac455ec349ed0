"""Blocks as a person meets them: the words to read and the things to click."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
# The keys that hold something to read, in the order that Slack draws them.
_READABLE = (
    *("title", "rich_text_title", "subtitle", "caption", "label", "name", "text"),
    *("alt_text", "fields", "child_blocks", "chart", "axis_config"),
    *("x_label", "y_label", "series", "data", "segments", "rows", "elements", "element"),
    *("accessory", "initial_value", "initial_time", "positive_button", "negative_button", "hint"),
)
_INLINE_RUNS = {"rich_text_section", "rich_text_preformatted", "rich_text_quote"}


def decode(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def unescape(markup: str) -> str:
    """Links and dates become their labels. Mentions stay as `<@U…>` and `<#C…>`."""
    return decode(TOKEN.sub(lambda token: token[0] if token[1][:1] in "@#" else token[2] or token[1], markup))


def walk(node: Any) -> Iterator[Json]:
    """Every object in a tree of JSON, parents first."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending.extend(reversed(node.values()))
        elif isinstance(node, list):
            pending.extend(reversed(node))


def plain(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(filter(None, map(plain, node)))
    if not isinstance(node, dict):
        return str(node)
    kind = node.get("type")
    if kind in ("plain_text", "raw_text", "raw_number"):
        return str(node["text"])
    if kind == "mrkdwn":
        return unescape(node["text"])
    if kind == "markdown":
        return decode(node["text"])
    if kind in _INLINE_RUNS:
        return "".join(map(_inline, node["elements"]))
    if kind in ("table", "data_table"):
        return plain([node.get("caption", ""), *(" | ".join(map(plain, row)) for row in node["rows"])])
    if kind is None and "label" in node and "value" in node:
        return f"{node['label']}: {node['value']}"
    if "options" in node and kind != "overflow":
        shown = node["options"] if kind in ("radio_buttons", "checkboxes") else node.get("initial_option")
        return plain(shown or node.get("placeholder", ""))
    return plain([node[key] for key in _READABLE if key in node])


def _inline(element: Json) -> str:
    match element["type"]:
        case "user":
            return f"<@{element['user_id']}>"
        case "channel":
            return f"<#{element['channel_id']}>"
        case "usergroup":
            return f"<!subteam^{element['usergroup_id']}>"
        case "broadcast":
            return f"<!{element['range']}>"
        case "emoji":
            return f":{element['name']}:"
        case "date":
            return str(element.get("fallback", element["timestamp"]))
    return str(element.get("text") or element["url"])


class Control(NamedTuple):
    """A button, or one option of a menu. `choice` is the part that carries the label and value."""

    block_id: str
    element: Json
    choice: Json

    @property
    def label(self) -> str:
        return str(self.choice["text"]["text"])

    @property
    def action_id(self) -> str:
        return str(self.element.get("action_id", "auto"))


def options(element: Json) -> list[Json]:
    return [
        option for group in element.get("option_groups", [element]) for option in group.get("options", [])
    ]


def identified(blocks: list[Json], prefix: str = "auto") -> Iterator[tuple[str, Json]]:
    """Each block, those in containers too, with its id. Slack makes up the ids that were left out."""
    for index, block in enumerate(blocks):
        block_id = block.get("block_id", f"{prefix}{index}")
        if block["type"] == "container":
            yield from identified(block["child_blocks"], f"{block_id}.")
        else:
            yield block_id, block


def controls(blocks: list[Json]) -> Iterator[Control]:
    for block_id, block in identified(blocks):
        if block["type"] == "input" and not block.get("dispatch_action"):
            continue
        for element in walk(block):
            match element.get("type"):
                case "button" | "icon_button":
                    yield Control(block_id, element, element)
                case "feedback_buttons":
                    yield Control(block_id, element, element["positive_button"])
                    yield Control(block_id, element, element["negative_button"])
                case "overflow" | "static_select" | "radio_buttons":
                    yield from (Control(block_id, element, option) for option in options(element))


def buttons(blocks: list[Json]) -> list[str]:
    return [control.label for control in controls(blocks)]
