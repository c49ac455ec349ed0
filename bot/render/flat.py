"""Blocks read out as text, and text made safe for the `text` argument, which Slack reads as markup."""

import html
import re
from collections.abc import Callable

from bot.render.blocks import Block
from bot.render.limits import shorten

_BREAK = "\u200b"  # invisible, and ends whatever Slack was about to recognise
_LIVE = re.compile(r"@(?=(?:here|channel|everyone)\b)|:(?=//)|www(?=\.)|`(?=``)", re.IGNORECASE)
_DOMAIN = re.compile(r"(?<=\w)\.(?=[a-z]{2})", re.IGNORECASE)


def _escape(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{_BREAK}", html.escape(text, quote=False))


def _disarm(text: str) -> str:
    return _DOMAIN.sub(f".{_BREAK}", _escape(text))


def _fence(text: str) -> str:
    return f"```\n{_escape(text)}\n```"


def one_line(text: str, limit: int) -> str:
    return _disarm(" ".join(shorten(text, limit).split()))


def bare_text(blocks: list[Block]) -> str:
    """A message's whole text, for when Slack takes no blocks."""
    return read(blocks, _disarm, _fence)


def read(blocks: list[Block], prose: Callable[[str], str] = str, code: Callable[[str], str] = str) -> str:
    """The text of rich text, headers and contexts."""
    lines = []
    for block in blocks:
        match block["type"]:
            case "rich_text":
                lines.append(read(block["elements"], prose, code))
            case "header":
                lines.append(prose(block["text"]["text"]))
            case "context":
                lines += [prose(element["text"]) for element in block["elements"]]
            case "rich_text_section":
                lines.append(prose(_joined(block)))
            case "rich_text_quote":
                lines.append(prose(f"“{_joined(block)}”"))
            case "rich_text_preformatted":
                lines.append(code(_joined(block)))
            case "rich_text_list":
                for number, item in enumerate(block["elements"], block.get("offset", 0) + 1):
                    mark = f"{number}." if block["style"] == "ordered" else "•"
                    lines.append(f"{'    ' * block.get('indent', 0)}{mark} {prose(_joined(item))}")
    return "\n".join(lines)


def _joined(element: Block) -> str:
    return "".join(span["text"] for span in element["elements"])
