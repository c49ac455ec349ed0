"""The state of one workspace, and who is told when it changes."""

import asyncio
import itertools
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from bot.sandbox.slack.faults import Faults
from bot.sandbox.slack.model import (
    BOT_USER_ID,
    TEAM_ID,
    Ack,
    Call,
    Change,
    Channel,
    File,
    Json,
    Message,
    User,
    View,
)
from bot.sandbox.slack.unconfirmed import Unconfirmed

T = TypeVar("T")

THREAD_STATUS_SECONDS = 120
# A predicate may also watch things outside Slack, which announce nothing.
_POLL_SECONDS = 0.05


@dataclass
class ResponseUrl:
    user: str
    channel: str
    original: Message | None  # Only a click has one.
    issued_at: float
    uses: int = 0


@dataclass
class Trigger:
    user: str
    issued_at: float
    used: bool = False


class Workspace:
    team_id = TEAM_ID
    bot_user_id = BOT_USER_ID
    mention = f"<@{BOT_USER_ID}>"

    def __init__(self, manifest: Json) -> None:
        self.manifest = manifest
        self.scopes: set[str] = set(manifest["oauth_config"]["scopes"]["bot"])
        self.subscribed: set[str] = set(
            manifest["settings"].get("event_subscriptions", {}).get("bot_events", [])
        )
        self.bot_token = f"xoxb-sandbox-{secrets.token_hex(8)}"
        self.app_token = f"xapp-sandbox-{secrets.token_hex(8)}"
        self.signing_secret = secrets.token_hex(16)
        self.base_url = ""
        self.socket_path = f"/link/{secrets.token_hex(8)}"
        self.request_url: str | None = None
        self.enterprise_id: str | None = None

        self.latency = 0.0
        self.rate_limits = True
        self.retry_delays: tuple[float, ...] = (0, 60, 300)
        self.ack_timeout = 3.0
        self.trigger_seconds = 3.0
        self.response_url_seconds = 1800.0
        self.unconfirmed = Unconfirmed()
        self.faults = Faults()
        self.refused_blocks: set[str] = set()
        self.answer_pings = True
        self.token_revoked = False

        bot_name = manifest["features"]["bot_user"]["display_name"]
        self.users = {BOT_USER_ID: User(BOT_USER_ID, bot_name, is_bot=True)}
        self.channels: dict[str, Channel] = {}
        self.history: defaultdict[str, dict[str, Message]] = defaultdict(dict)  # By channel, then ts.
        self.files: dict[str, File] = {}
        self.modals: defaultdict[str, list[View]] = defaultdict(list)  # Each person's stack.
        self.homes: dict[str, View] = {}
        self.statuses: dict[tuple[str, str], tuple[str, float]] = {}
        self.response_urls: dict[str, ResponseUrl] = {}
        self.triggers: dict[str, Trigger] = {}

        self.calls: list[Call] = []
        self.acks: list[Ack] = []
        self.violations: list[str] = []
        self.intended: set[str] = set()
        self.unseen: list[Message] = []

        self._dms: dict[str, str] = {}
        self._serial = itertools.count(1)
        self._last_microsecond = 0
        self._subscribers: list[Callable[[Change], object]] = []

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial):09d}"

    def new_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._last_microsecond, 1_000_000))

    def add_user(
        self, name: str, *, admin: bool = False, guest: bool = False, external: bool = False, tz: str = "UTC"
    ) -> str:
        user = User(self.new_id("U"), name, admin, guest, external, tz)
        self.users[user.id] = user
        for channel in self.channels.values():
            if channel.takes_newcomers:
                channel.members.add(user.id)
        return user.id

    def add_channel(
        self,
        name: str,
        *,
        members: Iterable[str] | None = None,
        private: bool = False,
        bot_is_member: bool = True,
        ext_shared: bool = False,
        pending_ext_shared: bool = False,
    ) -> str:
        """With no `members`, everybody is in it, people added later too."""
        people = set(self.users if members is None else members) - {BOT_USER_ID}
        channel = Channel(
            self.new_id("C"), name, people, private, bot_is_member, ext_shared, pending_ext_shared
        )
        channel.takes_newcomers = members is None
        return self._add(channel)

    def dm(self, user: str) -> str:
        if user not in self._dms:
            self._dms[user] = self._add(Channel(self.new_id("D"), "directmessage", {user}, True, is_im=True))
        return self._dms[user]

    def add_people_dm(self, a: str, b: str) -> str:
        return self._add(Channel(self.new_id("D"), "directmessage", {a, b}, True, False, is_im=True))

    def add_group_dm(self, *people: str, bot_is_member: bool = True) -> str:
        return self._add(Channel(self.new_id("C"), "mpdm", set(people), True, bot_is_member, is_mpim=True))

    def _add(self, channel: Channel) -> str:
        self.channels[channel.id] = channel
        return channel.id

    def post(self, channel: str, user: str, text: str, blocks: list[Json], **fields: Any) -> Message:
        message = Message(channel, self.new_ts(), user, **fields)
        message.write(text, blocks)
        root = self.history[channel].get(message.thread_ts or "")
        if message.visible_to and message.thread_ts and not (root and root.reply_count):
            self.unseen.append(message)
            return message
        self.history[channel][message.ts] = message
        if root:
            root.replies.append(message)
            if message.from_bot:
                self.statuses.pop((channel, root.ts), None)
        self.announce(Change("posted", message))
        return message

    def rewrite(self, message: Message, text: str, blocks: list[Json]) -> None:
        message.write(text, blocks)
        self.announce(Change("edited", message))

    def remove(self, message: Message) -> None:
        if not message.deleted:
            message.deleted = True
            self.announce(Change("deleted", message))

    def messages(
        self, channel: str, *, viewer: str | None = None, thread_ts: str | None = None
    ) -> list[Message]:
        found: Iterable[Message] = self.history[channel].values()
        if thread_ts is not None:
            root = self.history[channel].get(thread_ts)
            found = [root, *root.replies] if root else []
        return [message for message in found if not message.deleted and message.visible_to in (None, viewer)]

    def modal(self, user: str) -> View | None:
        return self.modals[user][-1] if self.modals[user] else None

    def home(self, user: str) -> View | None:
        return self.homes.get(user)

    def thread_status(self, channel: str, thread_ts: str) -> str | None:
        status, set_at = self.statuses.get((channel, thread_ts), ("", 0))
        return status if status and time.monotonic() - set_at < THREAD_STATUS_SECONDS else None

    def subscribe(self, callback: Callable[[Change], object]) -> Callable[[], None]:
        self._subscribers.append(callback)
        return lambda: self._subscribers.remove(callback)

    def announce(self, change: Change) -> None:
        for callback in tuple(self._subscribers):
            callback(change)

    async def until(self, predicate: Callable[[], T | None], timeout: float = 10) -> T:
        deadline = time.monotonic() + timeout
        changed = asyncio.Event()
        unsubscribe = self.subscribe(lambda _: changed.set())
        try:
            while not (result := predicate()):
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"Still not so after {timeout} s.\n{self._recent()}")
                changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await changed.wait()
            return result
        finally:
            unsubscribe()

    def _recent(self) -> str:
        messages = sorted((m for each in self.history.values() for m in each.values()), key=lambda m: m.ts)
        failed = [call for call in self.calls if call.error]
        return "\n".join(map(str, [*messages[-8:], *self.unseen[-3:], *failed[-5:], *self.violations[-5:]]))
