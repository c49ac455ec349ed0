"""Reading the workspace: who is who, and what was said where."""

from collections.abc import Callable
from typing import TypeVar

from bot.sandbox.slack.access import known_channel, require_scope, required
from bot.sandbox.slack.live import is_true
from bot.sandbox.slack.model import (
    BOT_ID,
    BOT_USER_ID,
    DOMAIN,
    TEAM_ID,
    WORKSPACE_URL,
    Channel,
    Json,
    Message,
    Refusal,
    User,
)
from bot.sandbox.slack.wire import message_json, tombstone_json
from bot.sandbox.slack.workspace import Workspace

T = TypeVar("T")

_OUTSIDE_ORGANISATION = "E0OTHER001"


def auth_test(slack: Workspace, _: Json) -> Json:
    return {
        "url": WORKSPACE_URL,
        "team": DOMAIN.title(),
        "team_id": TEAM_ID,
        "user": slack.users[BOT_USER_ID].name,
        "user_id": BOT_USER_ID,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    } | ({"enterprise_id": slack.enterprise_id} if slack.enterprise_id else {})


def open_connection(slack: Workspace, _: Json) -> Json:
    return {"url": slack.base_url.replace("http", "ws", 1) + slack.socket_path}


def _user(slack: Workspace, user_id: str) -> User:
    if user_id not in slack.users:
        raise Refusal("user_not_found")
    return slack.users[user_id]


def user_info(slack: Workspace, arguments: Json) -> Json:
    user = _user(slack, required(arguments, "user"))
    profile = {"display_name": user.name, "real_name": user.name.title()}
    organisation = _OUTSIDE_ORGANISATION if user.external else slack.enterprise_id
    grid = {"enterprise_user": {"id": user.id, "enterprise_id": organisation, "teams": [user.team_id]}}
    return {
        "user": {
            "id": user.id,
            "team_id": user.team_id,
            "name": user.name,
            "real_name": profile["real_name"],
            "profile": profile,
            "tz": user.tz,
            "deleted": user.deleted,
            "is_bot": user.is_bot,
            "is_admin": user.admin,
            "is_owner": False,
            "is_restricted": user.guest,
            "is_ultra_restricted": False,
            **(grid if slack.enterprise_id else {}),
        }
    }


def _readable(slack: Workspace, arguments: Json, right: str) -> Channel:
    channel = known_channel(slack, required(arguments, "channel"))
    require_scope(slack, f"{channel.family}:{right}")
    if right == "history" and not channel.bot_is_member:
        raise Refusal("not_in_channel")
    return channel


def conversation_info(slack: Workspace, arguments: Json) -> Json:
    channel = _readable(slack, arguments, "read")
    info: Json = {
        "id": channel.id,
        "is_im": channel.is_im,
        "is_archived": channel.archived,
        "is_shared": channel.ext_shared,
        "is_ext_shared": channel.ext_shared,
        "is_pending_ext_shared": channel.pending_ext_shared,
    }
    if channel.is_im:
        return {"channel": info | {"user": min(channel.members)}}
    return {
        "channel": info
        | {
            "name": channel.name,
            "is_channel": not channel.is_mpim,
            "is_mpim": channel.is_mpim,
            "is_private": channel.private,
            "is_member": channel.bot_is_member,
        }
    }


def open_conversation(slack: Workspace, arguments: Json) -> Json:
    user = _user(slack, required(arguments, "users"))
    if user.deleted or user.is_bot:
        raise Refusal("user_disabled" if user.deleted else "cannot_dm_bot")
    return {"channel": {"id": slack.dm(user.id)}}


def _page(items: list[T], key: Callable[[T], str], arguments: Json, most: int) -> tuple[list[T], Json]:
    """A cursor names the next item, so a page does not shift when something is added."""
    start = 0
    if cursor := arguments.get("cursor"):
        keys = [f"next:{key(item)}" for item in items]
        if cursor not in keys:
            raise Refusal("invalid_cursor")
        start = keys.index(cursor)
    end = start + min(int(arguments.get("limit", 0)) or 100, most)
    more = end < len(items)
    next_cursor = f"next:{key(items[end])}" if more else ""
    return items[start:end], {"has_more": more, "response_metadata": {"next_cursor": next_cursor}}


def members(slack: Workspace, arguments: Json) -> Json:
    channel = _readable(slack, arguments, "read")
    everyone = sorted({*channel.members, *([BOT_USER_ID] if channel.bot_is_member else [])})
    page, paging = _page(everyone, str, arguments, 1000)
    return {"members": page, "response_metadata": paging["response_metadata"]}


def history(slack: Workspace, arguments: Json) -> Json:
    messages = slack.history[_readable(slack, arguments, "history").id].values()
    top = [m for m in reversed(messages) if not m.thread_ts or m.extra.get("subtype") == "thread_broadcast"]
    return _listing(slack, _between(top, arguments), arguments)


def replies(slack: Workspace, arguments: Json) -> Json:
    first = slack.history[_readable(slack, arguments, "history").id].get(required(arguments, "ts"))
    if first is None or not _listed(first):
        raise Refusal("thread_not_found")
    # The root comes first whatever span was asked for.
    return _listing(slack, [first, *_between(first.replies, arguments)], arguments)


def _listed(message: Message) -> bool:
    return not message.visible_to and (not message.deleted or message.tombstone)


def _between(messages: list[Message], arguments: Json) -> list[Message]:
    oldest, latest = float(arguments.get("oldest") or 0), float(arguments.get("latest") or "inf")
    ends = (oldest, latest) if is_true(arguments.get("inclusive")) else ()
    return [m for m in messages if _listed(m) and (oldest < float(m.ts) < latest or float(m.ts) in ends)]


def _listing(slack: Workspace, messages: list[Message], arguments: Json) -> Json:
    most = 15 if slack.unconfirmed.history_restricted else 999
    page, paging = _page(messages, lambda message: message.ts, arguments, most)
    listed = [
        tombstone_json(message) if message.deleted else message_json(slack, message) for message in page
    ]
    return {"messages": listed, **paging}
