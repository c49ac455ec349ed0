"""Admitting what the bot wants to show. Whatever is refused, or would be live, is recorded."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bot.sandbox.slack.blocks import refuse, require_message, require_view
from bot.sandbox.slack.live import find_live, is_false
from bot.sandbox.slack.model import WORKSPACE_URL, Json, Refusal
from bot.sandbox.slack.reading import walk
from bot.sandbox.slack.rules import Problem
from bot.sandbox.slack.workspace import Workspace

_POSTED_CHARACTERS = 40_000
_UNMODELLED = {"attachments", "file_ids", "markdown_text", "metadata", "reply_broadcast"}
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif")


@contextmanager
def _recorded(slack: Workspace, method: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        slack.violations.append(f"{refusal.error}: {'; '.join(refusal.details)} in {method}")
        raise


def admit_message(
    slack: Workspace, method: str, arguments: Json, *, private: bool = False
) -> tuple[str, list[Json]]:
    text, blocks = arguments.get("text"), arguments.get("blocks")
    editing = method == "chat.update"
    with _recorded(slack, method):
        if unmodelled := _UNMODELLED & arguments.keys():
            raise Refusal("invalid_arguments", [f"the stand-in does not model {min(unmodelled)}"])
        text = "" if text is None else str(text)
        require_message(blocks, text, slack.unconfirmed, editing=editing)
        blocks = blocks or []
        refuse("invalid_blocks", "blocks", _unavailable(slack, method, blocks))
    if len(text) > _POSTED_CHARACTERS:
        slack.violations.append(f"truncated: {len(text)} characters of text in {method}")
        text = text[:_POSTED_CHARACTERS]
    if "```" in text and not blocks and is_false(arguments.get("mrkdwn")):
        slack.violations.append(f"raw_markup: a code block with mrkdwn off in {method}")

    if editing or method == "chat.postEphemeral":
        unfurls = slack.unconfirmed.edits_unfurl
    else:
        unfurls = not (is_false(arguments.get("unfurl_links")) and is_false(arguments.get("unfurl_media")))
    # Nobody is notified of a mention that only its one reader can see.
    harmless = (*slack.intended, slack.mention, WORKSPACE_URL, *(["<@"] if private else []))
    for kind, what in dict.fromkeys(find_live(text, blocks, arguments)):
        if (kind != "unfurl" or unfurls) and not what.startswith(harmless):
            slack.violations.append(f"{'ping' if kind == 'ping' else 'unfurl'}: {what} in {method}")
    return text, blocks


def admit_view(slack: Workspace, method: str, view: Any, kind: str) -> Json:
    with _recorded(slack, method):
        require_view(view, slack.unconfirmed)
        if view["type"] != kind:
            refuse("invalid_arguments", "view", [("must be a valid enum value", "/type")])
        refuse("invalid_arguments", "view/blocks", _unavailable(slack, method, view["blocks"]))
    return dict(view)


def _unavailable(slack: Workspace, method: str, blocks: list[Json]) -> list[Problem]:
    """Sound blocks that this workspace cannot show, or not yet."""
    refused = slack.refused_blocks | slack.unconfirmed.blocks_refused_by.get(method, set())
    problems = []
    for index, block in enumerate(blocks):
        if block["type"] in ("data_table", "data_visualization") and not refused:
            continue  # The largest blocks, and they hold no images.
        for node in walk(block):
            if node.get("type") in refused:
                problems.append((f"unsupported type: {node['type']}", f"/{index}/type"))
            if "language" in node and slack.unconfirmed.code_language_refused:
                problems.append(("must be a valid enum value", f"/{index}/language"))
            if "slack_file" in node and not _image_ready(slack, node["slack_file"]):
                problems.append(("invalid slack file", f"/{index}/slack_file"))
    return problems


def _image_ready(slack: Workspace, reference: Json) -> bool:
    file = slack.files.get(reference.get("id") or reference["url"].rpartition("/")[2])
    if (
        not file
        or file.deleted
        or file.completed_at is None
        or not file.name.lower().endswith(_IMAGE_ENDINGS)
    ):
        return False
    return time.monotonic() - file.completed_at >= slack.unconfirmed.file_ready_after
