"""Messages and views as Slack sends them to an app."""

from bot.sandbox.slack import forms
from bot.sandbox.slack.model import APP_ID, BOT_ID, TEAM_ID, Json, Message, Version, View
from bot.sandbox.slack.reading import TOKEN, decode
from bot.sandbox.slack.workspace import Workspace


def _rich_text(elements: list[Json]) -> Json:
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def _typed_blocks(markup: str) -> list[Json]:
    """Slack sends what a person typed twice: as `text` and as rich text."""
    elements: list[Json] = []
    parts = [*TOKEN.split(markup), "", ""]
    for text, target, label in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if text:
            elements.append({"type": "text", "text": decode(text)})
        if target.startswith("@"):
            elements.append({"type": "user", "user_id": target[1:]})
        elif target.startswith("#"):
            elements.append({"type": "channel", "channel_id": target[1:]})
        elif target.startswith("!"):
            elements.append({"type": "broadcast", "range": target[1:]})
        elif target:
            elements.append({"type": "link", "url": decode(target), "text": decode(label or target)})
    return [_rich_text(elements)] if elements else []


def _read_back(blocks: list[Json]) -> list[Json]:
    """Every block gets an id, and Markdown does not come back as it was sent."""
    stored = (
        _rich_text([{"type": "text", "text": b["text"]}]) if b["type"] == "markdown" else b for b in blocks
    )
    return [{"block_id": f"auto{index}", **block} for index, block in enumerate(stored)]


def message_json(slack: Workspace, message: Message, version: Version | None = None) -> Json:
    version = version or message.versions[-1]
    body: Json = {
        "type": "message",
        "user": message.user,
        "team": slack.users[message.user].team_id,
        "ts": message.ts,
        "text": version.text,
    }
    if blocks := version.blocks or _typed_blocks(version.text):
        body["blocks"] = _read_back(blocks)
    if message.from_bot:
        body |= {"bot_id": BOT_ID, "app_id": APP_ID}
    else:
        body["client_msg_id"] = f"typed-{message.ts}"
    if message.thread_ts:
        body["thread_ts"] = message.thread_ts
        if root := slack.history[message.channel].get(message.thread_ts):
            body["parent_user_id"] = root.user
    elif replies := message.reply_count:
        body |= {"thread_ts": message.ts, "reply_count": replies}
    if message.files:
        body["files"] = [file.wire() for file in message.files]
    return body | message.extra


def tombstone_json(message: Message) -> Json:
    return {
        "type": "message",
        "subtype": "tombstone",
        "user": "USLACKBOT",
        "text": "This message was deleted.",
        "hidden": True,
        "ts": message.ts,
        "thread_ts": message.ts,
        "reply_count": message.reply_count,
    }


def view_json(view: View) -> Json:
    return {
        "private_metadata": "",
        "callback_id": "",
        **view.content,
        "blocks": _read_back(view.blocks),
        "id": view.id,
        "hash": view.hash,
        "team_id": TEAM_ID,
        "app_installed_team_id": TEAM_ID,
        "app_id": APP_ID,
        "bot_id": BOT_ID,
        "state": {"values": forms.state(view)},
    }
