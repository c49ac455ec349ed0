"""Slack's incoming text: mentions, links and entities, and the content that arrives beside it."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

# Only Slack's own forms match, because a slash command's text may hold a bare "a < 5 and b > 3".
TOKEN = re.compile(
    r"<(?:@(?P<user>\w++)|#(?P<channel>\w++)|!(?P<special>[a-z][^<>|]*+)"
    r"|(?P<url>(?:[A-Za-z][A-Za-z0-9+.-]*+://|mailto:|tel:)[^\s<>|]++))(?:\|(?P<label>[^<>]*+))?>"
)
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_ENTITY = re.compile("|".join(_ENTITIES))
_TOKEN_OR_ENTITY = re.compile(f"{TOKEN.pattern}|{_ENTITY.pattern}")
_SCHEME = re.compile(r"\A(?:https?://|mailto:|tel:)", re.IGNORECASE)

# Punctuation that addresses the bot, as opposed to the start of "-5", ".5" or ":tada:".
_ADDRESSING = re.compile(r"(?:\s*+(?:[,;，：、]|[-–—:.!]++(?!\S)))*+")
_ATTACHED_COLON = re.compile(r"\A:(?![\w+-]++:)")
_PREVIEW_FIELDS = ("from_url", "original_url", "app_unfurl_url", "is_app_unfurl", "service_name")


def mentioned_users(text: str) -> list[str]:
    """Each id once, in order."""
    return list(dict.fromkeys(token["user"] for token in TOKEN.finditer(text) if token["user"]))


def mentioned_channels(text: str) -> list[str]:
    """The ids whose names have to be looked up, each once, in order."""
    unnamed = (token["channel"] for token in TOKEN.finditer(text) if not token["label"])
    return list(dict.fromkeys(filter(None, unnamed)))


def decode(text: str, names: Mapping[str, str]) -> str:
    """The text as its author saw it. `names` are by user or channel id."""

    def plain(token: re.Match[str]) -> str:
        if token[0] in _ENTITIES:
            return _ENTITIES[token[0]]
        label = _unescape(token["label"] or "")
        if user := token["user"]:
            return names.get(user) or label or f"@{user}"
        if channel := token["channel"]:
            return "#" + (label or names.get(channel) or channel)
        if special := token["special"]:
            kind, _, rest = special.partition("^")
            if kind == "date":
                return label or rest.partition("^")[0]
            return "@" + (label.removeprefix("@") or rest or kind)
        url = _unescape(token["url"])
        if not label:
            return url.removeprefix("mailto:")
        return label if _address(label) == _address(url) else f"{label} ({url})"

    # One pass, so that nothing decoded is read as markup again.
    return _TOKEN_OR_ENTITY.sub(plain, text)


def without_mention(text: str, bot_user_id: str) -> str:
    """Drop the bot's mention and the punctuation that only addressed it. The rest stays encoded."""
    mention = rf"<@{re.escape(bot_user_id)}(?:\|[^<>]*+)?>"
    first, *rest = re.split(rf"\*{mention}:?\*|_{mention}:?_|{mention}", text)
    if not rest:
        return text.strip()
    pieces = [first]
    for piece in rest:
        piece = _ATTACHED_COLON.sub("", piece)
        addressing = _ADDRESSING.match(piece)
        pieces.append(piece[addressing.end() if addressing else 0 :])
    pieces = [piece.strip(" \t\xa0") for piece in pieces]
    closing = pieces.pop().rstrip() if not pieces[-1].strip().strip("?!？") else None
    question = " ".join(filter(None, pieces)).strip()
    if closing is None or not question:
        return question
    return question.rstrip(" ,，") + closing.strip()


def attached_text(event: Mapping[str, Any]) -> tuple[str, tuple[str, ...]]:
    """A message's pasted tables and forwarded messages as encoded text, and the names of what is unread."""
    parts: list[str] = []
    unread: list[str] = []
    _read_beside_text(event, parts, unread)
    return "\n\n".join(filter(None, parts)), tuple(unread)


def _read_beside_text(message: Mapping[str, Any], parts: list[str], unread: list[str]) -> None:
    for block in message.get("blocks") or ():
        if block.get("type") in ("table", "data_table"):
            rows = (" | ".join(map(_cell, row)) for row in block.get("rows") or ())
            parts.append("\n".join(rows))
        elif block.get("type") in ("image", "video", "file", "data_visualization"):
            unread.append(block.get("alt_text") or "an embedded item")
    unread += [file.get("name") or file.get("title") or "a file" for file in message.get("files") or ()]
    for attachment in message.get("attachments") or ():
        forwarded = attachment.get("is_share") or attachment.get("is_msg_unfurl")
        if not forwarded and any(attachment.get(field) for field in _PREVIEW_FIELDS):
            continue
        found = len(parts) + len(unread)
        if forwarded and attachment.get("text"):
            parts.append(f"Forwarded message:\n{attachment['text']}")
        _read_beside_text(attachment, parts, unread)
        if len(parts) + len(unread) == found:
            unread.append(
                attachment.get("title") or ("a forwarded message" if forwarded else "an attachment")
            )


def _cell(cell: Mapping[str, Any] | None) -> str:
    text = " ".join("".join(_inline(cell or {})).split())
    return '"' + text.replace('"', '""') + '"' if "|" in TOKEN.sub("", text) else text


def _inline(element: Mapping[str, Any]) -> Iterator[str]:
    """A cell's content in the markup that a message's text would have."""
    text = escape(str(element.get("text", element.get("value", ""))), quote=False)
    match element.get("type"):
        case "user":
            yield f"<@{element['user_id']}>"
        case "channel":
            yield f"<#{element['channel_id']}>"
        case "usergroup":
            yield f"<!subteam^{element['usergroup_id']}>"
        case "broadcast":
            yield f"<!{element['range']}>"
        case "emoji":
            yield f":{element['name']}:"
        case "date":
            yield escape(str(element.get("fallback") or element["timestamp"]), quote=False)
        case "link":
            url = escape(element["url"], quote=False).replace("|", "%7C")
            yield f"<{url}|{text}>" if text else f"<{url}>"
        case _:
            yield text
            for child in element.get("elements") or ():
                yield from _inline(child)
            if "elements" in element:
                yield " "


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text)


def _address(link: str) -> str:
    return _SCHEME.sub("", link).rstrip("/").casefold()
