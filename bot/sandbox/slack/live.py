"""What in a message would act by itself: mentions that notify, and links that Slack would fetch."""

import re
from collections.abc import Iterator
from typing import Literal

from bot.sandbox.slack.model import Json
from bot.sandbox.slack.reading import plain, walk

Live = tuple[Literal["ping", "unfurl", "fetch"], str]

_MENTION = re.compile(r"<(?:@[UW]\w+|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_BARE_MENTION = re.compile(r"(?<!\w)@(?:here|channel|everyone)\b")
_LINK = re.compile(r"<(https?://[^<>|\s]+)")
_BARE_LINK = re.compile(r"(?:https?://|\bwww\.)[^<>|\s)]+")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


def _in_markup(text: str, *, bare_mentions: bool, bare_links: bool) -> Iterator[Live]:
    yield from (("ping", mention) for mention in _MENTION.findall(text))
    yield from (("unfurl", link) for link in _LINK.findall(text))
    prose = _CODE.sub(" ", text)
    if bare_mentions:
        yield from (("ping", mention) for mention in _BARE_MENTION.findall(prose))
    if bare_links:
        yield from (("unfurl", link) for link in _BARE_LINK.findall(prose))


def find_live(text: str, blocks: list[Json], arguments: Json) -> Iterator[Live]:
    parse = arguments.get("parse")
    names_linked = parse == "full" or is_true(arguments.get("link_names"))
    yield from _in_markup(text, bare_mentions=names_linked, bare_links=parse != "none")
    for node in walk(blocks):
        match node.get("type"):
            case "mrkdwn" | "markdown":
                parsed = not node.get("verbatim")
                yield from _in_markup(node["text"], bare_mentions=parsed, bare_links=parsed)
            case "user" | "usergroup" | "broadcast":
                yield "ping", plain({"type": "rich_text_section", "elements": [node]})
            case "link":
                yield "unfurl", node["url"]
            case "image" if "image_url" in node:
                yield "fetch", node["image_url"]


def is_true(argument: object) -> bool:
    return argument in (True, "1", "true")


def is_false(argument: object) -> bool:
    return argument in (False, "0", "false")
