"""Block builders. Each keeps within Slack's limits and uses only elements that hold no markup."""

from typing import Any

from bot.render import limits
from bot.render.limits import shorten

Block = dict[str, Any]


def plain(text: str, limit: int = limits.TEXT) -> Block:
    # Slack refuses empty text, and with `emoji` on it would redraw the `:100:` in `1:100:5`.
    return {"type": "plain_text", "text": shorten(text, limit) or " ", "emoji": False}


def span(text: str, *styles: str) -> Block:
    """Inline rich text. It has no limit of its own, so the caller keeps to the message's."""
    element: Block = {"type": "text", "text": text or " "}
    if styles:
        element["style"] = dict.fromkeys(styles, True)
    return element


def section(*spans: Block) -> Block:
    return {"type": "rich_text_section", "elements": list(spans)}


def bullets(*items: Block) -> Block:
    return {"type": "rich_text_list", "style": "bullet", "elements": list(items)}


def preformatted(text: str, language: str = "") -> Block:
    element: Block = {"type": "rich_text_preformatted", "elements": [span(text)]}
    if language:
        element["language"] = language
    return element


def rich_text(*elements: Block) -> Block:
    return {"type": "rich_text", "elements": list(elements)}


def paragraph(text: str, *, bold: bool = False) -> Block:
    text = shorten(text, limits.TEXT)
    return rich_text(section(span(text, "bold") if bold else span(text)))


def quote(text: str) -> Block:
    return rich_text({"type": "rich_text_quote", "elements": [span(shorten(text, limits.TEXT))]})


def context(*texts: str) -> Block:
    kept = [text for text in texts if text] or [""]
    last = limits.CONTEXT_ELEMENTS - 1
    if len(kept) > limits.CONTEXT_ELEMENTS:
        kept[last:] = [" · ".join(kept[last:])]
    return {"type": "context", "elements": [plain(text) for text in kept]}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, limits.HEADER)}


def folded(title: str, *children: Block) -> Block:
    return {
        "type": "container",
        "title": plain(title, limits.HEADER),
        "is_collapsible": True,
        "default_collapsed": True,
        "child_blocks": list(children),
    }


def picture(title: str, file_id: str) -> Block:
    alt_text = f"Chart: {shorten(title, limits.CAPTION)}".removesuffix(": ")
    return {"type": "image", "alt_text": alt_text, "slack_file": {"id": file_id}}


def confirmation(title: str, text: str, label: str) -> Block:
    """The dialog before something that can't be undone."""
    return {
        "title": plain(title, limits.CONFIRM_TITLE),
        "text": plain(text, limits.CONFIRM_TEXT),
        "confirm": plain(label, limits.CONFIRM_LABEL),
        "deny": plain("Cancel"),
        "style": "danger",
    }


def button(
    label: str,
    action_id: str,
    value: str = "",
    *,
    style: str | None = None,
    url: str | None = None,
    confirm: Block | None = None,
) -> Block:
    """`confirm` is a `confirmation`. An id, value or address is never shortened."""
    for name, text, limit in (
        ("action_id", action_id, limits.ACTION_ID),
        ("value", value, limits.BUTTON_VALUE),
        ("url", url or "", limits.URL),
    ):
        if not limits.fits(text, limit):
            raise ValueError(f"A button's {name} holds at most {limit} characters")
    optional = {"value": value, "style": style, "url": url, "confirm": confirm}
    return {
        "type": "button",
        "action_id": str(action_id),
        "text": plain(label, limits.BUTTON_LABEL),
        **{key: item for key, item in optional.items() if item},
    }


def actions(*elements: Block) -> Block:
    return {"type": "actions", "elements": list(elements[: limits.ACTION_ELEMENTS])}
