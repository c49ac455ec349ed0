"""Who may ask, and where an answer may be shown. Every route to a channel passes `Audience.barrier`."""

import time
from enum import StrEnum

from bot.settings import Settings
from bot.slack.directory import CACHE_SECONDS, Directory
from bot.store import marks
from bot.store.database import Database

# How often a shared channel's mark is renewed.
MARK_SECONDS = 60


class Barrier(StrEnum):
    """Why data can't go to a channel. Each reads on from "because"."""

    SHARED = "the channel is shared with another organisation"
    PENDING = "the channel is about to be shared with another organisation"
    UNKNOWN = "I can't see who reads the conversation (if I'm not in it, add me with /invite @factbot)"
    ABSENT = "I'm not in the channel (add me to it with /invite @factbot)"
    NOT_ALLOWED = "I'm not set up to answer in the channel"


def is_dm(channel: str) -> bool:
    return channel.startswith("D")


class Audience:
    def __init__(self, settings: Settings, directory: Directory, database: Database) -> None:
        self._settings = settings
        self._directory = directory
        self._database = database

    async def refusal(self, user: str, channel: str | None, background: bool = False) -> str | None:
        """Why this person may not use the bot there, in words for them. No channel is Home or a DM."""
        people, channels = self._settings.factbot_allowed_users, self._settings.factbot_allowed_channels
        if people and user not in people:
            return "You're not on the list of people who can use me. An admin can add you."
        if channels and channel not in channels and not (people and (channel is None or is_dm(channel))):
            return "I only answer in the channels that an admin has listed. Ask an admin which they are."
        person = await self._directory.people.get(user, background)
        if person is None:
            return (
                "Slack wouldn't tell me who you are, so I can't answer. If it keeps happening, tell an admin."
            )
        if person.gone:
            return "This account is no longer active."
        if person.outsider:
            return "I can only answer members of the organisation that installed me."
        if person.guest and not self._settings.factbot_allow_guests:
            return "I can't answer guests of this workspace. A full member can ask for you."
        return None

    async def is_admin(self, user: str) -> bool:
        person = await self._directory.people.get(user)
        return user in self._settings.factbot_admins or bool(person and person.admin)

    async def barrier(self, channel: str, background: bool = False) -> Barrier | None:
        allowed = self._settings.factbot_allowed_channels
        if allowed and channel not in allowed and not is_dm(channel):
            return Barrier.NOT_ALLOWED
        self._directory.channels.doubt(channel, lambda found: found.has_bot)
        found = await self._directory.channels.get(channel, background)
        if found is None:
            return Barrier.UNKNOWN
        # An event's word outlasts whatever any replica has cached.
        since = time.time() - CACHE_SECONDS - MARK_SECONDS
        if found.shared or await self._database.read(marks.any_between, marks.Kind.SHARED, channel, since):
            return Barrier.SHARED
        if found.soon_shared:
            return Barrier.PENDING
        return None if found.has_bot else Barrier.ABSENT

    async def barrier_now(self, channel: str) -> Barrier | None:
        """Past the cache, for the rare click that puts stored rows in a channel."""
        self._directory.channels.doubt(channel, lambda _: False, older_than=0)
        return await self.barrier(channel)

    async def is_member(self, user: str, channel: str, background: bool = False) -> bool:
        self._directory.members.doubt(channel, lambda members: user in members)
        return user in (await self._directory.members.get(channel, background) or ())
