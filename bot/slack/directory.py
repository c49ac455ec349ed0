"""People and channels, looked up at most once in five minutes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from bot.core.values import clean
from bot.slack import rate_limits
from bot.slack.api import Api, Refusal

T = TypeVar("T")

CACHE_SECONDS = 300
_MOMENT_SECONDS = 1


@dataclass(frozen=True)
class Workspace:
    team: str
    enterprise: str | None
    url: str
    bot_user: str
    bot_id: str


@dataclass(frozen=True)
class Person:
    name: str
    zone: str
    admin: bool
    guest: bool
    outsider: bool
    gone: bool


@dataclass(frozen=True)
class Channel:
    name: str
    shared: bool
    soon_shared: bool
    public: bool
    has_bot: bool


class _Cache(Generic[T]):
    """One call in flight for each key. A look-up that learned nothing is kept for a moment only."""

    def __init__(self, api: Api, method: str, fetch: Callable[[str], Awaitable[T]]) -> None:
        self._api = api
        self._claim = rate_limits.background(rate_limits.call(method))
        self._fetch = fetch
        self._entries: dict[str, asyncio.Task[T | None]] = {}
        # Of the entries that are done: the value, when it came, and its expiry.
        self._learned: dict[str, tuple[T | None, float, asyncio.TimerHandle]] = {}
        self._background_line = asyncio.Lock()

    async def get(self, key: str, background: bool = False) -> T | None:
        if background and key not in self._entries:
            # It waits before it starts a call, so that a live question never joins a slow one.
            async with self._background_line:
                if key not in self._entries:
                    await self._api.budget.take(self._claim)
                self.start(key)
        return await asyncio.shield(self.start(key))

    def start(self, key: str) -> asyncio.Task[T | None]:
        if key not in self._entries:
            self._entries[key] = asyncio.create_task(self._load(key))
        return self._entries[key]

    def doubt(self, key: str, wanted: Callable[[T], bool], older_than: float = _MOMENT_SECONDS) -> None:
        """Forget a value that would turn someone away: they may just have put it right."""
        if key in self._learned:
            value, at, _ = self._learned[key]
            if (value is None or not wanted(value)) and time.monotonic() - at >= older_than:
                self._forget(key)

    def _forget(self, key: str) -> None:
        del self._entries[key]
        *_, expiry = self._learned.pop(key)
        expiry.cancel()

    async def _load(self, key: str) -> T | None:
        began, value = time.monotonic(), None
        try:
            value = await self._fetch(key)
        except Refusal:
            pass
        finally:
            now = time.monotonic()
            life = _MOMENT_SECONDS if value is None else CACHE_SECONDS - (now - began)
            self._learned[key] = value, now, asyncio.get_running_loop().call_later(life, self._forget, key)
        return value


class Directory:
    """None means that Slack would not say. While Slack is away or throttling, a look-up waits."""

    def __init__(self, api: Api, workspace: Workspace) -> None:
        self._api = api
        self._workspace = workspace
        self.people = _Cache(api, "users.info", self._person)
        self.channels = _Cache(api, "conversations.info", self._channel)
        self.members = _Cache(api, "conversations.members", self._members)
        self.dms = _Cache(api, "conversations.open", self._dm)

    async def warm(self, user: str, channel: str | None) -> None:
        """Start the look-ups that a question will need while it is still being stored."""
        self.people.start(user)
        if channel:
            self.channels.doubt(channel, lambda found: found.has_bot, older_than=0)
            self.channels.start(channel)
        # They take longer than the storing, so they get their budget first.
        await asyncio.sleep(0)

    async def name_of(self, user: str) -> str:
        person = await self.people.get(user)
        return person.name if person else user

    async def _person(self, user_id: str) -> Person:
        user = (await self._api.call("users.info", user=user_id))["user"]
        profile = user.get("profile") or {}
        # On Enterprise Grid, `team_id` may name another of the organisation's workspaces, or all of it.
        team, organisation = self._workspace.team, self._workspace.enterprise
        grid = user.get("enterprise_user") or {}
        here = user.get("team_id") in (team, organisation or team) or team in (grid.get("teams") or ())
        ours = here or (organisation is not None and grid.get("enterprise_id") == organisation)
        names = (
            profile.get("real_name"),
            user.get("real_name"),
            profile.get("display_name"),
            user.get("name"),
        )
        return Person(
            name=clean(next(filter(None, names), user_id)),
            zone=user.get("tz") or "UTC",
            admin=here and bool(user.get("is_admin") or user.get("is_owner")),
            guest=bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            outsider=bool(user.get("is_stranger")) or not ours,
            gone=bool(user.get("deleted") or user.get("is_bot")),
        )

    async def _channel(self, channel_id: str) -> Channel:
        look_up = partial(self._api.call_once, "conversations.info", channel=channel_id)
        channel = (await self._api.try_a_few_times(look_up))["channel"]
        direct = bool(channel.get("is_im") or channel.get("is_mpim"))
        return Channel(
            name=clean(channel.get("name") or ""),
            shared=bool(channel.get("is_ext_shared")),
            soon_shared=bool(channel.get("is_pending_ext_shared")),
            public=not (direct or channel.get("is_private")),
            has_bot=bool(channel.get("is_member", direct)) and not channel.get("is_archived"),
        )

    async def _members(self, channel_id: str) -> frozenset[str]:
        pages = self._api.pages("conversations.members", channel=channel_id, limit=1000)
        return frozenset([member async for page in pages for member in page["members"]])

    async def _dm(self, user_id: str) -> str:
        return str((await self._api.call("conversations.open", users=user_id))["channel"]["id"])
