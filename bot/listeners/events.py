"""Messages, their edits and deletions, and Home being opened."""

import asyncio
import time
from collections import deque
from collections.abc import Mapping
from typing import Any
from weakref import WeakValueDictionary

from slack_bolt.async_app import AsyncApp
from sqlalchemy.orm import Session

from bot.core import markup
from bot.core.values import clean
from bot.slack.audience import MARK_SECONDS, is_dm
from bot.store import marks
from bot.work import hearing, home
from bot.work.context import Work

_FROM_PEOPLE = (None, "thread_broadcast", "file_share", "me_message")
# Its reminders quote a mention, and Slack does not mark it as a bot.
_SLACKBOT = "USLACKBOT"
_TWINS_REMEMBERED = 256

Payload = Mapping[str, Any]


def register(app: AsyncApp, work: Work) -> None:
    # Messages are stored in the order that they came, though each has its own task.
    lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
    # A mention comes as two events. The database would drop the second too, but at the cost of a write.
    stored: deque[tuple[str, str]] = deque(maxlen=_TWINS_REMEMBERED)

    async def on_message(body: Payload, event: Payload) -> None:
        async with lines.setdefault(event["channel"], asyncio.Lock()):
            if body.get("is_ext_shared_channel"):
                await work.inbox.write(_mark_shared, event["channel"])
            await _dispatch(work, event, stored)

    async def on_home_opened(event: Payload) -> None:
        if event.get("tab") == "home":
            work.slack.tasks.spawn(home.publish(work, event["user"]))

    app.event("app_mention")(on_message)
    app.event("message")(on_message)
    app.event("app_home_opened")(on_home_opened)


async def _dispatch(work: Work, event: Payload, stored: deque[tuple[str, str]]) -> None:
    channel, subtype = event["channel"], event.get("subtype")
    message, before = event.get("message") or {}, event.get("previous_message") or {}
    if subtype == "message_deleted" or message.get("subtype") == "tombstone":
        was = _said(work, channel, before)
        thread_ts = before.get("thread_ts")
        ts = event.get("deleted_ts") or message["ts"]
        await work.inbox.write(
            hearing.hear_deletion, work, channel, ts, thread_ts, bool(was and (was.mentions_bot or was.in_dm))
        )
    elif subtype == "message_changed":
        # A link preview or a new reply changes a message too.
        if (said := _said(work, channel, message)) and message.get("text") != before.get("text"):
            await work.inbox.write(hearing.hear_edit, work, said, event["event_ts"])
    elif (said := _said(work, channel, event)) and (said.mentions_bot or said.in_dm or said.thread_ts):
        if (channel, said.ts) in stored:
            return
        if said.mentions_bot or said.in_dm:
            await work.slack.directory.warm(said.user, None if said.in_dm else channel)
        if await work.inbox.write(hearing.hear, work, said):
            stored.append((channel, said.ts))


def _said(work: Work, channel: str, message: Payload) -> hearing.Said | None:
    """None unless a person wrote it."""
    bot_user = work.slack.workspace.bot_user
    if (
        message.get("subtype") not in _FROM_PEOPLE
        or message.get("bot_id")
        or message.get("user") in (None, bot_user, _SLACKBOT)
    ):
        return None
    attached, unread = markup.attached_text(message)
    typed = message.get("text") or ""
    text = markup.without_mention(typed, bot_user)
    return hearing.Said(
        user=message["user"],
        channel=channel,
        ts=message["ts"],
        thread_ts=message.get("thread_ts") if message.get("thread_ts") != message["ts"] else None,
        text=clean("\n\n".join(filter(None, [text, attached]))),
        mentions_bot=bot_user in markup.mentioned_users(typed),
        in_dm=is_dm(channel),
        unread=tuple(" ".join(clean(name).split()) for name in unread),
    )


def _mark_shared(session: Session, channel: str) -> None:
    now = time.time()
    if not marks.any_between(session, marks.Kind.SHARED, channel, now - MARK_SECONDS):
        marks.add(session, marks.Kind.SHARED, channel, now)
