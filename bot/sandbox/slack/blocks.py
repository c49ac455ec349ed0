"""Whether Slack would take a message or a view. No I/O."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from bot.sandbox.slack.model import Json, Refusal
from bot.sandbox.slack.reading import identified, walk
from bot.sandbox.slack.rules import Problem, counting_utf16, length, repeats
from bot.sandbox.slack.shapes import MESSAGE_BLOCKS, VIEW
from bot.sandbox.slack.unconfirmed import Unconfirmed

_CELL_CHARACTERS = {"table": 10_000, "data_table": 20_000}
_TEXT_KEYS = ("text", "alt_text", "title", "caption", "label", "name", "x_label", "y_label")
_FENCED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING_OR_RULE = re.compile(r" {0,3}(#{1,6} .*|([-*_])( *\2){2,} *)")
_TABLE_RULE = re.compile(r"[ |:]*-[ |:-]*")


def check_message(blocks: Any, text: str | None = None) -> list[str]:
    """Why Slack would refuse this message as a post or as an edit. Empty if it would take it."""
    return _problems(lambda: require_message(blocks, text, Unconfirmed(), editing=True))


def check_view(view: Any) -> list[str]:
    """Why Slack would refuse this modal or Home tab. Empty if it would take it."""
    return _problems(lambda: require_view(view, Unconfirmed()))


def _problems(require: Callable[[], None]) -> list[str]:
    try:
        require()
    except Refusal as refusal:
        return [f"{refusal.error}: {detail}" for detail in refusal.details] or [refusal.error]
    return []


def refuse(error: str, root: str, problems: list[Problem]) -> None:
    if problems:
        raise Refusal(error, [f"{complaint} [json-pointer:/{root}{at}]" for complaint, at in problems])


def require_message(blocks: Any, text: str | None, unconfirmed: Unconfirmed, *, editing: bool) -> None:
    counting_utf16.set(unconfirmed.counts_utf16)
    if blocks is not None and not isinstance(blocks, list):
        raise Refusal("invalid_blocks_format")
    if not blocks and not text:
        raise Refusal("no_text")
    if editing and text and len(text.encode(errors="surrogatepass")) > 4000:
        raise Refusal("msg_too_long", ["text must be at most 4000 bytes"])
    if not blocks:
        return
    refuse("invalid_blocks", "blocks", MESSAGE_BLOCKS(blocks))
    markdown = [block["text"] for block in blocks if block["type"] == "markdown"]
    if sum(map(length, markdown)) > 12_000:
        raise Refusal("msg_too_long", ["markdown must be at most 12000 characters"])
    refuse("invalid_blocks", "blocks", [(clash, "") for clash in _clashes(blocks, markdown, unconfirmed)])

    uncounted = () if unconfirmed.total_counts_data_blocks else ("data_table", "data_visualization")
    total = _characters([block for block in blocks if block["type"] not in uncounted])
    most = unconfirmed.total_with_markdown if markdown else unconfirmed.total_without_markdown
    if total > most and (unconfirmed.total_applies_to_edits or not editing):
        raise Refusal("msg_blocks_too_long", [f"{total} characters in blocks, and at most {most} fit"])


def require_view(view: Any, unconfirmed: Unconfirmed) -> None:
    counting_utf16.set(unconfirmed.counts_utf16)
    refuse("invalid_arguments", "view", VIEW(view))
    refuse("invalid_arguments", "view/blocks", [(clash, "") for clash in _surface_clashes(view["blocks"])])
    if len(json.dumps(view, ensure_ascii=False).encode(errors="surrogatepass")) > 250_000:
        raise Refusal("view_too_large")


def _characters(node: Any) -> int:
    return sum(
        length(text) for each in walk(node) for key in _TEXT_KEYS if type(text := each.get(key)) is str
    )


def _surface_clashes(blocks: list[Json]) -> Iterator[str]:
    children = [child for block in blocks for child in block.get("child_blocks", [])]
    if repeats(block["block_id"] for block in blocks + children if "block_id" in block):
        yield "block_id already exists"
    for kind, most in _CELL_CHARACTERS.items():
        if _characters([block["rows"] for block in blocks + children if block["type"] == kind]) > most:
            yield f"{kind} cells must hold at most {most} characters"


def _clashes(blocks: list[Json], markdown: list[str], unconfirmed: Unconfirmed) -> Iterator[str]:
    yield from _surface_clashes(blocks)
    expanded = [kind for text in markdown for kind in _expand(text)]
    if len(blocks) - len(markdown) + len(expanded) > 50:
        yield "no more than 50 items allowed"
    kinds = Counter(expanded + [block["type"] for _, block in identified(blocks)])
    if unconfirmed.one_table_a_message and kinds["table"] + kinds["data_table"] > 1:
        yield "only_one_table_allowed"
    if kinds["data_visualization"] > 2:
        yield "no more than 2 data_visualization blocks allowed"


def _expand(markdown: str) -> Iterator[str]:
    """The blocks that Slack makes of Markdown: one for each heading, rule, table and run of prose."""
    kinds: list[str] = []
    for line in _FENCED.sub("code", markdown).splitlines():
        if _HEADING_OR_RULE.fullmatch(line):
            kinds.append("single")
        elif "|" in line and kinds[-1:] == ["table"]:
            continue
        elif "|" in line and kinds[-1:] == ["prose"] and _TABLE_RULE.fullmatch(line):
            kinds[-1] = "table"
        elif line.strip():
            kinds.append("prose")
        elif kinds[-1:] == ["table"]:
            kinds.append("gap")
    for kind, run in groupby(kinds):
        if kind == "single":
            yield from run
        elif kind != "gap":
            yield kind
