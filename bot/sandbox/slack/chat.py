"""Writing messages: the chat methods, thread statuses and response URLs."""

import time

from bot.sandbox.slack.access import known_channel, required, thread_root, writable_channel
from bot.sandbox.slack.content import admit_message
from bot.sandbox.slack.live import is_true
from bot.sandbox.slack.model import BOT_USER_ID, Change, Channel, Json, Message, Refusal
from bot.sandbox.slack.wire import message_json
from bot.sandbox.slack.workspace import Workspace

RESPONSE_URL_USES = 5


def _destination(slack: Workspace, arguments: Json) -> Channel:
    target = required(arguments, "channel")
    if target in slack.users and not slack.users[target].deleted:
        target = slack.dm(target)
    return writable_channel(slack, target, uninvited="chat:write.public" in slack.scopes)


def _existing(slack: Workspace, channel_id: str, ts: str) -> Message:
    message = slack.history[known_channel(slack, channel_id).id].get(ts)
    if message is None or message.deleted or message.visible_to:
        raise Refusal("message_not_found")
    return message


def post_message(slack: Workspace, arguments: Json) -> Json:
    channel = _destination(slack, arguments)
    thread_ts = thread_root(slack, channel, arguments.get("thread_ts"))
    text, blocks = admit_message(slack, "chat.postMessage", arguments)
    message = slack.post(channel.id, BOT_USER_ID, text, blocks, thread_ts=thread_ts)
    return {"channel": channel.id, "ts": message.ts, "message": message_json(slack, message)}


def post_ephemeral(slack: Workspace, arguments: Json) -> Json:
    channel = _destination(slack, arguments)
    user = required(arguments, "user")
    if user not in channel.members or slack.users[user].deleted:
        raise Refusal("user_not_in_channel")
    text, blocks = admit_message(slack, "chat.postEphemeral", arguments, private=True)
    thread_ts = arguments.get("thread_ts") or None
    message = slack.post(channel.id, BOT_USER_ID, text, blocks, thread_ts=thread_ts, visible_to=user)
    return {"message_ts": message.ts}


def update(slack: Workspace, arguments: Json) -> Json:
    message = _existing(slack, required(arguments, "channel"), required(arguments, "ts"))
    if not message.from_bot:
        raise Refusal("cant_update_message")
    if slack.channels[message.channel].archived:
        raise Refusal("is_inactive")
    text, blocks = admit_message(slack, "chat.update", arguments)
    if slack.unconfirmed.block_mismatch and _has_rich_text(message.blocks) and not _has_rich_text(blocks):
        raise Refusal("block_mismatch")
    slack.rewrite(message, text if "text" in arguments else message.text, blocks)
    return {
        "channel": message.channel,
        "ts": message.ts,
        "text": text,
        "message": message_json(slack, message),
    }


def _has_rich_text(blocks: list[Json]) -> bool:
    return any(block["type"] in ("rich_text", "markdown") for block in blocks)


def delete(slack: Workspace, arguments: Json) -> Json:
    message = _existing(slack, required(arguments, "channel"), required(arguments, "ts"))
    if not message.from_bot:
        raise Refusal("cant_delete_message")
    slack.remove(message)
    return {"channel": message.channel, "ts": message.ts}


def set_thread_status(slack: Workspace, arguments: Json) -> Json:
    if not slack.unconfirmed.thread_status_works:
        raise Refusal("method_deprecated")
    channel = writable_channel(slack, required(arguments, "channel_id"))
    thread_ts = required(arguments, "thread_ts")
    if thread_ts not in slack.history[channel.id]:
        raise Refusal("invalid_thread_ts")
    slack.statuses[channel.id, thread_ts] = (required(arguments, "status"), time.monotonic())
    slack.announce(Change("status", channel.id))
    return {}


def respond(slack: Workspace, key: str, body: Json) -> Json:
    """A post to a response URL."""
    url = slack.response_urls.get(key)
    if url is None or time.monotonic() - url.issued_at > slack.response_url_seconds:
        raise Refusal("expired_url")
    if url.uses >= RESPONSE_URL_USES:
        raise Refusal("used_url")
    url.uses += 1
    original = url.original
    if original and is_true(body.get("delete_original")):
        slack.remove(original)
    elif original and is_true(body.get("replace_original", slack.unconfirmed.click_response_replaces)):
        if original.deleted:
            raise Refusal("message_not_found")
        slack.rewrite(
            original, *admit_message(slack, "response_url", body, private=bool(original.visible_to))
        )
    else:
        post_response(slack, "response_url", url.user, url.channel, body)
    return {}


def post_response(slack: Workspace, method: str, user: str, channel: str, body: Json) -> None:
    """A reply to a command or a click, which needs no membership."""
    private = body.get("response_type") != "in_channel"
    text, blocks = admit_message(slack, method, body, private=private)
    thread_ts = thread_root(slack, slack.channels[channel], body.get("thread_ts"))
    slack.post(channel, BOT_USER_ID, text, blocks, thread_ts=thread_ts, visible_to=user if private else None)
