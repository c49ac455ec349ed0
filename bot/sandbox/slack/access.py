"""What a call must bring, and which conversations it may reach."""

from typing import Any

from bot.sandbox.slack.model import Channel, Json, Refusal
from bot.sandbox.slack.workspace import Workspace


def required(arguments: Json, name: str) -> Any:
    if name not in arguments:
        raise Refusal("invalid_arguments", [f"missing required field: {name}"])
    return arguments[name]


def require_scope(slack: Workspace, scope: str) -> None:
    if scope not in slack.scopes:
        slack.violations.append(f"missing_scope: {scope}")
        raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(slack.scopes)))


def known_channel(slack: Workspace, channel_id: str) -> Channel:
    """To the bot, a private conversation that it is not in does not exist."""
    channel = slack.channels.get(channel_id)
    if channel is None or (channel.private and not channel.bot_is_member):
        raise Refusal("channel_not_found")
    return channel


def writable_channel(slack: Workspace, channel_id: str, *, uninvited: bool = False) -> Channel:
    channel = known_channel(slack, channel_id)
    if channel.archived:
        raise Refusal("is_archived")
    if not (channel.bot_is_member or uninvited):
        raise Refusal("not_in_channel")
    return channel


def thread_root(slack: Workspace, channel: Channel, thread_ts: Any) -> str | None:
    """The thread that a reply lands in."""
    if not thread_ts:
        return None
    parent = slack.history[channel.id].get(thread_ts)
    if parent and not parent.visible_to and (not parent.deleted or parent.tombstone):
        if parent.thread_ts:
            slack.violations.append(f"thread_ts: {thread_ts} is a reply, not the root of its thread")
        return parent.thread_ts or parent.ts
    if slack.unconfirmed.reply_to_missing_root_fails:
        raise Refusal("cannot_reply_to_message")
    return None
